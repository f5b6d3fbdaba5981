#pragma once

// Functions of 32-bit floats, built from operations whose precision Vulkan guarantees.

#include "lower/context.h"

namespace metal2vulkan::lower {

/// C's `fmod`.
Expr exactRemainder(Expr dividend, Expr divisor);

} // namespace metal2vulkan::lower
