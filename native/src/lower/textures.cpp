#include "lower/handles.h"
#include "lower/intrinsics.h"
#include "lower/resources.h"
#include "lower/sampling.h"

namespace metal2vulkan::lower {
namespace {

using air::Dimension;
using air::IntrinsicId;

constexpr uint32_t kCubeFaces = 6;

/// SPIR-V cannot address a cube's texels, so for that it is bound as an array of its faces.
air::TextureShape texelView(air::TextureShape shape) {
  if (shape.dimension != Dimension::Cube)
    return shape;
  return {.dimension = Dimension::D2, .arrayed = true, .depth = shape.depth};
}

ir::Value texelPosition(Context& context, const TextureOperands& operands) {
  ir::Value coordinate = operands.coordinate;
  if (operands.offset)
    coordinate = context.expr(coordinate) + operands.offset;
  ir::Value layer = operands.layer;
  if (operands.face)
    layer = layer ? context.expr(layer) * kCubeFaces + operands.face : operands.face;
  return withLayer(context.builder, coordinate, layer);
}

void refuseWritableLevels(Context& context, const ir::Resource& texture) {
  context.refuse(code::kUnsupportedTexture,
                 "the mip levels of the writable texture '" + texture.name +
                     "' are not supported yet",
                 "bind a view of the level");
}

/// Reads a texel of type `result`, or writes one if that is void.
ir::Value accessTexel(const IntrinsicCall& call, const TextureOperands& operands, ir::Type result) {
  Context& context = call.context;
  ir::Builder& builder = context.builder;
  ir::Value position = texelPosition(context, operands);
  const Pointer handle = pointerOf(context, call.operand(0));
  return chooseRoot(context, handle, result, Choice::Branch, [&](RootId root) -> ir::Value {
    ir::Resource* texture = textureOf(context, root, texelView(call.intrinsic.shape));
    ir::Value texel = operands.texel;
    if (!texture || !requireTexelKind(context, *texture, texel ? texel->type : result))
      return nullptr;
    if (texel && !texture->storageImage)
      context.refuse(code::kInvalidAir, "the read-only texture '" + texture->name + "' is written");
    if (operands.level && texture->storageImage)
      refuseWritableLevels(context, *texture);

    ir::Values list{handleOf(context, *texture), position};
    if (texel && texel->type.isFloat())
      list.push_back(builder.convertFloat(texel, ir::kF32));
    else if (texel)
      list.push_back(builder.resize(texel, 32, texture->sampleType == ir::SampleType::Sint));
    ir::TextureAccess access{.sample = operands.sample != nullptr};
    access.level =
        !access.sample && !texture->storageImage && texture->shape.dimension != Dimension::Buffer;
    if (access.level)
      list.push_back(operands.level ? operands.level : builder.word(0));
    if (access.sample)
      list.push_back(operands.sample);
    return builder.emit(texel ? Op::WriteTexel : Op::ReadTexel, result, list,
                        ir::toLiteral(access));
  });
}

/// Sparse textures aside, every texel is resident; how the status says so is not known.
bool usesResidency(const llvm::CallInst& call) {
  return llvm::any_of(call.users(), [](const llvm::User* user) {
    const auto* member = llvm::dyn_cast<llvm::ExtractValueInst>(user);
    return member && member->getIndices().front() == 1 && !member->use_empty();
  });
}

ir::Values lowerTexelResult(const IntrinsicCall& call, const TextureOperands& operands) {
  Context& context = call.context;
  ir::Builder& builder = context.builder;
  const air::Intrinsic& intrinsic = call.intrinsic;
  ir::Values results = context.zeros(call.instruction.getType());
  const ir::Type type = results.empty() ? ir::kVoid : results.front()->type;
  const bool isDepth = intrinsic.shape.depth;
  const unsigned lanes = isDepth && intrinsic.id != IntrinsicId::Gather ? 1 : ir::kMaxLanes;
  if (results.size() > 2 || type.lanes != lanes || type.bits > 32 ||
      !(type.isFloat() || (type.isInt() && !isDepth)) || (intrinsic.compares && !isDepth))
    return call.refuseForm();
  if (usesResidency(call.instruction))
    context.refuse(code::kUnsupportedTexture, "the residency of a sparse texture is not supported",
                   "use the functions without 'sparse_'");

  const ir::Type wide =
      (type.isFloat() ? ir::kF32 : ir::kI32).withLanes(intrinsic.compares ? lanes : ir::kMaxLanes);
  ir::Value texel = intrinsic.id == IntrinsicId::Read ? accessTexel(call, operands, wide)
                                                      : lowerSampling(call, operands, wide);
  texel = builder.firstLanes(texel, lanes);
  results.front() =
      type.isFloat() ? builder.convertFloat(texel, type) : builder.resize(texel, type.bits);
  return results;
}

/// Gives null for a question that the shape has no answer to.
ir::Value answer(const IntrinsicCall& call, ir::Resource& texture, ir::Value level) {
  Context& context = call.context;
  const air::TextureShape shape = call.intrinsic.shape;
  const unsigned axes = axesOf(shape.dimension);
  ir::Value handle = handleOf(context, texture);
  const auto extent = [&](unsigned axis) -> ir::Value {
    return axis < axes ? ir::Value{sizeOf(context, handle, level)[axis]} : nullptr;
  };
  switch (call.intrinsic.id) {
  case IntrinsicId::Width:
    return extent(0);
  case IntrinsicId::Height:
    return extent(1);
  case IntrinsicId::Depth:
    return extent(2);
  case IntrinsicId::ArraySize:
    if (!shape.arrayed)
      return nullptr;
    return sizeOf(context, handle)[axes] /
           (texture.shape.dimension == shape.dimension ? 1 : kCubeFaces);
  case IntrinsicId::MipLevels:
    if (shape.multisampled || shape.dimension == Dimension::Buffer)
      return nullptr;
    if (texture.storageImage)
      refuseWritableLevels(context, texture);
    return context.builder.emit(Op::TextureLevels, ir::kI32, {handle});
  default:
    return shape.multisampled ? context.builder.emit(Op::TextureSamples, ir::kI32, {handle})
                              : nullptr;
  }
}

ir::Values lowerQuery(const IntrinsicCall& call, ir::Value level) {
  Context& context = call.context;
  const llvm::Type* type = call.instruction.getType();
  if (!type->isIntegerTy(32) && !type->isIntegerTy(16))
    return call.refuseForm();
  const Pointer handle = pointerOf(context, call.operand(0));
  ir::Value word = chooseRoot(context, handle, ir::kI32, Choice::Branch, [&](RootId root) {
    // Asking a cube that cannot be sampled must not cost it a second binding.
    const air::Argument* argument = context.roots[root].argument;
    const air::TextureShape shape = call.intrinsic.shape;
    ir::Resource* texture =
        textureOf(context, root, argument && argument->has("sample") ? shape : texelView(shape));
    ir::Value value = texture ? answer(call, *texture, level) : nullptr;
    if (!value)
      call.refuseForm();
    return value;
  });
  return {context.builder.resize(word, type->getIntegerBitWidth())};
}

} // namespace

ir::Values lowerTextureFunction(const IntrinsicCall& call) {
  Context& context = call.context;
  const std::optional<TextureOperands> operands = readTextureOperands(call);
  if (!operands || context.failure())
    return call.refuseForm();
  switch (call.intrinsic.id) {
  case IntrinsicId::Sample:
  case IntrinsicId::Gather:
  case IntrinsicId::Read:
    return lowerTexelResult(call, *operands);
  case IntrinsicId::Write:
    accessTexel(call, *operands, ir::kVoid);
    return {};
  case IntrinsicId::IsNullTexture:
    return {isNull(context, pointerOf(context, call.operand(0)))};
  case IntrinsicId::TextureFence:
    context.builder.emit(
        Op::Fence, ir::kVoid, {},
        ir::toLiteral(ir::MemoryOrdering{.scope = ir::Scope::Device, .textures = true}));
    return {};
  default:
    return lowerQuery(call, operands->level);
  }
}

} // namespace metal2vulkan::lower
