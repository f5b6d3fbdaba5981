#pragma once

#include "metal2vulkan/options.h"
#include "support/option_value.h"

namespace metal2vulkan {

void readLinkedFunctions(const OptionValue& value, Options& options);
void readEffect(const OptionValue& value, Options& options);

} // namespace metal2vulkan
