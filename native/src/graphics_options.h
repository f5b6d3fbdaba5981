#pragma once

// Readers of the options that describe textures, render passes and stage inputs.

#include "metal2vulkan/options.h"
#include "support/option_value.h"

namespace metal2vulkan {

void readTextureFormats(const OptionValue& value, Options& options);
void readSampleCount(const OptionValue& value, Options& options);
void readStageInput(const OptionValue& value, Options& options);

} // namespace metal2vulkan
