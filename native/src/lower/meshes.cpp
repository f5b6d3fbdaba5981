#include "lower/meshes.h"

#include "ir/count_ids.h"
#include "lower/intrinsics.h"
#include "lower/resources.h"
#include "lower/stage_inputs.h"
#include "lower/stage_outputs.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace metal2vulkan::lower {
namespace {

using air::IntrinsicId;
using ir::Builtin;
using ir::Mesh;

// Metal's own limits.
constexpr uint32_t kMaxVertices = 256;
constexpr uint32_t kMaxPrimitives = 512;
constexpr uint32_t kMaxClipDistances = 8;

constexpr std::array kIndexBuiltins{Builtin::PointIndices, Builtin::LineIndices,
                                    Builtin::TriangleIndices};

struct Setter {
  IntrinsicId id;
  std::string_view role;
  Builtin builtin = Builtin::None;
  /// Void where any will do.
  ir::Type type = ir::kVoid;
  bool ofPrimitives = false;
};

constexpr std::array kSetters{
    Setter{IntrinsicId::MeshVertexData, "mesh_vertex_data"},
    Setter{IntrinsicId::MeshPosition, "position", Builtin::Position, ir::kF32.withLanes(4)},
    Setter{IntrinsicId::MeshPointSize, "point_size", Builtin::PointSize, ir::kF32},
    Setter{IntrinsicId::MeshClipDistance, "clip_distance", Builtin::ClipDistance, ir::kF32},
    Setter{IntrinsicId::MeshPrimitiveData, "mesh_primitive_data", Builtin::None, ir::kVoid, true},
    Setter{IntrinsicId::MeshPrimitiveId, "primitive_id", Builtin::PrimitiveId, ir::kI32, true},
    Setter{IntrinsicId::MeshCulled, "primitive_culled", Builtin::CullPrimitive, ir::kI32, true},
    Setter{IntrinsicId::MeshLayer, "render_target_array_index", Builtin::Layer, ir::kI32, true},
    Setter{IntrinsicId::MeshViewport, "viewport_array_index", Builtin::ViewportIndex, ir::kI32,
           true},
};

ir::Resource& addStaging(Context& context, llvm::StringRef name, uint32_t bytes) {
  ir::Resource& memory = context.module.addResource(ir::ResourceKind::Threadgroup, name.str());
  memory.size = bytes;
  return memory;
}

Mesh::Field& addField(Context& context, Mesh& mesh, Builtin builtin, ir::Type type,
                      bool ofPrimitives) {
  ir::Port& port = context.module.addPort(type, true);
  port.builtin = builtin;
  port.arrayLength = ofPrimitives ? mesh.shape.maxPrimitives : mesh.shape.maxVertices;
  return mesh.fields.emplace_back(Mesh::Field{.port = &port, .ofPrimitives = ofPrimitives});
}

void declareOutput(Context& context) {
  const air::Argument* output = air::findArgument(context.entry, "mesh");
  const air::MeshShape shape = output ? output->mesh : air::MeshShape{1, 1, 3};
  if (shape.corners == 0 || shape.maxVertices == 0 || shape.maxVertices > kMaxVertices ||
      shape.maxPrimitives == 0 || shape.maxPrimitives > kMaxPrimitives)
    return context.refuse(code::kInvalidAir,
                          "the metadata does not describe a mesh that Metal allows");
  Mesh& mesh = context.module.mesh.emplace(Mesh{.shape = shape});
  Mesh::Field& indices = addField(context, mesh, kIndexBuiltins.at(shape.corners - 1),
                                  ir::kI32.withLanes(shape.corners), true);
  indices.stride = 4 * shape.corners;
  indices.staged = &addStaging(context, "indices", indices.stride * shape.maxPrimitives);
  // Vulkan draws no points without a size, and Metal does.
  const auto isPointSize = [](const air::Argument& it) {
    return it.role == "point_size" && it.enabled.value != 0U;
  };
  if (output && shape.corners == 1 && llvm::none_of(output->fields, isPointSize))
    addField(context, mesh, Builtin::PointSize, ir::kF32, false);
}

/// Until `locateMeshVaryings`, a port's location is the number of its field in the metadata.
const Mesh::Field& fieldFor(Context& context, Mesh& mesh, const Setter& setter,
                            const air::Argument& declared, uint32_t number, ir::Type type) {
  for (const Mesh::Field& known : mesh.fields)
    if (known.staged && known.port->builtin == setter.builtin && known.port->location == number)
      return known;
  Mesh::Field& field = addField(context, mesh, setter.builtin, type, setter.ofPrimitives);
  ir::Port& port = *field.port;
  port.location = number;
  port.perPrimitive = setter.ofPrimitives;
  port.invariant = declared.has("invariant");
  field.stride = llvm::bit_ceil(type.bytes());
  if (setter.builtin == Builtin::ClipDistance)
    field.stride *= declared.arrayLength.value.value_or(1);
  field.staged = &addStaging(context, declared.name, field.stride * port.arrayLength);

  ir::DeclaredPort listed{
      .name = declared.name.str(), .typeName = declared.typeName.str(), .output = true};
  if (setter.builtin == Builtin::None) {
    port.isSigned = type.isInt() && air::isSignedType(declared.typeName);
    listed.key = declared.matchingKey();
    listed.port = &port;
  } else {
    listed.attribute = declared.role;
    // Vulkan acts on a built-in that is merely declared.
    if (!declared.enabled.value)
      context.requireConstants("whether the function writes [[" + declared.role + "]]");
  }
  context.module.declaredPorts.push_back(std::move(listed));
  return field;
}

/// The operands are the mesh, the slot of a varying or the number of a clip distance, the vertex or
/// primitive, and the value.
ir::Values lowerSetter(const IntrinsicCall& call, Mesh& mesh, const air::Argument& output) {
  Context& context = call.context;
  const Setter& setter =
      *llvm::find_if(kSetters, [&](const Setter& it) { return it.id == call.intrinsic.id; });
  const bool isVarying = setter.builtin == Builtin::None;
  const bool isClip = setter.builtin == Builtin::ClipDistance;
  const std::optional<uint64_t> slot = isVarying || isClip ? call.constant(1) : 0;
  if (!slot)
    return call.refuseForm();
  const auto declared = llvm::find_if(output.fields, [&](const air::Argument& it) {
    const uint32_t distances = it.arrayLength.value.value_or(0);
    return it.role == llvm::StringRef(setter.role) && (!isVarying || it.index.value == slot) &&
           (!isClip || (slot < distances && distances <= kMaxClipDistances));
  });
  const size_t last = isVarying || isClip ? 3 : 2;
  const ir::Type type = portTypeOf(context, call.operand(last)->getType());
  if (declared == output.fields.end() || type.isVoid() || (!isVarying && type != setter.type) ||
      !call.operand(last - 1)->getType()->isIntegerTy(32))
    return call.refuseForm();
  if (declared->enabled.value == 0U)
    return {};
  const Mesh::Field field =
      fieldFor(context, mesh, setter, *declared, declared - output.fields.begin(), type);
  if (isVarying && field.port->type != type)
    return call.refuseForm();
  ir::Value value = valueForPort(context, *field.port, ir::countIdOf(setter.role), call[last]);
  const Expr index = call[last - 1];
  context.builder.ifThen(index < field.port->arrayLength, [&] {
    context.builder.store(*field.staged, index * field.stride + (isClip ? 4 * *slot : 0), value,
                          llvm::bit_ceil(type.bytes()));
  });
  return {};
}

ir::Values lowerIndices(const IntrinsicCall& call, const Mesh& mesh) {
  ir::Builder& builder = call.context.builder;
  if (!call.operand(1)->getType()->isIntegerTy(32) || !call[2].type().isInt())
    return call.refuseForm();
  ir::Resource& indices = *mesh.fields.front().staged;
  const ir::Values vertices = builder.lanesOf(min(call[2].resized(32), mesh.shape.maxVertices - 1));
  for (unsigned lane = 0; lane < vertices.size(); ++lane) {
    const Expr place = call[1] + lane;
    builder.ifThen(place < indices.size / 4,
                   [&] { builder.store(indices, place * 4, vertices[lane], 4); });
  }
  return {};
}

ir::Values lowerCounts(const IntrinsicCall& call, Stage stage, unsigned lanes) {
  Context& context = call.context;
  if (context.entry.stage != stage || call[1].type() != ir::kI32.withLanes(lanes))
    return call.refuseForm();
  context.builder.store(*context.module.meshCounts, context.word(0), call[1], 4);
  return {};
}

/// Whether the code is seen to reach no more than `bytes` from the pointer.
bool staysWithin(const llvm::DataLayout& layout, const llvm::Value& pointer, uint64_t bytes,
                 unsigned depth = 8) {
  return llvm::all_of(pointer.users(), [&](const llvm::User* user) {
    if (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(user)) {
      llvm::APInt offset(layout.getIndexTypeSizeInBits(step->getType()), 0);
      if (step->accumulateConstantOffset(layout, offset))
        return depth > 0 && offset.ult(bytes) &&
               staysWithin(layout, *step, bytes - offset.getZExtValue(), depth - 1);
      const auto* element = llvm::dyn_cast<llvm::Constant>(step->getOperand(1));
      return element && element->isNullValue() &&
             layout.getTypeAllocSize(step->getSourceElementType()) <= bytes;
    }
    if (const auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(user)) {
      const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy->getLength());
      return length && length->getValue().ule(bytes);
    }
    return llvm::getLoadStorePointerOperand(user) == &pointer &&
           layout.getTypeStoreSize(llvm::getLoadStoreType(user)) <= bytes;
  });
}

