#pragma once

#include "air/intrinsic.h"
#include "lower/elementary.h"

namespace metal2vulkan::lower {

/// A transcendental function, a root or a quotient of 32-bit floats. `y` matters to those of two
/// operands only.
Expr libraryFunction(air::IntrinsicId id, Precision precision, Expr x, Expr y);

} // namespace metal2vulkan::lower
