#pragma once

#include "ir/module.h"
#include "support/errors.h"

namespace metal2vulkan::passes {

/// Apple's lanes run in lockstep, so kernels pass values through threadgroup memory with no
/// barrier. Adds a `SimdBarrier` between accesses that may do so. With `simdOperationsWait`, every
/// SIMD-group operation counts as a barrier.
void addLockstepBarriers(ir::Module& module, bool simdOperationsWait);

/// Refuses a kernel whose threads take different arms and must meet at barriers that
/// `makeBarriersUniform` cannot pair: those in loops or under further uniform branches.
Failure refuseUnpairedBarriers(const ir::Module& module);

struct BarrierRules {
  /// SIMD-group operations need the whole threadgroup too, and are told which threads take part.
  bool simdOperationsWait = false;
  /// The same for SIMD-group barriers alone.
  bool simdBarriersWait = false;
  /// Some invocations must do nothing but wait: those whose `ThreadExists` is false.
  bool hasSurplusThreads = false;
};

/// Makes every thread reach every barrier. Around one, and only there, a divergent branch becomes a
/// mask and a divergent loop runs while any thread is in it. Leaves values out of scope.
void makeBarriersUniform(ir::Module& module, BarrierRules rules);

} // namespace metal2vulkan::passes