/// A pointer may lead to as many elements as Metal's host chose.
uint32_t usualPayloadLength(const Context& context, const air::Argument& argument) {
  const llvm::Argument& parameter = *context.entry.function->getArg(argument.parameter);
  return argument.bufferSize || staysWithin(context.layout, parameter, argument.layout.size)
             ? argument.layout.size
             : air::kMaxPayloadBytes;
}

} // namespace

void declareMesh(Context& context) {
  const Stage stage = context.entry.stage;
  if (stage != Stage::Mesh && stage != Stage::Object)
    return;
  if (stage == Stage::Mesh)
    declareOutput(context);
  const ir::Type type = ir::kI32.withLanes(stage == Stage::Mesh ? 1 : 3);
  ir::Resource& counts = addStaging(context, "counts", type.bytes());
  context.module.meshCounts = &counts;
  ir::Builder& builder = context.builder;
  builder.within(context.prologue, [&] {
    builder.ifThen(context.input(Builtin::ThreadIndex) == 0,
                   [&] { builder.store(counts, builder.word(0), builder.zero(type), 4); });
    builder.barrier();
  });
}

void locateMeshVaryings(Context& context, const reflect::VaryingLocations& locations) {
  ir::Module& module = context.module;
  if (!module.mesh)
    return;
  for (const ir::DeclaredPort& declared : module.declaredPorts)
    if (const auto found = locations.find(declared.key); declared.port && found != locations.end())
      module.ports[declared.port->id].location = found->second;
}

