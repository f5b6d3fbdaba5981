#pragma once

#include "ir/builder.h"

namespace metal2vulkan::ir {

/// For each region of an `If` or a `Switch`, whether a thread with this operand takes it.
Values armConditions(Builder& builder, const Instruction& branch, Value operand);

} // namespace metal2vulkan::ir
