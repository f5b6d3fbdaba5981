#pragma once

#include "metal2vulkan/options.h"
#include "support/option_value.h"

namespace metal2vulkan {

void readWebGpuOptions(const OptionValue& value, Options& options);

} // namespace metal2vulkan
