#include "air/texture_type.h"
#include "lower/sampling.h"
#include "lower/slices.h"
#include "lower/texels.h"

namespace metal2vulkan::lower {
namespace {

using air::IntrinsicId;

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

ir::Values lowerLevelQuery(const IntrinsicCall& call, const TextureOperands& operands) {
  if (!call.requireFragmentStage())
    return call.refuseForm();
  ir::Value levels = lowerSampling(call, operands, ir::kF32.withLanes(2));
  return {
      call.context.builder.extract(levels, call.intrinsic.id == IntrinsicId::ClampedLevel ? 0 : 1)};
}

/// Gives null for a question that the shape has no answer to.
ir::Value answer(const IntrinsicCall& call, Handle texture, ir::Value level) {
  Context& context = call.context;
  const air::TextureShape shape = call.intrinsic.shape;
  const unsigned axes = axesOf(shape.dimension);
  const auto extent = [&](unsigned axis) -> ir::Value {
    return axis < axes ? ir::Value{sizeOf(context, texture, level)[axis]} : nullptr;
  };
  const auto count = [&](bool exists, Op op) {
    return exists ? emitOn(context, texture, op, ir::kI32, {}) : nullptr;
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
    return sizeOf(context, texture)[axes] /
           (texture.resource->shape.dimension == shape.dimension ? 1 : kCubeFaces);
  case IntrinsicId::MipLevels:
    return count(texture.resource->hasLevels(), Op::TextureLevels);
  default:
    return count(shape.multisampled, Op::TextureSamples);
  }
}

ir::Values lowerQuery(const IntrinsicCall& call, ir::Value level) {
  Context& context = call.context;
  const llvm::Type* type = call.instruction.getType();
  if (!type->isIntegerTy(32) && !type->isIntegerTy(16))
    return call.refuseForm();
  ir::Value word = withTexture(call, {}, ir::kI32, [&](RootId root, ir::Value offset) {
    // Asking a cube that cannot be sampled must not cost it a second binding.
    const air::Argument* declared = context.roots[root].argument;
    const air::TextureShape shape = call.intrinsic.shape;
    const Handle texture = textureOf(
        context, root, offset,
        {.shape = declared && air::textureTypeOf(*declared).sampleable ? shape : texelView(shape),
         .sampled = call.intrinsic.id == IntrinsicId::MipLevels});
    ir::Value value = texture ? answer(call, texture, level) : nullptr;
    if (!value)
      call.refuseForm();
    return value;
  });
  return {context.builder.resize(word, type->getIntegerBitWidth())};
}

} // namespace

ir::Values lowerTextureFunction(const IntrinsicCall& call) {
  Context& context = call.context;
  if (call.intrinsic.id == IntrinsicId::NullTexture)
    return context.zeros(call.instruction.getType());
  if (call.intrinsic.id == IntrinsicId::WriteSlice)
    return lowerSliceWrite(call);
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
  case IntrinsicId::TexelLoad:
  case IntrinsicId::TexelStore:
  case IntrinsicId::TexelUpdate:
  case IntrinsicId::TexelCompareExchange:
    return lowerTexelAtomic(call, *operands);
  case IntrinsicId::ClampedLevel:
  case IntrinsicId::UnclampedLevel:
    return lowerLevelQuery(call, *operands);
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
