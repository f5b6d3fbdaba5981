#pragma once

// Access to single texels.

#include "lower/texture_operands.h"

namespace metal2vulkan::lower {

constexpr uint32_t kCubeFaces = 6;

/// SPIR-V cannot address a cube's texels, so for that it is bound as an array of its faces.
air::TextureShape texelView(air::TextureShape shape);

/// Reads a texel of type `result`, or writes one if that is void.
ir::Value accessTexel(const IntrinsicCall& call, const TextureOperands& operands, ir::Type result);

ir::Values lowerTexelAtomic(const IntrinsicCall& call, const TextureOperands& operands);

} // namespace metal2vulkan::lower
