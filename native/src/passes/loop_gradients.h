#pragma once

#include "ir/gradients.h"
#include "passes/active_uniformity.h"

namespace metal2vulkan::passes {

/// The gradients of a sample in a loop, with no derivative inside the loop: `before` builds ahead
/// of the loop and `inside` ahead of the sample. They are null unless that is exact, which it is
/// for a sum of values that the loop does not change, each times a factor that the quad agrees on.
ir::Gradients gradientsInLoop(const ActiveUniformity& uniformity, const ir::Instruction& loop,
                              const ir::Instruction& sample, ir::Builder& before,
                              ir::Builder& inside);

} // namespace metal2vulkan::passes
