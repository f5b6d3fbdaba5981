#include "reflect/pipeline_layout.h"

#include "reflect/requirements.h"
#include "support/json.h"

#include <llvm/ADT/STLExtras.h>

namespace metal2vulkan::reflect {
namespace {

using llvm::json::OStream;

struct Bound {
  const ir::Module* module = nullptr;
  const ir::Resource* resource = nullptr;

  std::string describe() const { return "'" + resource->name + "' of '" + module->name + "'"; }
};

/// By binding.
using Set = std::map<uint32_t, Bound>;

void writeSet(OStream& json, const Set& set) {
  writeObjects(json, "bindings", llvm::make_second_range(set), [&](const Bound& bound) {
    const ir::Resource& resource = *bound.resource;
    json.attribute("name", jsonText(resource.name));
    json.attribute("stage", llvm::StringRef(toString(bound.module->stage)));
    json.attribute("binding", resource.binding);
    json.attribute("descriptorType", llvm::StringRef(descriptorTypeOf(resource)));
    json.attribute("count", resource.isUnbounded() ? std::nullopt : std::optional(resource.count));
  });
}

void writePushConstantRange(OStream& json, const ir::Module& module) {
  uint32_t first = UINT32_MAX;
  uint32_t end = 0;
  for (const ir::HiddenValue& value : module.hiddenValues) {
    if (value.used) {
      first = std::min(first, value.offset);
      end = std::max(end, value.offset + (4 * value.words));
    }
  }
  if (end == 0)
    return;
  json.object([&] {
    json.attribute("stage", llvm::StringRef(toString(module.stage)));
    json.attribute("offset", first);
    json.attribute("size", end - first);
  });
}

void writeVaryings(OStream& json, const ir::Module& vertex) {
  std::map<uint32_t, const ir::DeclaredPort*> byLocation;
  for (const ir::DeclaredPort& output : vertex.declaredPorts)
    if (!output.key.empty() && output.port->used)
      byLocation.emplace(output.port->location, &output);
  writeObjects(json, "varyings", llvm::make_second_range(byLocation),
               [&](const ir::DeclaredPort* varying) {
                 json.attribute("name", jsonText(varying->name));
                 json.attribute("key", jsonText(varying->key));
                 json.attribute("type", jsonText(varying->typeName));
                 json.attribute("location", varying->port->location);
               });
}

} // namespace

Result<std::string> describePipelineLayout(const ir::Module& vertex, const ir::Module& fragment) {
  std::vector<Set> sets;
  for (const ir::Module* module : {&vertex, &fragment}) {
    for (const ir::Resource& resource : module->resources) {
      if (!resource.used || !resource.isDescriptor() || !resource.webgpu.hasOwnBinding())
        continue;
      sets.resize(std::max<size_t>(sets.size(), resource.set + size_t{1}));
      const Bound bound{module, &resource};
      if (const auto [other, isFree] = sets[resource.set].emplace(resource.binding, bound); !isFree)
        return makeError(code::kBindingCollision,
                         other->second.describe() + " and " + bound.describe() +
                             " both fall on binding " + llvm::Twine(resource.binding) + " of set " +
                             llvm::Twine(resource.set),
                         "give the stages different sets or bases in the 'bindings' option");
    }
  }
  return writeJson([&](OStream& json) {
    json.objectBegin();
    json.attribute("schemaVersion", 1);
    writeObjects(json, "sets", sets, [&](const Set& set) { writeSet(json, set); });
    json.attributeArray("pushConstantRanges", [&] {
      for (const ir::Module* module : {&vertex, &fragment})
        if (!module->hiddenBuffer)
          writePushConstantRange(json, *module);
    });
    writeVaryings(json, vertex);
    json.objectEnd();
  });
}

} // namespace metal2vulkan::reflect
