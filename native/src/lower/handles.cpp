#include "lower/handles.h"

#include "air/texture_type.h"
#include "lower/texture_operands.h"

namespace metal2vulkan::lower {
namespace {

/// Pointers that were kept together share their roots, so those that cannot be meant are left out.
ir::Value choose(Context& context, const llvm::Value* operand, Choice choice, ir::Type result,
                 llvm::function_ref<bool(const Root&)> fits, RootBody body) {
  const Pointer handle = pointerOf(context, operand);
  RootSet choices = *handle.roots;
  llvm::erase_if(choices,
                 [&](RootId root) { return root > kAddressRoot && !fits(context.roots[root]); });
  if (choices.size() < handle.roots->size() && (choices.empty() || choices.back() == kNullRoot))
    context.refuse(code::kInvalidAir,
                   "a texture or sampler is used in a way that its type forbids");
  const auto valueFor = [&](RootId root) {
    // Without a branch, even a table that the handle does not lead to is indexed.
    ir::Value offset = handle.offset;
    if (const Root& it = context.roots[root]; it.member && choice == Choice::Select)
      offset =
          select(context.expr(handle.tag) == root, context.expr(offset), it.argument->place.offset);
    ir::Value value = root == kNullRoot ? nullptr : body(root, offset);
    return value || result.isVoid() ? value : context.builder.zero(result);
  };
  if (choice == Choice::Select)
    return selectByRoot(context, handle, choices, valueFor);
  const llvm::ArrayRef<ir::Type> results(&result, result.isVoid() ? 0 : 1);
  const ir::Values values = branchOnRoot(context, handle, choices, results,
                                         [&](RootId root) { return ir::Values{valueFor(root)}; });
  return results.empty() ? nullptr : values.front();
}

bool allows(const air::TextureType& type, TextureUse use) {
  if (!use.texel.isVoid() && use.texel.isInt() != type.integers)
    return false;
  return use.access == TextureUse::Access::Any ||
         type.writable == (use.access == TextureUse::Access::Write);
}

} // namespace

ir::Value withTexture(const IntrinsicCall& call, TextureUse use, ir::Type result, RootBody body) {
  const auto usable = [&](const Root& root) {
    return root.isHandle() && root.argument->role == "texture" &&
           allows(air::textureTypeOf(*root.argument), use);
  };
  const auto hasShape = [&](const Root& root) {
    return usable(root) && air::shapeOfType(root.argument->typeName) == call.intrinsic.shape;
  };
  // A type's name only narrows the choice: the call says what shape the texture has.
  Context& context = call.context;
  if (llvm::any_of(context.roots.of(call.operand(0)),
                   [&](RootId root) { return hasShape(context.roots[root]); }))
    return choose(context, call.operand(0), use.choice, result, hasShape, body);
  return choose(context, call.operand(0), use.choice, result, usable, body);
}

ir::Value withSampler(Context& context, const llvm::Value* sampler, Choice choice, ir::Type result,
                      RootBody body) {
  const auto isSampler = [](const Root& root) {
    return root.kind == Root::Kind::Global || root.kind == Root::Kind::Literal ||
           (root.isHandle() && root.argument->role == "sampler");
  };
  return choose(context, sampler, choice, result, isSampler, body);
}

ir::Value emitOn(Context& context, llvm::ArrayRef<Handle> handles, Op op, ir::Type type,
                 llvm::ArrayRef<ir::Value> operands, uint64_t literal) {
  llvm::SmallVector<ir::Value, 10> all;
  for (const Handle& handle : handles)
    all.push_back(context.module.create(Op::Handle, ir::kHandle, {}, 0, handle.resource));
  llvm::append_range(all, operands);
  for (const Handle& handle : handles)
    if (handle.index)
      all.push_back(handle.index);
  return context.builder.emit(op, type, all, literal);
}

Expr sizeOf(Context& context, Handle texture, ir::Value level) {
  ir::Builder& builder = context.builder;
  const air::TextureShape shape = texture.resource->shape;
  const unsigned axes = axesOf(shape.dimension);
  const ir::Type type = ir::kI32.withLanes(axes + (shape.arrayed ? 1 : 0));
  // Always of the first level, as Vulkan gives anything for one that the texture lacks.
  const ir::Values zero(texture.resource->hasLevels() ? 1 : 0, builder.word(0));
  ir::Value first = emitOn(context, texture, Op::TextureSize, type, zero);
  if (!level)
    return context.expr(first);
  ir::Values lanes = builder.lanesOf(first);
  for (ir::Value& lane : llvm::MutableArrayRef(lanes).take_front(axes))
    lane = max(context.expr(lane) >> min(context.expr(level), 31), 1);
  return context.expr(builder.construct(lanes));
}

ir::Value withLayer(ir::Builder& builder, ir::Value coordinate, ir::Value layer) {
  if (!layer)
    return coordinate;
  ir::Values lanes = builder.lanesOf(coordinate);
  lanes.push_back(layer);
  return builder.construct(lanes);
}

} // namespace metal2vulkan::lower
