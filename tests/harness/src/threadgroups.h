#pragma once

// What kernels, object functions and mesh functions have in common.

#include "hidden_values.h"

namespace metal2vulkan::harness {

void specializeThreadgroups(Stage& stage, const Threadgroups& threadgroups,
                            const Instance& instance);

/// `exact` is a number of threads, which replaces `threadgroups`.
Launch wholeGrid(const Size3& threadgroupSize, const Size3& threadgroups,
                 const std::optional<Size3>& exact, const Reflection& reflection);

} // namespace metal2vulkan::harness
