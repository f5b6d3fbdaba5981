#include "spirv/ports.h"

#include <llvm/ADT/STLExtras.h>
#include <spirv/unified1/GLSL.std.450.h>

namespace metal2vulkan::spirv {
namespace {

using ir::Builtin;
using spv::Capability;
using spv::Decoration;
using spv::Op;

struct BuiltinRow {
  Builtin builtin;
  spv::BuiltIn name;
  Capability capability = Capability::Shader;
};

constexpr std::array kBuiltins{
    BuiltinRow{Builtin::GlobalInvocationId, spv::BuiltIn::GlobalInvocationId},
    BuiltinRow{Builtin::LocalInvocationId, spv::BuiltIn::LocalInvocationId},
    BuiltinRow{Builtin::LocalInvocationIndex, spv::BuiltIn::LocalInvocationIndex},
    BuiltinRow{Builtin::WorkgroupId, spv::BuiltIn::WorkgroupId},
    BuiltinRow{Builtin::NumWorkgroups, spv::BuiltIn::NumWorkgroups},
    BuiltinRow{Builtin::SubgroupId, spv::BuiltIn::SubgroupId, Capability::GroupNonUniform},
    BuiltinRow{Builtin::SubgroupLane, spv::BuiltIn::SubgroupLocalInvocationId,
               Capability::GroupNonUniform},
    BuiltinRow{Builtin::SubgroupSize, spv::BuiltIn::SubgroupSize, Capability::GroupNonUniform},
    BuiltinRow{Builtin::VertexIndex, spv::BuiltIn::VertexIndex},
    BuiltinRow{Builtin::InstanceIndex, spv::BuiltIn::InstanceIndex},
    BuiltinRow{Builtin::BaseVertex, spv::BuiltIn::BaseVertex, Capability::DrawParameters},
    BuiltinRow{Builtin::BaseInstance, spv::BuiltIn::BaseInstance, Capability::DrawParameters},
    BuiltinRow{Builtin::Position, spv::BuiltIn::Position},
    BuiltinRow{Builtin::PointSize, spv::BuiltIn::PointSize},
    BuiltinRow{Builtin::ClipDistance, spv::BuiltIn::ClipDistance, Capability::ClipDistance},
    BuiltinRow{Builtin::Layer, spv::BuiltIn::Layer, Capability::ShaderLayer},
    BuiltinRow{Builtin::ViewportIndex, spv::BuiltIn::ViewportIndex,
               Capability::ShaderViewportIndex},
    BuiltinRow{Builtin::FragCoord, spv::BuiltIn::FragCoord},
    BuiltinRow{Builtin::FrontFacing, spv::BuiltIn::FrontFacing},
    BuiltinRow{Builtin::PointCoord, spv::BuiltIn::PointCoord},
    BuiltinRow{Builtin::PrimitiveId, spv::BuiltIn::PrimitiveId, Capability::Geometry},
    BuiltinRow{Builtin::Barycentric, spv::BuiltIn::BaryCoordKHR,
               Capability::FragmentBarycentricKHR},
    BuiltinRow{Builtin::LinearBarycentric, spv::BuiltIn::BaryCoordNoPerspKHR,
               Capability::FragmentBarycentricKHR},
    BuiltinRow{Builtin::SampleId, spv::BuiltIn::SampleId, Capability::SampleRateShading},
    BuiltinRow{Builtin::SampleMask, spv::BuiltIn::SampleMask},
    BuiltinRow{Builtin::FragDepth, spv::BuiltIn::FragDepth},
    BuiltinRow{Builtin::StencilReference, spv::BuiltIn::FragStencilRefEXT,
               Capability::StencilExportEXT},
    BuiltinRow{Builtin::InvocationId, spv::BuiltIn::InvocationId},
    BuiltinRow{Builtin::TessCoord, spv::BuiltIn::TessCoord},
    BuiltinRow{Builtin::TessLevelOuter, spv::BuiltIn::TessLevelOuter},
    BuiltinRow{Builtin::TessLevelInner, spv::BuiltIn::TessLevelInner},
    BuiltinRow{Builtin::PointIndices, spv::BuiltIn::PrimitivePointIndicesEXT},
    BuiltinRow{Builtin::LineIndices, spv::BuiltIn::PrimitiveLineIndicesEXT},
    BuiltinRow{Builtin::TriangleIndices, spv::BuiltIn::PrimitiveTriangleIndicesEXT},
};

spv::StorageClass storageOf(const ir::Port& port) {
  return port.output ? spv::StorageClass::Output : spv::StorageClass::Input;
}

} // namespace

Id PortPrinter::typeOf(const ir::Port& port) {
  return port.isSigned ? writer_.signedType(port.type) : writer_.type(port.type);
}

void PortPrinter::decorateBuiltin(Id variable, Builtin builtin) {
  for (const BuiltinRow& row : kBuiltins) {
    if (row.builtin == builtin) {
      writer_.decorate(variable, Decoration::BuiltIn, word(row.name));
      // The capabilities of the other stages bring these with them.
      const bool isGiven = builtin == Builtin::PrimitiveId
                               ? stage_ != Stage::Fragment
                               : stage_ == Stage::Mesh && (builtin == Builtin::Layer ||
                                                           builtin == Builtin::ViewportIndex);
      if (!isGiven)
        writer_.require(row.capability);
    }
  }
}

/// Each vertex of a mesh has an array of clip distances. Zero for any other port.
uint32_t PortPrinter::innerLength(const ir::Port& port) const {
  if (module_.mesh && port.builtin == Builtin::ClipDistance)
    for (const ir::Mesh::Field& field : module_.mesh->fields)
      if (field.port == &port)
        return field.stride / port.type.bytes();
  return 0;
}

Id PortPrinter::declare(const ir::Port& port) {
  Id type = typeOf(port);
  for (const uint32_t length : {innerLength(port), port.arrayLength})
    if (length != 0)
      type = writer_.sharedType(Op::OpTypeArray, {type, writer_.number(length)});
  const Id variable = writer_.globalVariable(type, storageOf(port));
  if (port.builtin == Builtin::None)
    writer_.decorate(variable, Decoration::Location, port.location);
  else
    decorateBuiltin(variable, port.builtin);
  if (port.blendIndex != 0)
    writer_.decorate(variable, Decoration::Index, port.blendIndex);
  if (port.invariant)
    writer_.decorate(variable, Decoration::Invariant);
  if (port.builtin == Builtin::TessLevelOuter || port.builtin == Builtin::TessLevelInner)
    writer_.decorate(variable, Decoration::Patch);
  if (port.perPrimitive) {
    writer_.decorate(variable, Decoration::PerPrimitiveEXT);
    writer_.require(Capability::MeshShadingEXT);
  }
  if (stage_ != Stage::Fragment || port.output)
    return variable;
  if (port.flat)
    writer_.decorate(variable, Decoration::Flat);
  if (!port.perspective)
    writer_.decorate(variable, Decoration::NoPerspective);
  if (port.sampling == ir::Sampling::Centroid)
    writer_.decorate(variable, Decoration::Centroid);
  if (port.sampling == ir::Sampling::Sample) {
    writer_.decorate(variable, Decoration::Sample);
    writer_.require(Capability::SampleRateShading);
  }
  return variable;
}

Id PortPrinter::pointerFor(const ir::Instruction& access) {
  const ir::Port& port = access.port();
  Id& variable = variables_[port.id];
  if (variable == 0)
    variable = declare(port);
  if (port.arrayLength == 0)
    return variable;
  const bool isIndexed = access.operands.size() > (port.output ? 1U : 0U);
  Words chain{variable};
  if (isIndexed)
    chain.push_back(writer_.idOf(access.operands.back()));
  if (!isIndexed || innerLength(port) != 0)
    chain.push_back(writer_.number(word(access.literal)));
  return writer_.emit(Op::OpAccessChain, writer_.pointerTo(typeOf(port), storageOf(port)), chain);
}

Id PortPrinter::printInput(const ir::Instruction& input) {
  const Id value = writer_.emit(Op::OpLoad, typeOf(input.port()), pointerFor(input));
  return input.port().isSigned ? writer_.emit(Op::OpBitcast, writer_.type(input.type), value)
                               : value;
}

Id PortPrinter::printInterpolation(const ir::Instruction& input) {
  writer_.require(Capability::InterpolationFunction);
  Words operands{pointerFor(input)};
  operands.append(writer_.idsOf(input.operands));
  GLSLstd450 function = GLSLstd450InterpolateAtCentroid;
  if (!input.operands.empty())
    function = input.operands[0]->type.isInt() ? GLSLstd450InterpolateAtSample
                                               : GLSLstd450InterpolateAtOffset;
  return writer_.emitGlsl(function, writer_.type(input.type), operands);
}

void PortPrinter::printOutput(const ir::Instruction& output) {
  Id value = writer_.idOf(output.operands[0]);
  if (output.port().isSigned)
    value = writer_.emit(Op::OpBitcast, typeOf(output.port()), value);
  writer_.code.add(Op::OpStore, {pointerFor(output), value});
}

} // namespace metal2vulkan::spirv
