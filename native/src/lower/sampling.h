#pragma once

#include "lower/texture_operands.h"

namespace metal2vulkan::lower {

/// Lowers a sample or a gather. `result` is the type that Vulkan gives.
ir::Value lowerSampling(const IntrinsicCall& call, TextureOperands operands, ir::Type result);

} // namespace metal2vulkan::lower
