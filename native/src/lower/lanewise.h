#pragma once

#include "lower/intrinsics.h"

namespace metal2vulkan::lower {

using Operands = llvm::ArrayRef<Expr>;

/// Whether the first `count` operands are scalars or vectors of one number type.
bool haveOneLaneType(const IntrinsicCall& call, size_t count);

/// Runs `compute` for each leaf of the first operand, with the matching leaves of the first `count`
/// operands. A scalar serves every lane. Refuses operands that are not numbers or differ in length.
ir::Values mapOperands(const IntrinsicCall& call, size_t count,
                       llvm::function_ref<ir::Value(Operands)> compute);

} // namespace metal2vulkan::lower
