#pragma once

#include <array>
#include <string_view>

namespace metal2vulkan::fuzz {

/// What the mutated modules are translated with, and the seeds of the options' target.
constexpr auto kOptionSets = std::to_array<std::string_view>({
    R"({})",
    R"({"target": "wgsl"})",
    R"({"target": "spvasm", "subgroupSize": 32, "threadgroupSize": [8, 8]})",
    R"({"exactGrid": true, "dispatchBase": true, "unsetConstants": "undefined"})",
    R"({"roundsToNearest": true})",
    R"({"unalignedBuffers": [0, 1], "uniformBuffers": true, "wordAccess": true, "flipY": false})",
    R"({"constants": {"0": 1}, "threadgroupMemory": {"0": 256}, "sampleCount": 4})",
    R"({"explicitLoopSamples": true, "pixelCoordinateSamplers": [0], "simdWidth": 8})",
    R"({"passthrough": true, "bindings": {"fragment": {"set": 2, "textureBase": 64}}})",
    R"({"profile": {"capabilities": {"device": {"features": {"VkPhysicalDeviceFeatures": )"
    R"({"fragmentStoresAndAtomics": true}}, "properties": {"VkPhysicalDeviceProperties": )"
    R"({"limits": {"maxComputeSharedMemorySize": 32768}}}}}}})",
    R"({"stageInput": {"attributes": {"0": {"format": "uchar4Normalized", "offset": 4}}, )"
    R"("layouts": {"0": {"stride": 16, "stepFunction": "threadPositionInGridXIndexed"}}}})",
    R"({"target": "wgsl", "subgroupSize": 32, "unsetConstants": "undefined", "exactGrid": true, )"
    R"("textureFormats": {"0": "rgba8Unorm", "1": "r32Float"}})",
    R"({"target": "wgsl", "threadgroupSize": [64], "webgpu": {"features": [], )"
    R"("limits": {"maxStorageBuffersPerShaderStage": 8}, "sharedBuffers": [[0, 1]], )"
    R"("unfilterableTextures": [0], "samplers": {"0": {"magFilter": "linear", "minLod": 1}}}})",
    R"({"tessellation": {"partitionMode": "fractionalOdd", "controlPoints": 3, "maxFactor": 8, )"
    R"("factorStepFunction": "perPatchAndPerInstance", "factorScale": true, "patchIndices": true}})",
    R"({"tileSize": [16, 8], "imageblockAttachments": [1, 0], "payloadLength": 64, )"
    R"("perPrimitive": ["color"], "linkedFunctions": []})",
    R"({"target": "spvasm", "lineMap": true, )"
    R"("effect": {"scale": 2, "fill": true, "images": [0, "image"], "destination": false}})",
    R"({"subgroupSize": 32, "cooperativeMatrices": [{"MSize": 16, "NSize": 8, "KSize": 8, )"
    R"("AType": 0, "BType": 0, "CType": 1, "ResultType": 1, "saturatingAccumulation": false, )"
    R"("scope": 3}]})",
});

} // namespace metal2vulkan::fuzz
