#pragma once

#include "ir/type.h"

namespace metal2vulkan::ir {

/// Rounds to the nearest value of a float type.
uint64_t toFloatBits(Type type, double value);
double fromFloatBits(Type type, uint64_t bits);

} // namespace metal2vulkan::ir
