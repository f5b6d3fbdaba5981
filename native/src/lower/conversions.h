#pragma once

#include "lower/context.h"

namespace metal2vulkan::lower {

/// Converts booleans, integers and floats as Metal does, lane by lane whatever lanes `to` has. A
/// float saturates on its way to an integer, and a NaN becomes zero.
Expr convertNumber(Expr value, bool fromSigned, ir::Type to, bool toSigned);

} // namespace metal2vulkan::lower
