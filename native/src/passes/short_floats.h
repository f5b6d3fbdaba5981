#pragma once

// Half and bfloat, held in words that have the bits of the equal 32-bit float. Words, because a
// device may flush a float's denormals or change its NaNs wherever it moves one. `format` is the
// type that is held.

#include "ir/expr.h"

namespace metal2vulkan::passes {

inline bool isHalf(ir::Type type) { return type.scalar() == ir::kF16; }

/// The word for the float's 16 bits.
ir::Expr expandShortFloat(ir::Expr bits, ir::Type format);
uint32_t expandShortFloat(uint16_t bits, ir::Type format);

/// The 16 bits that a word stands for.
ir::Expr packShortFloat(ir::Expr word, ir::Type format);

/// The word for the value nearest to a 32-bit float, with ties to even.
ir::Expr roundToShortFloat(ir::Expr value, ir::Type format);

/// Does the conversion from a float that needs no rounding, so that the device has no say in it.
ir::Value convertToHalf(ir::Builder& builder, const ir::Instruction& conversion);

} // namespace metal2vulkan::passes
