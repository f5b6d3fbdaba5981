#pragma once

#include "lower/context.h"

#include <llvm/IR/Operator.h>

namespace metal2vulkan::lower {

/// Lowers an instruction or a constant expression, other than a phi, a call or a terminator.
ir::Values lowerOperator(Context& context, const llvm::Operator& operation);

ir::Value compareIntegers(ir::Builder& builder, llvm::CmpInst::Predicate predicate, ir::Value left,
                          ir::Value right);

} // namespace metal2vulkan::lower
