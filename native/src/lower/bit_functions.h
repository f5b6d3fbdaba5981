#pragma once

// Functions on the bits of integers of any width. Operands have one type, and so has the result.

#include "ir/expr.h"

namespace metal2vulkan::lower {

using ir::Expr;
using ir::Op;

/// The position of the highest set bit and one, or zero, as a 32-bit integer.
Expr significantBits(Expr x);
Expr leadingZeros(Expr x);
Expr trailingZeros(Expr x);
Expr populationCount(Expr x);
Expr reverseBits(Expr x);
Expr swapBytes(Expr x);

/// Shift the two joined by an amount modulo their width, and keep the high or the low half.
Expr funnelLeft(Expr high, Expr low, Expr amount);
Expr funnelRight(Expr high, Expr low, Expr amount);

Expr extractBits(Expr x, Expr offset, Expr width, bool isSigned);
Expr insertBits(Expr base, Expr field, Expr offset, Expr width);

/// The upper half of the whole product.
Expr multiplyHigh(Expr x, Expr y, bool isSigned);
/// All ones for a negative number, else zero.
Expr signMask(Expr x);

} // namespace metal2vulkan::lower
