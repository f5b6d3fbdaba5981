#include "wgsl/ports.h"

namespace metal2vulkan::wgsl {
namespace {

using ir::Builtin;

struct BuiltinRow {
  Builtin builtin;
  const char* name;
  const char* extension = nullptr;
};

constexpr BuiltinRow kBuiltins[] = {
    {Builtin::GlobalInvocationId, "global_invocation_id"},
    {Builtin::LocalInvocationId, "local_invocation_id"},
    {Builtin::LocalInvocationIndex, "local_invocation_index"},
    {Builtin::WorkgroupId, "workgroup_id"},
    {Builtin::NumWorkgroups, "num_workgroups"},
    {Builtin::SubgroupId, "subgroup_id", "subgroups"},
    {Builtin::SubgroupLane, "subgroup_invocation_id", "subgroups"},
    {Builtin::SubgroupSize, "subgroup_size", "subgroups"},
    {Builtin::VertexIndex, "vertex_index"},
    {Builtin::InstanceIndex, "instance_index"},
    {Builtin::Position, "position"},
    {Builtin::ClipDistance, "clip_distances", "clip_distances"},
    {Builtin::FragCoord, "position"},
    {Builtin::FrontFacing, "front_facing"},
    {Builtin::PrimitiveId, "primitive_index", "primitive_index"},
    {Builtin::SampleId, "sample_index"},
    {Builtin::SampleMask, "sample_mask"},
    {Builtin::FragDepth, "frag_depth"},
};

const BuiltinRow* rowOf(const ir::Port& port) {
  const auto* row =
      llvm::find_if(kBuiltins, [&](const BuiltinRow& it) { return it.builtin == port.builtin; });
  return row == std::end(kBuiltins) ? nullptr : row;
}

std::string locationOf(const ir::Port& port, const ir::Module& module, Globals& globals) {
  std::string text = "@location(" + std::to_string(port.location) + ") ";
  const bool isVarying = port.output == (module.stage == Stage::Vertex);
  if (const std::string_view how = ir::interpolationOf(port);
      isVarying && how != ir::kInterpolations.front())
    text += "@interpolate(" + std::string(how) + ") ";
  if (port.output && llvm::any_of(module.ports, [](const ir::Port& it) {
        return it.used && it.blendIndex != 0;
      })) {
    globals.extensions.insert("dual_source_blending");
    text += "@blend_src(" + std::to_string(port.blendIndex) + ") ";
  }
  return text;
}

} // namespace

std::string wantedNameOf(const ir::Port& port, const ir::Module& module) {
  if (const BuiltinRow* row = rowOf(port))
    return row->name;
  for (const ir::DeclaredPort& declared : module.declaredPorts)
    if (declared.port == &port && !declared.name.empty())
      return declared.name;
  return port.output && module.stage == Stage::Fragment ? "color" : "value";
}

std::string declarationOf(const ir::Port& port, const ir::Module& module, Globals& globals) {
  const std::string name = globals.nameOf(port) + ": ";
  if (port.builtin == Builtin::None)
    return locationOf(port, module, globals) + name + nameOf(port.type, port.isSigned);
  const BuiltinRow* row = rowOf(port);
  if (!row)
    return {};
  if (row->extension)
    globals.extensions.insert(row->extension);
  if (port.builtin == Builtin::SubgroupId)
    globals.languageFeatures.insert(row->name);
  const std::string type = port.builtin == Builtin::ClipDistance
                               ? "array<f32, " + std::to_string(port.arrayLength) + ">"
                               : nameOf(port.type);
  const bool isInvariant = port.invariant && port.builtin == Builtin::Position;
  return "@builtin(" + std::string(row->name) + ") " + (isInvariant ? "@invariant " : "") + name +
         type;
}

} // namespace metal2vulkan::wgsl
