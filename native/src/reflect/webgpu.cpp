#include "reflect/webgpu.h"

#include "reflect/reflection.h"
#include "support/errors.h"
#include "support/json.h"

#include <llvm/ADT/StringExtras.h>

namespace metal2vulkan::reflect {
namespace {

using ir::ResourceKind;
using llvm::json::OStream;

struct Need {
  const char* limit;
  uint64_t amount;
  /// What every device has.
  uint64_t guaranteed;
};

bool hasOwnBinding(const ir::Resource& resource) {
  return resource.used && resource.isDescriptor() && resource.webgpu.hasOwnBinding();
}

void addBindingNeeds(const ir::Module& module, std::vector<Need>& needs) {
  std::map<std::string_view, uint64_t> counts;
  uint64_t groups = 0;
  uint64_t bindings = 0;
  const auto add = [&](std::string_view type, uint64_t set, uint64_t binding) {
    ++counts[type];
    groups = set + 1;
    bindings = std::max(bindings, binding + 1);
  };
  for (const ir::Resource& resource : module.resources)
    if (hasOwnBinding(resource))
      add(descriptorTypeOf(resource), resource.set, resource.binding);
  if (const auto hidden = module.hiddenBuffer)
    add("uniform_buffer", hidden->set, hidden->binding);
  needs.insert(needs.end(), {{"maxBindGroups", groups, 4},
                             {"maxBindingsPerBindGroup", bindings, 1000},
                             {"maxStorageBuffersPerShaderStage", counts["storage_buffer"], 8},
                             {"maxUniformBuffersPerShaderStage", counts["uniform_buffer"], 12},
                             {"maxSampledTexturesPerShaderStage", counts["sampled_image"], 16},
                             {"maxSamplersPerShaderStage", counts["sampler"], 16},
                             {"maxStorageTexturesPerShaderStage", counts["storage_image"], 4}});
}

void addKernelNeeds(const ir::Module& module, std::vector<Need>& needs) {
  uint64_t bytes = 0;
  for (const ir::Resource& memory : module.resources)
    if (memory.used && memory.kind == ResourceKind::Threadgroup)
      bytes += llvm::alignTo(std::max(memory.size, 1U), memory.alignment);
  const auto extent = [&](size_t axis) {
    return module.workgroupSize.at(axis)->splatBits().value_or(1);
  };
  needs.insert(needs.end(),
               {{"maxComputeWorkgroupStorageSize", bytes, 16'384},
                {"maxComputeInvocationsPerWorkgroup", extent(0) * extent(1) * extent(2), 256},
                {"maxComputeWorkgroupSizeX", extent(0), 256},
                {"maxComputeWorkgroupSizeY", extent(1), 256},
                {"maxComputeWorkgroupSizeZ", extent(2), 64}});
}

void addPortNeeds(const ir::Module& module, std::vector<Need>& needs) {
  const bool isVertex = module.stage == Stage::Vertex;
  uint64_t locations = 0;
  uint64_t varyings = 0;
  uint64_t others = 0;
  for (const ir::Port& port : module.ports) {
    const bool isBetweenStages = port.output == isVertex;
    if (!port.used || port.builtin == ir::Builtin::Position ||
        port.builtin == ir::Builtin::FragCoord)
      continue;
    // The other built-ins count as varyings, and four clip distances as one.
    if (isBetweenStages)
      varyings += llvm::divideCeil(std::max(port.arrayLength, 1U), 4);
    if (uint64_t& end = isBetweenStages ? locations : others; port.builtin == ir::Builtin::None)
      end = std::max<uint64_t>(end, port.location + 1);
  }
  needs.push_back({"maxInterStageShaderVariables", std::max(locations, varyings), 16});
  needs.push_back(isVertex ? Need{"maxVertexAttributes", others, 16}
                           : Need{"maxColorAttachments", others, 8});
}

std::set<std::string> featuresOf(const ir::Module& module, const wgsl::Printed& printed) {
  std::set<std::string> features;
  for (std::string extension : printed.extensions) {
    std::ranges::replace(extension, '_', '-');
    features.insert(extension == "f16" ? "shader-f16" : extension);
  }
  for (const ir::Resource& texture : module.resources)
    if (texture.used && !texture.webgpu.formatFeature.empty())
      features.emplace(texture.webgpu.formatFeature);
  return features;
}

Result<Requirements> requirementsOf(const ir::Module& module, const wgsl::Printed& printed,
                                    const WebGpuOptions& options) {
  Requirements requirements{.features = featuresOf(module, printed),
                            .extensions = printed.languageFeatures};
  for (const std::string& feature : requirements.features)
    if (options.features && !options.features->contains(feature))
      return makeError(code::kFeatureMissing,
                       "the function needs the feature " + feature + ", which the device lacks",
                       "request it with the device");

  std::vector<Need> needs;
  addBindingNeeds(module, needs);
  (module.stage == Stage::Kernel ? addKernelNeeds : addPortNeeds)(module, needs);
  for (const auto& [limit, amount, guaranteed] : needs) {
    if (const auto given = options.limits.find(limit);
        given != options.limits.end() && given->second < amount)
      return makeError(code::kLimitExceeded,
                       "the function needs a " + llvm::Twine(limit) + " of " + llvm::Twine(amount) +
                           ", and the device has " + llvm::Twine(given->second),
                       "request a higher limit with the device, if its adapter has one");
    if (amount > guaranteed)
      requirements.limits[limit] = amount;
  }
  return requirements;
}

void writeTextureLayout(OStream& json, const ir::Resource& texture) {
  const std::string dimension = nameOf(texture.shape.dimension, {"1d", "2d", "3d", "cube"});
  json.attribute("viewDimension", dimension + (texture.shape.arrayed ? "-array" : ""));
  if (texture.storageImage) {
    json.attribute("access",
                   texture.read ? (texture.written ? "read-write" : "read-only") : "write-only");
    json.attribute("format", llvm::StringRef(texture.webgpu.format));
    return;
  }
  const char* floats = texture.webgpu.filters ? "float" : "unfilterable-float";
  json.attribute("sampleType",
                 texture.compares ? "depth" : nameOf(texture.sampleType, {floats, "sint", "uint"}));
  json.attribute("multisampled", texture.shape.multisampled);
}

void writeLayout(OStream& json, const ir::Resource& resource) {
  const auto writeType = [&](const char* member, const char* type) {
    json.attributeObject(member, [&] { json.attribute("type", type); });
  };
  if (resource.kind == ResourceKind::Texture) {
    json.attributeObject(resource.storageImage ? "storageTexture" : "texture",
                         [&] { writeTextureLayout(json, resource); });
  } else if (resource.kind == ResourceKind::Sampler) {
    const char* plain = resource.webgpu.filters ? "filtering" : "non-filtering";
    writeType("sampler", resource.compares ? "comparison" : plain);
  } else {
    const char* storage = resource.written ? "storage" : "read-only-storage";
    writeType("buffer", resource.uniformBuffer ? "uniform" : storage);
  }
}

void writeEntries(OStream& json, const ir::Module& module) {
  const auto writeEntry = [&](const ir::Resource& resource) {
    json.object([&] {
      json.attribute("binding", resource.binding);
      // GPUShaderStage's flags.
      json.attribute("visibility", 1U << static_cast<unsigned>(module.stage));
      writeLayout(json, resource);
    });
  };
  for (const ir::Resource& resource : module.resources)
    if (hasOwnBinding(resource))
      writeEntry(resource);
  if (const auto hidden = module.hiddenBuffer)
    writeEntry({.kind = ResourceKind::Buffer, .uniformBuffer = true, .binding = hidden->binding});
}

void writeHiddenBuffer(OStream& json, const ir::Module& module) {
  const auto hidden = module.hiddenBuffer;
  if (!hidden)
    return json.attribute("hiddenBuffer", nullptr);
  json.attributeObject("hiddenBuffer", [&] {
    json.attribute("set", hidden->set);
    json.attribute("binding", hidden->binding);
    json.attribute("size", hidden->size);
    const auto isPacked = [](const ir::Resource& it) { return it.webgpu.packedOffset.has_value(); };
    writeObjects(json, "packed", llvm::make_filter_range(module.resources, isPacked),
                 [&](const ir::Resource& buffer) {
                   json.attribute("metalIndex", buffer.metalIndex);
                   json.attribute("offset", buffer.webgpu.packedOffset);
                   json.attribute("size", buffer.size);
                 });
  });
}

void writeWebGpu(OStream& json, const ir::Module& module, const wgsl::Printed& printed) {
  json.attributeArray("entries", [&] { writeEntries(json, module); });
  writeHiddenBuffer(json, module);
  json.attributeObject("overrides", [&] {
    for (const auto& [id, name] : printed.overrides)
      json.attribute(std::to_string(id), name);
  });
  json.attributeObject("interpolation", [&] {
    for (const ir::DeclaredPort& declared : module.declaredPorts)
      if (!declared.key.empty() && declared.port && declared.port->used &&
          llvm::json::isUTF8(declared.key))
        json.attribute(declared.key, llvm::StringRef(ir::interpolationOf(*declared.port)));
  });
}

} // namespace

Result<std::string> toWebGpuJson(const ir::Module& module, const wgsl::Printed& printed,
                                 const WebGpuOptions& options) {
  const Result<Requirements> requirements = requirementsOf(module, printed, options);
  if (!requirements)
    return requirements.error();
  return toJson(module, *requirements, printed.entryPoint, [&](OStream& json) {
    json.attributeObject("webgpu", [&] { writeWebGpu(json, module, printed); });
  });
}

} // namespace metal2vulkan::reflect
