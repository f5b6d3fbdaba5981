#include "reflect/requirements.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace metal2vulkan::reflect {
namespace {

using ir::ResourceKind;

/// Lists a limit only where it is above what every device has.
void needLimit(Requirements& requirements, const llvm::Twine& name, uint64_t needed,
               uint64_t guaranteed) {
  if (needed > guaranteed)
    requirements.limits[name.str()] = std::max(requirements.limits[name.str()], needed);
}

void addDescriptorLimits(const ir::Module& module, Requirements& requirements) {
  std::map<std::string_view, uint64_t> counts;
  for (const ir::Resource& resource : module.resources) {
    if (!resource.used || !resource.isDescriptor())
      continue;
    counts[descriptorTypeOf(resource)] += resource.count;
    needLimit(requirements, "maxBoundDescriptorSets", uint64_t{resource.set} + 1, 4);
  }
  needLimit(requirements, "maxPerStageDescriptorStorageBuffers", counts["storage_buffer"], 4);
  needLimit(requirements, "maxPerStageDescriptorUniformBuffers", counts["uniform_buffer"], 12);
  needLimit(requirements, "maxPerStageDescriptorSamplers", counts["sampler"], 16);
  needLimit(requirements, "maxPerStageDescriptorSampledImages",
            counts["sampled_image"] + counts["uniform_texel_buffer"], 16);
  needLimit(requirements, "maxPerStageDescriptorStorageImages",
            counts["storage_image"] + counts["storage_texel_buffer"], 4);
  needLimit(requirements, "maxPerStageDescriptorInputAttachments", counts["input_attachment"], 4);
  // Metal's framebuffer fetch sees every earlier primitive, even of the same draw.
  if (counts["input_attachment"] > 0) {
    requirements.extensions.insert("VK_EXT_rasterization_order_attachment_access");
    requirements.features.insert("rasterizationOrderColorAttachmentAccess");
  }
  for (const ir::HiddenValue& value : module.hiddenValues)
    needLimit(requirements, "maxPushConstantsSize", value.offset + 4 * value.words, 128);
}

void addPortRequirements(const ir::Port& port, const ir::Module& module,
                         Requirements& requirements) {
  const Stage stage = module.stage;
  if (port.blendIndex != 0)
    requirements.features.insert("dualSrcBlend");
  if (port.builtin == ir::Builtin::ViewportIndex)
    requirements.features.insert("multiViewport");
  if (port.builtin != ir::Builtin::None)
    return;
  const uint64_t locations = uint64_t{port.location} + 1;
  // A location counts for each of the three stages, which asks for no more than devices have alike.
  if (module.patch)
    for (const char* name :
         {"maxTessellationControlPerVertexInputComponents",
          "maxTessellationControlPerVertexOutputComponents",
          "maxTessellationEvaluationInputComponents", "maxTessellationEvaluationOutputComponents"})
      needLimit(requirements, name, 4 * locations, 64);
  if (stage == Stage::Mesh)
    needLimit(requirements, "maxMeshOutputComponents", 4 * locations, 128);
  else if (stage == Stage::Vertex && port.output)
    needLimit(requirements, "maxVertexOutputComponents", 4 * locations, 64);
  else if (stage == Stage::Vertex)
    needLimit(requirements, "maxVertexInputAttributes", locations, 16);
  else if (port.output)
    needLimit(requirements, "maxFragmentOutputAttachments", locations, 4);
  else
    needLimit(requirements, "maxFragmentInputComponents", 4 * locations, 64);
}

void addMeshRequirements(const ir::Module& module, Requirements& requirements) {
  uint64_t bytes = fixedThreadgroupBytes(module);
  for (const ir::Resource& memory : module.resources)
    if (memory.used && memory.isPayload)
      bytes += memory.size;
  if (!module.mesh) {
    requirements.features.insert("taskShader");
    needLimit(requirements, "maxTaskPayloadAndSharedMemorySize", bytes, 32'768);
    return;
  }
  needLimit(requirements, "maxMeshPayloadAndSharedMemorySize", bytes, 28'672);
  needLimit(requirements, "maxMeshOutputPrimitives", module.mesh->shape.maxPrimitives, 256);
}

void addThreadgroupRequirements(const ir::Module& module, Requirements& requirements) {
  const bool isKernel = module.stage == Stage::Kernel;
  const std::string prefix = isKernel ? "maxCompute" : (module.mesh ? "maxMesh" : "maxTask");
  needLimit(requirements, prefix + "SharedMemorySize", fixedThreadgroupBytes(module),
            isKernel ? 16'384 : 28'672);
  const auto extent = [&](size_t axis) {
    return module.workgroupSize.at(axis)->splatBits().value_or(1);
  };
  needLimit(requirements, prefix + "WorkGroupInvocations", extent(0) * extent(1) * extent(2), 128);
  needLimit(requirements, prefix + "WorkGroupSize[0]", extent(0), 128);
  needLimit(requirements, prefix + "WorkGroupSize[1]", extent(1), 128);
  needLimit(requirements, prefix + "WorkGroupSize[2]", extent(2), 64);
  if (module.requiredSubgroupSize) {
    requirements.extensions.insert("VK_EXT_subgroup_size_control");
    requirements.features.insert({"subgroupSizeControl", "computeFullSubgroups"});
  }
}

} // namespace

uint64_t fixedThreadgroupBytes(const ir::Module& module) {
  uint64_t bytes = 0;
  for (const ir::Resource& memory : module.resources)
    if (memory.used && memory.kind == ResourceKind::Threadgroup && !memory.isPayload)
      bytes += llvm::alignTo(memory.size, memory.alignment);
  return bytes;
}

std::string_view descriptorTypeOf(const ir::Resource& resource) {
  if (resource.kind == ResourceKind::Buffer)
    return resource.uniformBuffer ? "uniform_buffer" : "storage_buffer";
  if (resource.kind == ResourceKind::Sampler)
    return "sampler";
  if (resource.isInputAttachment())
    return "input_attachment";
  if (resource.shape.dimension == air::Dimension::Buffer)
    return resource.storageImage ? "storage_texel_buffer" : "uniform_texel_buffer";
  return resource.storageImage ? "storage_image" : "sampled_image";
}

void addInterfaceRequirements(const ir::Module& module, Requirements& requirements) {
  addDescriptorLimits(module, requirements);
  if (llvm::any_of(module.hiddenValues, [](const ir::HiddenValue& value) {
        return value.used && value.role == ir::HiddenRole::BufferAddress;
      }))
    requirements.features.insert("bufferDeviceAddress");
  for (const ir::Port& port : module.ports)
    if (port.used)
      addPortRequirements(port, module, requirements);
  if (module.meshCounts)
    addMeshRequirements(module, requirements);
  if (hasThreadgroups(module.stage)) {
    addThreadgroupRequirements(module, requirements);
    return;
  }
  // The planes take neither the blending nor the write masks of the other attachments.
  if (module.imageblock) {
    requirements.features.insert("independentBlend");
    for (const uint32_t attachment : module.imageblock->planes)
      needLimit(requirements, "maxColorAttachments", uint64_t{attachment} + 1, 4);
  }
  if (llvm::any_of(module.resources, [](const ir::Resource& resource) {
        return resource.written && resource.kind != ResourceKind::Thread;
      }))
    requirements.features.insert(module.stage == Stage::Vertex ? "vertexPipelineStoresAndAtomics"
                                                               : "fragmentStoresAndAtomics");
}

Failure checkProfile(const ir::Module& module, const Requirements& requirements,
                     const DeviceProfile& profile) {
  std::vector<std::string> missing;
  for (const auto* names :
       {&requirements.features, &requirements.properties, &requirements.subgroupOperations})
    for (const std::string& name : *names)
      if (!profile.features.contains(name))
        missing.push_back(name);
  // An extension that has a feature may have become part of the device's Vulkan version.
  for (const char* name : {"VK_EXT_shader_stencil_export", "VK_EXT_post_depth_coverage"})
    if (requirements.extensions.contains(name) && !profile.features.contains(name))
      missing.emplace_back(name);
  const auto limit = [&](llvm::StringRef name) -> std::optional<uint64_t> {
    const auto found = profile.limits.find(name);
    return found == profile.limits.end() ? std::nullopt : std::optional(found->second);
  };
  for (const auto& [name, needed] : requirements.limits)
    if (limit(name).value_or(needed) < needed)
      missing.push_back(name + " of " + std::to_string(needed));
  if (const auto size = module.requiredSubgroupSize;
      size && (limit("minSubgroupSize").value_or(*size) > *size ||
               limit("maxSubgroupSize").value_or(*size) < *size))
    missing.push_back("subgroups of " + std::to_string(*size));
  if (missing.empty())
    return std::nullopt;
  return makeError(code::kFeatureMissing,
                   "the function needs " + llvm::join(missing, ", ") + ", which the profile lacks",
                   "translate for a device that has it");
}

} // namespace metal2vulkan::reflect
