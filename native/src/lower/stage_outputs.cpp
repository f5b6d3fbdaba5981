#include "lower/stage_outputs.h"

#include "ir/count_ids.h"
#include "lower/conversions.h"
#include "lower/resources.h"
#include "lower/stage_inputs.h"

namespace metal2vulkan::lower {
namespace {

using ir::Builtin;

struct BuiltinRow {
  std::string_view role;
  Stage stage;
  Builtin builtin;
  ir::Type type;
};

constexpr std::array kBuiltins{
    BuiltinRow{"position", Stage::Vertex, Builtin::Position, ir::kF32.withLanes(4)},
    BuiltinRow{"point_size", Stage::Vertex, Builtin::PointSize, ir::kF32},
    BuiltinRow{"clip_distance", Stage::Vertex, Builtin::ClipDistance, ir::kF32},
    BuiltinRow{"render_target_array_index", Stage::Vertex, Builtin::Layer, ir::kI32},
    BuiltinRow{"viewport_array_index", Stage::Vertex, Builtin::ViewportIndex, ir::kI32},
    BuiltinRow{"depth", Stage::Fragment, Builtin::FragDepth, ir::kF32},
    BuiltinRow{"stencil", Stage::Fragment, Builtin::StencilReference, ir::kI32},
    BuiltinRow{"sample_mask", Stage::Fragment, Builtin::SampleMask, ir::kI32},
};

void appendResultTypes(llvm::Type* type, llvm::ArrayRef<air::Argument> results,
                       std::vector<llvm::Type*>& types) {
  if (!type->isStructTy()) {
    if (!type->isVoidTy())
      types.push_back(type);
    return;
  }
  for (llvm::Type* member : type->subtypes()) {
    // Only imageblock data is a whole struct.
    if (types.size() < results.size() && results[types.size()].role == "imageblock_data")
      types.push_back(member);
    else
      appendResultTypes(member, results, types);
  }
}

} // namespace

ir::Value valueForPort(Context& context, const ir::Port& port, std::optional<uint32_t> countId,
                       ir::Value result) {
  ir::Builder& builder = context.builder;
  ir::Value value = convertNumber(context.expr(result), port.isSigned, port.type, port.isSigned);
  if (port.builtin == Builtin::Position && context.module.flipY) {
    ir::Values lanes = builder.lanesOf(value);
    lanes[1] = -context.expr(lanes[1]);
    value = builder.construct(lanes);
  }
  // Metal takes the first layer or viewport for one that is not there.
  if (countId) {
    ir::Value count = builder.specializationConstant(*countId, builder.word(UINT32_MAX));
    value = builder.select(context.expr(value) < count, value, builder.word(0));
  }
  return value;
}

StageOutputs::StageOutputs(Context& context, const reflect::VaryingLocations& locations)
    : context_(context) {
  std::vector<llvm::Type*> types;
  appendResultTypes(context.entry.function->getReturnType(), context.entry.results, types);
  if (types.size() != context.entry.results.size()) {
    context.refuse(code::kInvalidAir, "the metadata does not describe the function's results");
    return;
  }
  size_t firstLeaf = 0;
  for (const auto [result, type] : llvm::zip(context.entry.results, types)) {
    // The tessellator makes no points.
    if (result.enabled.value != 0U && !(context.entry.patch && result.role == "point_size")) {
      if (result.role == "imageblock_data")
        imageblocks_.emplace_back(ImageblockWriter(context, result, type), firstLeaf);
      else if (ir::Port* port = addPort(result, type, locations))
        outputs_.push_back({port, firstLeaf, ir::countIdOf(result.role)});
      else
        refuseArgument(context, result);
    }
    firstLeaf += context.leafTypes(type).size();
  }
  // Vulkan draws no points without a size, and Metal does.
  const auto isPointSize = [](const Output& it) { return it.port->builtin == Builtin::PointSize; };
  if (context.entry.stage == Stage::Vertex && !context.entry.patch &&
      llvm::none_of(outputs_, isPointSize)) {
    defaultPointSize_ = &context.module.addPort(ir::kF32, true);
    defaultPointSize_->builtin = Builtin::PointSize;
  }
}

ir::Port* StageOutputs::addPort(const air::Argument& result, const llvm::Type* type,
                                const reflect::VaryingLocations& locations) {
  const Stage stage = context_.entry.stage;
  const bool isArray = type->isArrayTy() && result.role == "clip_distance";
  const ir::Type portType = portTypeOf(context_, isArray ? type->getArrayElementType() : type);
  if (portType.isVoid())
    return nullptr;
  ir::Port& port = context_.module.addPort(portType, true);
  port.isSigned = portType.isInt() && air::isSignedType(result.typeName);
  port.invariant = result.has("invariant");
  ir::DeclaredPort declared{
      .name = result.name.str(), .typeName = result.typeName.str(), .port = &port, .output = true};
  if (result.role == "vertex_output" && stage == Stage::Vertex) {
    declared.key = result.matchingKey();
    port.location = locations.at(declared.key);
  } else if (result.role == "render_target" && stage == Stage::Fragment) {
    port.location = slotOf(context_, result);
    port.blendIndex = result.blendIndex;
  } else {
    const auto row = llvm::find_if(kBuiltins, [&](const BuiltinRow& it) {
      return result.role == llvm::StringRef(it.role) && it.stage == stage && it.type == portType;
    });
    if (row == kBuiltins.end())
      return nullptr;
    // Vulkan acts on a built-in that is merely declared, so it must be known to be on or off.
    if (!result.enabled.value)
      context_.requireConstants("whether the function writes [[" + result.role + "]]");
    port.builtin = row->builtin;
    if (row->builtin == Builtin::ClipDistance || row->builtin == Builtin::SampleMask)
      port.arrayLength = isArray ? type->getArrayNumElements() : 1;
    if (result.has("greater") || result.has("less"))
      context_.module.depthOrder =
          result.has("less") ? ir::DepthOrder::Less : ir::DepthOrder::Greater;
    declared.attribute = result.role;
    declared.port = nullptr;
  }
  refuseClash(port);
  context_.module.declaredPorts.push_back(std::move(declared));
  return &port;
}

void StageOutputs::refuseClash(const ir::Port& port) {
  for (const Output& known : outputs_)
    if (known.port->builtin == port.builtin && known.port->location == port.location &&
        known.port->blendIndex == port.blendIndex)
      context_.requireConstants("which result goes to output " + llvm::Twine(port.location));
}

void StageOutputs::write(const llvm::Value* returned) {
  ir::Builder& builder = context_.builder;
  const Leaves leaves = returned ? context_.leaves(returned) : Leaves();
  if (context_.failure())
    return;
  for (const auto& [port, firstLeaf, countId] : outputs_) {
    for (uint32_t element = 0; element < std::max(port->arrayLength, 1U); ++element) {
      ir::Value value = valueForPort(context_, *port, countId, leaves[firstLeaf + element]);
      builder.emit(Op::Output, ir::kVoid, {value}, element, port);
    }
  }
  for (const auto& [writer, firstLeaf] : imageblocks_)
    writer.write(context_, leaves.drop_front(firstLeaf));
  if (defaultPointSize_)
    builder.emit(Op::Output, ir::kVoid, {builder.real(ir::kF32, 1)}, 0, defaultPointSize_);
}

} // namespace metal2vulkan::lower
