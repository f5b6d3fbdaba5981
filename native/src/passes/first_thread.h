#pragma once

#include "ir/builder.h"
#include "passes/uniformity.h"

namespace metal2vulkan::passes {

/// The value as the threadgroup's first thread has it, computed so that all threads get it. Null
/// unless it is a short integer formula of positions and of values that all threads agree on.
ir::Value valueOfFirstThread(ir::Builder& builder, const Uniformity& uniformity, ir::Value value);

} // namespace metal2vulkan::passes
