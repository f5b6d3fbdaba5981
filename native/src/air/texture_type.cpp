#include "air/texture_type.h"

#include "air/intrinsic.h"

namespace metal2vulkan::air {

llvm::StringRef elementTypeName(llvm::StringRef typeName) {
  while (typeName.consume_front("array<") || typeName.consume_front("array_ref<") ||
         typeName.consume_front("const ") || typeName.consume_front("metal::"))
    continue;
  return typeName;
}

std::optional<TextureShape> shapeOfType(llvm::StringRef typeName) {
  llvm::StringRef name = elementTypeName(typeName).split('<').first;
  TextureShape shape{.depth = name.consume_front("depth")};
  if (!shape.depth && !name.consume_front("texture"))
    return std::nullopt;
  name.consume_front("_");
  return consumeShape(name, shape) && name.empty() ? std::optional(shape) : std::nullopt;
}

TextureType textureTypeOf(const Argument& texture) {
  const llvm::StringRef parameters = elementTypeName(texture.typeName).split('<').second.ltrim();
  const bool isSigned = isSignedType(parameters);
  const bool writable =
      texture.has("write") || texture.has("read_write") || parameters.contains("write");
  return {.shape = shapeOfType(texture.typeName),
          .integers = isSigned || parameters.starts_with("u"),
          .isSigned = isSigned,
          .hasLongTexels = parameters.starts_with("long") || parameters.starts_with("ulong"),
          .writable = writable,
          .sampleable = !writable && !texture.has("read") && !parameters.contains("read")};
}

} // namespace metal2vulkan::air
