#include "lower/handles.h"

#include "lower/texture_operands.h"

namespace metal2vulkan::lower {

ir::Value chooseRoot(Context& context, const Pointer& handle, ir::Type result, Choice choice,
                     llvm::function_ref<ir::Value(RootId)> body) {
  RootSet choices = *handle.roots;
  llvm::erase(choices, kNullRoot);
  const auto valueFor = [&](RootId root) {
    ir::Value value = root == kNullRoot ? nullptr : body(root);
    return value || result.isVoid() ? value : context.builder.zero(result);
  };
  if (choice == Choice::Select)
    return selectByRoot(context, handle, choices, valueFor);
  const llvm::ArrayRef<ir::Type> results(&result, result.isVoid() ? 0 : 1);
  const ir::Values values = branchOnRoot(context, handle, choices, results,
                                         [&](RootId root) { return ir::Values{valueFor(root)}; });
  return results.empty() ? nullptr : values.front();
}

ir::Value handleOf(Context& context, ir::Resource& resource) {
  return context.module.create(Op::Handle, ir::kHandle, {}, 0, &resource);
}

Expr sizeOf(Context& context, ir::Value texture, ir::Value level) {
  ir::Builder& builder = context.builder;
  const ir::Resource& resource = texture->resource();
  const air::TextureShape shape = resource.shape;
  const unsigned axes = axesOf(shape.dimension);
  const ir::Type type = ir::kI32.withLanes(axes + (shape.arrayed ? 1 : 0));
  if (!resource.storageImage && !shape.multisampled && shape.dimension != air::Dimension::Buffer)
    return context.expr(
        builder.emit(Op::TextureSize, type, {texture, level ? level : builder.word(0)}));
  ir::Value first = builder.emit(Op::TextureSize, type, {texture});
  if (!level)
    return context.expr(first);
  // A storage image is a view of one level.
  ir::Values lanes = builder.lanesOf(first);
  for (ir::Value& lane : llvm::MutableArrayRef(lanes).take_front(axes))
    lane = max(context.expr(lane) >> min(context.expr(level), 31), 1);
  return context.expr(builder.construct(lanes));
}

ir::Type texelTypeOf(const ir::Resource& texture) {
  return (texture.sampleType == ir::SampleType::Float ? ir::kF32 : ir::kI32).withLanes(4);
}

bool requireTexelKind(Context& context, const ir::Resource& texture, ir::Type type) {
  if (texelTypeOf(texture).isFloat() == type.isFloat())
    return true;
  context.refuse(code::kInvalidAir, "the texture '" + texture.name +
                                        "' is used with another kind of texel than it declares");
  return false;
}

ir::Value withLayer(ir::Builder& builder, ir::Value coordinate, ir::Value layer) {
  if (!layer)
    return coordinate;
  ir::Values lanes = builder.lanesOf(coordinate);
  lanes.push_back(layer);
  return builder.construct(lanes);
}

} // namespace metal2vulkan::lower
