#pragma once

#include "lower/intrinsics.h"

namespace metal2vulkan::lower {

/// Copies one member of an imageblock's pixels to a rectangle of a texture.
ir::Values lowerSliceWrite(const IntrinsicCall& call);

} // namespace metal2vulkan::lower
