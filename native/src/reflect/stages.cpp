#include "reflect/stages.h"

#include "reflect/bindings.h"
#include "support/json.h"

namespace metal2vulkan::reflect {
namespace {

using llvm::json::Array;
using llvm::json::OStream;
using llvm::json::Value;

void writePatch(OStream& json, const ir::Patch& patch) {
  json.attribute("patch", patch.isQuad ? "quad" : "triangle");
  json.attribute("controlPoints", patch.controlPoints);
}

void writeImageblock(OStream& json, const ir::Imageblock& block) {
  json.attribute("kind", block.isExplicit ? "explicit" : "implicit");
  json.attributeObject("layout", [&] { writeLayout(json, block.layout); });
  json.attribute("attachments", Array(block.planes));
}

void writeTile(OStream& json, const ir::Tile& tile) {
  json.attribute("size", tile.size ? Value(Array(*tile.size)) : nullptr);
  json.attribute("sizeIds",
                 tile.size ? nullptr : Value(Array{ir::kTileSizeIds, ir::kTileSizeIds + 1}));
}

void writeMesh(OStream& json, const air::MeshShape& shape) {
  json.attribute("topology", nameOf(shape.corners - 1, {"point", "line", "triangle"}));
  json.attribute("maxVertices", shape.maxVertices);
  json.attribute("maxPrimitives", shape.maxPrimitives);
}

void writePayload(OStream& json, const ir::Resource& payload) {
  json.attribute("length", payload.size);
  json.attributeObject("layout", [&] { writeLayout(json, payload.layout); });
}

} // namespace

void writeStageFields(OStream& json, const ir::Module& module) {
  if (module.patch)
    json.attributeObject("tessellation", [&] { writePatch(json, *module.patch); });
  if (module.imageblock)
    json.attributeObject("imageblock", [&] { writeImageblock(json, *module.imageblock); });
  if (module.tile)
    json.attributeObject("tile", [&] { writeTile(json, *module.tile); });
  if (module.mesh)
    json.attributeObject("mesh", [&] { writeMesh(json, module.mesh->shape); });
  const auto payload = llvm::find_if(
      module.resources, [](const ir::Resource& it) { return it.isPayload && it.used; });
  if (payload != module.resources.end())
    json.attributeObject("payload", [&] { writePayload(json, *payload); });
}

} // namespace metal2vulkan::reflect
