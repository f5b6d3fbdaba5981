#pragma once

#include "ir/builder.h"

namespace metal2vulkan::ir {

/// For each region of an `If` or a `Switch`, whether the thread takes it.
Values armConditions(Builder& builder, const Instruction& branch);

} // namespace metal2vulkan::ir
