#pragma once

#include "air/metadata.h"

namespace metal2vulkan::air {

/// What a texture's declaration says. Most of it is only in the type's name.
struct TextureType {
  /// Empty when the name is not one of MSL's.
  std::optional<TextureShape> shape;
  bool integers = false;
  bool isSigned = false;
  bool hasLongTexels = false;
  bool writable = false;
  bool sampleable = false;
};

TextureType textureTypeOf(const Argument& texture);

/// The name without `array<` or `array_ref<` in front.
llvm::StringRef elementTypeName(llvm::StringRef typeName);

/// Empty unless it is the name of a texture type.
std::optional<TextureShape> shapeOfType(llvm::StringRef typeName);

} // namespace metal2vulkan::air
