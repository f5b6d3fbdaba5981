#pragma once

#include "lower/intrinsics.h"

namespace metal2vulkan::lower {

/// `air.pack.*` and `air.unpack.*`.
ir::Values lowerPacking(const IntrinsicCall& call);

} // namespace metal2vulkan::lower
