#pragma once

#include "air/types.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <optional>

namespace metal2vulkan::air {

enum class IntrinsicId : uint8_t {
#define INTRINSIC(id, stem, operands, family) id,
#define ALIAS(id, stem, operands, family)
#include "air/intrinsics.def"
};

enum class Family : uint8_t {
  Float,
  Integer,
  Conversion,
  Memory,
  Atomic,
  Barrier,
  Simd,
  Matrix,
  AsyncCopy,
  Texture,
  Fragment,
  Tile,
  Mesh,
  Other,
  Table,
  Ray,
  Command,
};

/// What the name of an `air.*` or `llvm.*` function says.
struct Intrinsic {
  IntrinsicId id = IntrinsicId::Trap;
  Family family = Family::Other;
  uint8_t leastOperands = 0;
  bool fast = false;
  bool quad = false;
  /// The parts of the name after the stem, such as `s` and `v4i32`.
  llvm::SmallVector<llvm::StringRef, 6> suffixes;
  bool isSigned = false;

  // Textures.
  TextureShape shape;
  bool compares = false;
  bool gradients = false;

  bool has(llvm::StringRef suffix) const;
  /// Whether its result or its timing depends on which other threads run it.
  bool isConvergent() const;
};

std::optional<Intrinsic> decodeIntrinsic(llvm::StringRef name);

/// Takes words such as `2d_ms_array` off the front. Intrinsics and types spell shapes alike.
bool consumeShape(llvm::StringRef& words, TextureShape& shape);

} // namespace metal2vulkan::air
