#include "passes/features.h"

namespace metal2vulkan::passes {

Features featuresOf(const Options& options) {
  if (options.target == Target::Wgsl)
    return {.float16 = options.webgpu.features && options.webgpu.features->contains("shader-f16"),
            .int8 = false,
            .int16 = false,
            .int64 = false,
            .storage8 = false,
            .storage16 = false,
            .bufferViews = false,
            .floatAtomics = false,
            .cooperativeMatrices = false};
  // Many devices lack float atomics, so only a profile allows them.
  if (!options.profile)
    return {.floatAtomics = false};
  const auto has = [&](std::string_view name) { return options.profile->features.contains(name); };
  const bool int8 = has("shaderInt8");
  const bool int16 = has("shaderInt16");
  // Metal rounds halves to nearest even, where Vulkan lets a device truncate unless told otherwise.
  const bool roundsToEven = options.roundsToNearest || (has("shaderRoundingModeRTEFloat16") &&
                                                        has("shaderRoundingModeRTEFloat32"));
  const bool float16 = int16 && roundsToEven && has("shaderFloat16");
  return {.float16 = float16,
          .int8 = int8,
          .int16 = int16,
          .int64 = has("shaderInt64"),
          .storage8 = int8 && has("storageBuffer8BitAccess"),
          .storage16 = int16 && has("storageBuffer16BitAccess"),
          .floatAtomics = has("VK_EXT_shader_atomic_float") && has("shaderBufferFloat32Atomics") &&
                          has("shaderBufferFloat32AtomicAdd"),
          .cooperativeMatrices = float16 && has("cooperativeMatrix") && has("vulkanMemoryModel")};
}

} // namespace metal2vulkan::passes
