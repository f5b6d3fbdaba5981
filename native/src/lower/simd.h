#pragma once

#include "lower/context.h"

namespace metal2vulkan::lower {

// A kernel has Metal's SIMD-groups; the other stages have the device's own subgroups.
Expr simdLane(Context& context);
Expr simdWidth(Context& context);

/// Two words, with a bit for each active lane whose condition holds.
Expr simdBallot(Context& context, ir::Value condition);

/// For a value of 32-bit lanes.
Expr simdShuffle(Context& context, ir::Value value, ir::Value lane, ir::ShuffleAccess access = {});

} // namespace metal2vulkan::lower
