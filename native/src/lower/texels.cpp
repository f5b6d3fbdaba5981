#include "lower/texels.h"

#include "ir/image_formats.h"
#include "lower/handles.h"
#include "lower/memory.h"

#include <llvm/ADT/StringSwitch.h>

namespace metal2vulkan::lower {
namespace {

using ir::Combine;

ir::Value texelPosition(Context& context, const TextureOperands& operands) {
  ir::Value coordinate = operands.coordinate;
  if (operands.offset)
    coordinate = context.expr(coordinate) + operands.offset;
  ir::Value layer = operands.layer;
  if (operands.face)
    layer = layer ? context.expr(layer) * kCubeFaces + operands.face : operands.face;
  return withLayer(context.builder, coordinate, layer);
}

Combine combineOf(const IntrinsicCall& call, bool isSigned) {
  const llvm::StringRef name = call.instruction.getCalledOperand()->getName();
  return llvm::StringSwitch<Combine>(name.split("_explicit").first.rsplit('_').second)
      .Case("load", Combine::Load)
      .Case("store", Combine::Store)
      .Case("exchange", Combine::Exchange)
      .Case("add", Combine::Add)
      .Case("sub", Combine::Sub)
      .Case("and", Combine::And)
      .Case("or", Combine::Or)
      .Case("xor", Combine::Xor)
      .Case("min", isSigned ? Combine::SMin : Combine::UMin)
      .Case("max", isSigned ? Combine::SMax : Combine::UMax)
      .Default(Combine::CompareExchange);
}

/// Gives the word that the texel held, or null for a store.
ir::Value emitAtomic(const IntrinsicCall& call, const TextureOperands& operands,
                     ir::Value expected) {
  Context& context = call.context;
  ir::Values list{texelPosition(context, operands)};
  if (operands.texel)
    list.push_back(context.builder.extract(operands.texel, 0));
  if (expected)
    list.push_back(expected);
  const ir::Type result = call.intrinsic.id == air::IntrinsicId::TexelStore ? ir::kVoid : ir::kI32;
  const TextureUse use{TextureUse::Access::Write, ir::kI32};
  return withTexture(call, use, result, [&](RootId root, ir::Value offset) -> ir::Value {
    const Handle texture = textureOf(context, root, offset, {texelView(call.intrinsic.shape)});
    if (!texture)
      return nullptr;
    const bool isSigned = texture.resource->sampleType == ir::SampleType::Sint;
    const ir::ImageFormat* format = ir::findImageFormat(isSigned ? "r32Sint" : "r32Uint");
    if (const ir::ImageFormat* given = std::exchange(texture.resource->format, format);
        given && given != format)
      context.refuse(code::kInvalidOption, "atomics need the format " + llvm::Twine(format->name) +
                                               " for '" + texture.resource->name + "'");
    return emitOn(context, texture, Op::AtomicTexel, result, list,
                  ir::toLiteral(ir::AtomicAccess{combineOf(call, isSigned)}));
  });
}

} // namespace

air::TextureShape texelView(air::TextureShape shape) {
  if (shape.dimension != air::Dimension::Cube)
    return shape;
  return {.dimension = air::Dimension::D2, .arrayed = true, .depth = shape.depth};
}

ir::Value accessTexel(const IntrinsicCall& call, const TextureOperands& operands, ir::Type result) {
  Context& context = call.context;
  ir::Builder& builder = context.builder;
  ir::Value position = texelPosition(context, operands);
  ir::Value texel = operands.texel;
  const TextureUse use =
      texel ? TextureUse{TextureUse::Access::Write, texel->type} : TextureUse{.texel = result};
  return withTexture(call, use, result, [&](RootId root, ir::Value offset) -> ir::Value {
    const Handle texture =
        textureOf(context, root, offset, {texelView(call.intrinsic.shape), operands.level});
    if (!texture)
      return nullptr;
    ir::Values list{position};
    if (texel && texel->type.isFloat())
      list.push_back(builder.convertFloat(texel, ir::kF32));
    else if (texel)
      list.push_back(
          builder.resize(texel, 32, texture.resource->sampleType == ir::SampleType::Sint));
    const ir::TextureAccess access{.level = texture.resource->hasLevels(),
                                   .sample = operands.sample != nullptr};
    if (access.level)
      list.push_back(operands.level ? operands.level : builder.word(0));
    if (access.sample)
      list.push_back(operands.sample);
    return emitOn(context, texture, texel ? Op::WriteTexel : Op::ReadTexel, result, list,
                  ir::toLiteral(access));
  });
}

ir::Values lowerTexelAtomic(const IntrinsicCall& call, const TextureOperands& operands) {
  Context& context = call.context;
  ir::Builder& builder = context.builder;
  if (operands.texel && operands.texel->type.scalar() != ir::kI32)
    return call.refuseForm();
  // The format has one channel, so the others read as they do from any such texture.
  const auto asTexel = [&](ir::Value word) {
    return builder.construct({word, builder.word(0), builder.word(0), builder.word(1)});
  };
  if (!operands.expected) {
    ir::Value old = emitAtomic(call, operands, nullptr);
    return old ? ir::Values{asTexel(old)} : ir::Values{};
  }
  const Pointer place = pointerOf(context, operands.expected);
  ir::Value expected = load(context, place, ir::kI32, 4);
  ir::Value old = emitAtomic(call, operands, expected);
  store(context, place, old, 4);
  return {context.expr(old) == expected};
}

} // namespace metal2vulkan::lower
