#include "passes/pipeline.h"

#include "passes/bindings.h"
#include "passes/cleanup.h"
#include "passes/cooperative_matrices.h"
#include "passes/dispatch.h"
#include "passes/graphics.h"
#include "passes/memory.h"
#include "passes/number_types.h"
#include "passes/simd.h"
#include "passes/stages.h"
#include "passes/synchronization.h"
#include "passes/webgpu/passes.h"

namespace metal2vulkan::passes {
namespace {

[[nodiscard]] Failure adaptThreads(ir::Module& module, const Options& options) {
  if (!hasThreadgroups(module.stage)) {
    useSubgroups(module, options);
    return std::nullopt;
  }
  // A device need not let these stages require a subgroup size.
  if (module.stage != Stage::Kernel && options.subgroupSize) {
    Options portable = options;
    portable.subgroupSize.reset();
    return adaptThreads(module, portable);
  }
  if (Failure failure = refuseUnpairedBarriers(module))
    return failure;
  const bool emulatesSimd = options.subgroupSize.value_or(0) < options.simdWidth;
  addLockstepBarriers(module, emulatesSimd);
  const Dispatch dispatch = planDispatch(module, options);
  makeBarriersUniform(module, {.simdOperationsWait = emulatesSimd,
                               .simdBarriersWait = options.target == Target::Wgsl,
                               .hasSurplusThreads = dispatch.hasSurplusThreads});
  if (emulatesSimd)
    emulateSimdGroups(module, options.simdWidth, dispatch.invocations);
  else
    useSubgroups(module, options);
  sizeMatrixTiles(module, dispatch.invocations);
  deriveThreadPositions(module, dispatch, options);
  return std::nullopt;
}

} // namespace

Failure adaptToVulkan(ir::Module& module, const Options& options) {
  const Features features = featuresOf(options);
  // The structurizer's unread flags would count as uses in every analysis.
  removeDeadCode(module);
  addTessellationStages(module);
  narrowOffsets(module);
  shrinkMatrixLocals(module);
  // Before masks, whose variables would hide what is known about an offset.
  inferAlignment(module);
  if (!options.wordAccess)
    mergeLoads(module);
  markDivergentIndices(module);
  if (Failure failure = adaptThreads(module, options))
    return failure;
  emitMesh(module);

  if (Failure failure = chooseElementTypes(module, features))
    return failure;
  accessByElement(module, features, !options.wordAccess);
  scopeValues(module);
  widenFloats(module, features);
  roundHalfRoundTrips(module);
  widenIntegers(module, features);
  splitLongIntegers(module, features);
  removeDeadCode(module);

  recordUses(module);
  recordAliasing(module);
  shadeEachSample(module);
  orderFragments(module);
  return assignBindings(module, options);
}

Failure adaptToWebGpu(ir::Module& module, const Options& options,
                      std::vector<Diagnostic>& warnings) {
  const Features features = featuresOf(options);
  removeDeadCode(module);
  if (Failure failure = webgpu::refuseMissingOperations(module))
    return failure;
  if (Failure failure = webgpu::adaptPorts(module, options, warnings))
    return failure;
  // Before the divergence analysis, for which a buffer is written if any of its slots is.
  webgpu::shareBuffers(module, options);
  narrowOffsets(module);
  shrinkMatrixLocals(module);
  inferAlignment(module);
  if (Failure failure = webgpu::chooseStorageFormats(module, options))
    return failure;
  webgpu::expandDescriptorArrays(module);
  if (Failure failure = webgpu::emulateSamplers(module, options))
    return failure;
  webgpu::adaptTextures(module, options);
  if (Failure failure = adaptThreads(module, options))
    return failure;

  webgpu::keepInWords(module, options);
  if (Failure failure = chooseElementTypes(module, features))
    return failure;
  accessByElement(module, features, false);
  webgpu::adaptSynchronization(module);
  scopeValues(module);
  widenFloats(module, features);
  webgpu::guardPreciseArithmetic(module);
  webgpu::adaptHalves(module, features);
  widenIntegers(module, features);
  splitLongIntegers(module, features);
  webgpu::foldAgain(module);
  webgpu::adaptBreaks(module);
  removeDeadCode(module);
  webgpu::hideConstants(module);

  recordUses(module);
  if (Failure failure = webgpu::refuseWhatRemains(module))
    return failure;
  return webgpu::assignGroup(module, options);
}

} // namespace metal2vulkan::passes
