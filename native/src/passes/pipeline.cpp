#include "passes/pipeline.h"

#include "passes/bindings.h"
#include "passes/cleanup.h"
#include "passes/dispatch.h"
#include "passes/graphics.h"
#include "passes/memory.h"
#include "passes/number_types.h"
#include "passes/simd.h"
#include "passes/synchronization.h"

namespace metal2vulkan::passes {
namespace {

[[nodiscard]] Failure adaptKernel(ir::Module& module, const Options& options) {
  if (Failure failure = refuseUnpairedBarriers(module))
    return failure;
  const bool emulatesSimd = !options.subgroupSize;
  addLockstepBarriers(module, emulatesSimd);
  const Dispatch dispatch = planDispatch(module, options);
  makeBarriersUniform(module, {.simdOperationsWait = emulatesSimd,
                               .hasSurplusThreads = dispatch.hasSurplusThreads});
  if (emulatesSimd)
    emulateSimdGroups(module, options.simdWidth, dispatch.invocations);
  else
    useSubgroups(module, options);
  deriveThreadPositions(module, dispatch, options);
  return std::nullopt;
}

} // namespace

Failure adaptToVulkan(ir::Module& module, const Options& options) {
  const Features features = featuresOf(options);
  // The structurizer's unread flags would count as uses in every analysis.
  removeDeadCode(module);
  narrowOffsets(module);
  shrinkMatrixLocals(module);
  // Before masks, whose variables would hide what is known about an offset.
  inferAlignment(module);
  markDivergentIndices(module);
  if (module.stage != Stage::Kernel)
    useSubgroups(module, options);
  else if (Failure failure = adaptKernel(module, options))
    return failure;

  if (Failure failure = chooseElementTypes(module, features))
    return failure;
  accessByElement(module, features, !options.wordAccess);
  scopeValues(module);
  widenFloats(module, features);
  widenIntegers(module, features);
  splitLongIntegers(module, features);
  removeDeadCode(module);

  recordUses(module);
  shadeEachSample(module);
  orderFragments(module);
  return assignBindings(module, options);
}

} // namespace metal2vulkan::passes