ir::Resource* addPayload(Context& context, const air::Argument& argument) {
  const uint32_t length =
      context.options.payloadLength.value_or(usualPayloadLength(context, argument));
  if (!context.module.meshCounts || length == 0 || length > air::kMaxPayloadBytes) {
    refuseArgument(context, argument);
    return nullptr;
  }
  if (length < argument.layout.size)
    context.refuse(code::kInvalidOption, "the payloadLength is less than the " +
                                             llvm::Twine(argument.layout.size) + " bytes of '" +
                                             argument.name + "'");
  ir::Resource& payload = addStaging(context, argument.name, llvm::alignTo(length, 4));
  payload.isPayload = true;
  payload.layout = argument.layout;
  // The two stages must agree on its type, whatever each does with it.
  payload.elementType = ir::kI32;
  return &payload;
}

ir::Values lowerMeshFunction(const IntrinsicCall& call) {
  if (call.intrinsic.id == IntrinsicId::MeshGrid)
    return lowerCounts(call, Stage::Object, 3);
  if (call.intrinsic.id == IntrinsicId::MeshPrimitiveCount)
    return lowerCounts(call, Stage::Mesh, 1);
  std::optional<Mesh>& mesh = call.context.module.mesh;
  const air::Argument* output = air::findArgument(call.context.entry, "mesh");
  if (!mesh || !output)
    return call.refuseForm();
  return call.intrinsic.id == IntrinsicId::MeshIndices ? lowerIndices(call, *mesh)
                                                       : lowerSetter(call, *mesh, *output);
}

} // namespace metal2vulkan::lower
