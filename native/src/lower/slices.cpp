#include "lower/slices.h"

#include "lower/handles.h"
#include "lower/memory.h"
#include "lower/texels.h"
#include "lower/tiles.h"

#include <llvm/ADT/StringSwitch.h>

namespace metal2vulkan::lower {
namespace {

using air::Dimension;

/// After the coordinate come any face and layer, the level, whether the imageblock is implicit, and
/// the texture's access.
enum Operand : uint8_t { kTexture, kMember, kHasSize, kOrigin, kSize, kCoordinate };

/// The member is an untyped pointer, so only the name's last suffix has its type. Void if unknown.
ir::Type memberTypeOf(const air::Intrinsic& intrinsic) {
  const auto isKnown = [](llvm::StringRef word) {
    return word == "i16" || word == "s" || word == "u";
  };
  if (intrinsic.suffixes.empty() ||
      !llvm::all_of(llvm::ArrayRef(intrinsic.suffixes).drop_back(), isKnown))
    return ir::kVoid;
  llvm::StringRef name = intrinsic.suffixes.back();
  unsigned lanes = 1;
  if (name.consume_front("v") && name.consumeInteger(10, lanes))
    return ir::kVoid;
  const ir::Type lane = llvm::StringSwitch<ir::Type>(name)
                            .Case("f16", ir::kF16)
                            .Case("f32", ir::kF32)
                            .Case("i16", ir::intType(16))
                            .Case("i32", ir::kI32)
                            .Default(ir::kVoid);
  return lane.isVoid() || lanes == 0 || lanes > ir::kMaxLanes ? ir::kVoid : lane.withLanes(lanes);
}

bool isWellFormed(const IntrinsicCall& call) {
  const air::TextureShape shape = call.intrinsic.shape;
  const unsigned axes = axesOf(shape.dimension);
  if (axes == 1 || shape.depth || shape.multisampled || (axes == 3 && shape.arrayed))
    return false;
  const size_t level =
      kCoordinate + 1 + (shape.dimension == Dimension::Cube ? 1 : 0) + (shape.arrayed ? 1 : 0);
  const auto hasLanes = [&](size_t operand, unsigned lanes) {
    const llvm::Type* type = call.operand(operand)->getType();
    return type->isIntOrIntVectorTy() && type->getScalarSizeInBits() <= 32 &&
           call.context.keptLanes(type) == lanes;
  };
  return call.size() == level + 3 && call.operand(kTexture)->getType()->isPointerTy() &&
         call.operand(kMember)->getType()->isPointerTy() &&
         call.operand(kHasSize)->getType()->isIntegerTy(1) && hasLanes(kOrigin, 2) &&
         ir::Value{call[kOrigin]}->is(0) && hasLanes(kSize, 2) && hasLanes(kCoordinate, axes) &&
         llvm::all_of(llvm::seq<size_t>(kCoordinate + 1, level + 1),
                      [&](size_t operand) { return hasLanes(operand, 1); });
}

/// Such as `rgba8unorm<half4>`, whose bits are not those of the type in the name.
bool hasPackedPixels(const air::TypeLayout& layout) {
  return llvm::any_of(layout.members, [](const air::TypeLayout& member) {
    return member.members.empty() ? member.typeName.contains('<') : hasPackedPixels(member);
  });
}

/// The member at a pixel of the tile, with the channels that it lacks as 0, 0, 0, 1.
ir::Value readMember(const IntrinsicCall& call, ir::Type type, Expr x, Expr y) {
  Context& context = call.context;
  const auto* source = llvm::dyn_cast<llvm::CallInst>(call.operand(kMember));
  const llvm::Function* callee = source ? source->getCalledFunction() : nullptr;
  if (const air::Intrinsic* intrinsic = callee ? context.intrinsicOf(*callee) : nullptr;
      intrinsic && intrinsic->id == air::IntrinsicId::ImageblockSlice)
    return readAttachment({context, *source, *intrinsic}, type, x, y);

  Pointer member = pointerOf(context, call.operand(kMember));
  const ir::Imageblock* block = requireImageblock(context, true);
  if (!block || block->layout.size == 0 || member.roots->size() != 1 ||
      context.roots[member.roots->front()].kind != Root::Kind::Imageblock) {
    call.refuseForm();
    return context.builder.zero(type.withLanes(ir::kMaxLanes));
  }
  if (hasPackedPixels(block->layout))
    context.refuse(code::kUnsupportedIntrinsic,
                   "a slice of an imageblock with packed pixel types is not supported",
                   "write each pixel to the texture");
  const uint32_t stride = pixelBytes(*block);
  member.offset = (y * tileSide(context, 0) + x) * stride + context.expr(member.offset) % stride;
  ir::Values lanes = context.builder.lanesOf(load(context, member, type, type.laneBytes()));
  while (lanes.size() < ir::kMaxLanes)
    lanes.push_back(context.expr(lanes.front()).with(lanes.size() == 3 ? 1 : 0));
  return context.builder.construct(lanes);
}

/// The width and height of the level that is written.
Expr targetSize(const IntrinsicCall& call, ir::Type texel, ir::Value level) {
  Context& context = call.context;
  const auto sizeFor = [&](RootId root, ir::Value offset) -> ir::Value {
    const Handle texture =
        textureOf(context, root, offset, {texelView(call.intrinsic.shape), level});
    return texture ? context.builder.firstLanes(sizeOf(context, texture), 2) : nullptr;
  };
  return context.expr(
      withTexture(call, {TextureUse::Access::Write, texel}, ir::kI32.withLanes(2), sizeFor));
}

} // namespace

ir::Values lowerSliceWrite(const IntrinsicCall& call) {
  Context& context = call.context;
  ir::Builder& builder = context.builder;
  const ir::Type type = memberTypeOf(call.intrinsic);
  if (type.isVoid() || !isWellFormed(call))
    return call.refuseForm();
  size_t next = kCoordinate;
  const auto take = [&]() -> ir::Value { return call[next++].resized(32); };
  const Expr corner = context.expr(take());
  TextureOperands operands;
  operands.face = call.intrinsic.shape.dimension == Dimension::Cube ? take() : nullptr;
  operands.layer = call.intrinsic.shape.arrayed ? take() : nullptr;
  if (ir::Value level = take(); !level->is(0))
    operands.level = level;

  // The slices of the last tiles reach beyond the texture.
  const Expr limit = targetSize(call, type, operands.level);
  const auto extent = [&](unsigned axis) {
    const Expr whole = tileSide(context, axis);
    const Expr asked = select(call[kHasSize], call[kSize].resized(32)[axis], whole);
    return min(min(asked, whole), limit[axis] - min(corner[axis], limit[axis]));
  };
  const Expr width = extent(0);
  builder.forRange(builder.word(0), width * extent(1), builder.word(1), [&](ir::Value index) {
    const Expr x = context.expr(index) % width;
    const Expr y = context.expr(index) / width;
    ir::Values place = builder.lanesOf(corner);
    place[0] = x + place[0];
    place[1] = y + place[1];
    operands.coordinate = builder.construct(place);
    operands.texel = readMember(call, type, x, y);
    accessTexel(call, operands, ir::kVoid);
  });
  return {};
}

} // namespace metal2vulkan::lower
