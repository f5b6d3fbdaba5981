#pragma once

// Reads the options of tessellation, tiles and meshes.

#include "metal2vulkan/options.h"
#include "support/option_value.h"

namespace metal2vulkan {

void readTessellation(const OptionValue& value, Options& options);
void readTileSize(const OptionValue& value, Options& options);
void readImageblockAttachments(const OptionValue& value, Options& options);
void readPayloadLength(const OptionValue& value, Options& options);
void readPerPrimitive(const OptionValue& value, Options& options);

} // namespace metal2vulkan
