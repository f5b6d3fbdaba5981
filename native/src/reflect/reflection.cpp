#include "reflect/reflection.h"

#include "ir/count_ids.h"
#include "reflect/bindings.h"
#include "reflect/stages.h"
#include "support/json.h"

#include <llvm/ADT/STLExtras.h>

namespace metal2vulkan::reflect {
namespace {

using llvm::json::Array;
using llvm::json::OStream;
using llvm::json::Value;

void writeBindings(OStream& json, const ir::Module& module) {
  std::vector<const ir::Resource*> bound;
  for (const ir::Resource& resource : module.resources)
    if (resource.used && resource.isDescriptor())
      bound.push_back(&resource);
  std::ranges::stable_sort(bound, {}, &ir::Resource::binding);
  writeObjects(json, "bindings", bound, [&](const ir::Resource* it) { writeBinding(json, *it); });
}

void writePorts(OStream& json, const ir::Module& module, bool outputs) {
  const auto isListed = [&](const ir::DeclaredPort& declared) {
    return declared.output == outputs && (!declared.port || declared.port->used);
  };
  writeObjects(
      json, outputs ? "outputs" : "inputs", llvm::make_filter_range(module.declaredPorts, isListed),
      [&](const ir::DeclaredPort& declared) {
        json.attribute("name", jsonText(declared.name));
        json.attribute("location", declared.port ? Value(declared.port->location) : nullptr);
        json.attribute("type", jsonText(declared.typeName));
        if (!declared.attribute.empty())
          json.attribute("builtin", jsonText(declared.attribute));
        if (const auto id = ir::countIdOf(declared.attribute); id && outputs)
          json.attribute("countId", *id);
        if (!declared.key.empty())
          json.attribute("key", jsonText(declared.key));
        if (declared.port && declared.port->perPrimitive)
          json.attribute("perPrimitive", true);
        if (declared.port && outputs && module.stage == Stage::Fragment)
          json.attribute("index", declared.port->blendIndex);
      });
}

void writeConstants(OStream& json, const ir::Module& module) {
  std::vector<ir::FunctionConstant> constants = module.constants;
  std::ranges::stable_sort(constants, {}, &ir::FunctionConstant::index);
  writeObjects(json, "constants", constants, [&](const ir::FunctionConstant& constant) {
    json.attribute("name", jsonText(constant.name));
    json.attribute("index", constant.index);
    json.attribute("type", jsonText(constant.typeName));
    json.attribute("required", constant.required);
    json.attribute("ids", Array(constant.ids));
    json.attribute("definedId", constant.definedId);
  });
}

void writeHiddenValues(OStream& json, const ir::Module& module) {
  const auto isUsed = [](const ir::HiddenValue& value) { return value.used; };
  writeObjects(json, "pushConstants", llvm::make_filter_range(module.hiddenValues, isUsed),
               [&](const ir::HiddenValue& value) {
                 json.attribute("role", roleNameOf(value.role));
                 json.attribute("metalIndex", value.metalIndex);
                 json.attribute("offset", value.offset);
                 json.attribute("size", 4 * value.words);
               });
}

void writeThreadgroup(OStream& json, const ir::Module& module) {
  const auto& size = module.fixedThreadgroupSize;
  json.attribute("size", size ? Value(Array(*size)) : nullptr);
  json.attribute("sizeIds", size ? nullptr : Value(Array{0, 1, 2}));
  json.attribute("maxThreads", module.maxThreads);
  json.attribute("memory", fixedThreadgroupBytes(module));
  json.attribute("memoryPerThread", module.scratchBytesPerThread);
  const auto isArgument = [](const ir::Resource& memory) {
    return memory.used && memory.kind == ir::ResourceKind::Threadgroup && memory.metalIndex;
  };
  writeObjects(json, "arguments", llvm::make_filter_range(module.resources, isArgument),
               [&](const ir::Resource& memory) {
                 const ir::Instruction* length = memory.specializedSize;
                 json.attribute("name", jsonText(memory.name));
                 json.attribute("metalIndex", memory.metalIndex);
                 json.attribute("length", length ? nullptr : Value(memory.size));
                 json.attribute("lengthId", length ? Value(length->literal) : nullptr);
               });
}

void writeLinkage(OStream& json, const air::Linkage& linkage) {
  if (!linkage.effect.empty())
    json.attribute("effect", linkage.effect);
  if (linkage.functions)
    writeObjects(json, "linkedFunctions", llvm::enumerate(*linkage.functions), [&](const auto& it) {
      json.attribute("name", jsonText(it.value()));
      json.attribute("id", static_cast<uint32_t>(it.index() + 1));
    });
}

void writeRequirements(OStream& json, const ir::Module& module, const Requirements& requirements) {
  json.attribute("features", Array(requirements.features));
  json.attribute("properties", Array(requirements.properties));
  json.attribute("extensions", Array(requirements.extensions));
  json.attributeObject("limits", [&] {
    for (const auto& [name, least] : requirements.limits)
      json.attribute(name, least);
  });
  json.attribute("subgroupOperations", Array(requirements.subgroupOperations));
  json.attribute("subgroupSize", module.requiredSubgroupSize);
}

} // namespace

const char* roleNameOf(ir::HiddenRole role) {
  return nameOf(
      role, {"buffer_unbound",      "texture_unbound",        "buffer_identity", "buffer_offset",
             "buffer_remainder",    "buffer_address",         "grid_size",       "dispatch_base",
             "threadgroup_count",   "stage_in_origin",        "stage_in_size",   "amplification_id",
             "amplification_count", "sample_count",           "base_vertex",     "base_instance",
             "patch_start",         "factor_instance_stride", "factor_scale",    "zero"});
}

std::string toJson(const ir::Module& module, const Requirements& requirements,
                   llvm::StringRef entryPoint, llvm::function_ref<void(OStream&)> writeMore) {
  return writeJson([&](OStream& json) {
    json.objectBegin();
    json.attribute("schemaVersion", 1);
    json.attribute("name", jsonText(module.name));
    json.attribute("stage", llvm::StringRef(toString(module.stage)));
    json.attribute("entryPoint", entryPoint);
    json.attribute("flipY", module.flipY);
    writeBindings(json, module);
    writePorts(json, module, false);
    writePorts(json, module, true);
    writeConstants(json, module);
    writeHiddenValues(json, module);
    if (hasThreadgroups(module.stage))
      json.attributeObject("threadgroup", [&] { writeThreadgroup(json, module); });
    else
      json.attribute("threadgroup", nullptr);
    writeStageFields(json, module);
    json.attributeObject("requires", [&] { writeRequirements(json, module, requirements); });
    writeLinkage(json, module.linkage);
    if (writeMore)
      writeMore(json);
    json.objectEnd();
  });
}

} // namespace metal2vulkan::reflect
