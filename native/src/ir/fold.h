#pragma once

#include "ir/builder.h"

namespace metal2vulkan::ir {

/// A simpler value that equals this pure instruction, or null. Float arithmetic is never folded.
Value fold(Builder& builder, Op op, Type type, llvm::ArrayRef<Value> operands);

} // namespace metal2vulkan::ir
