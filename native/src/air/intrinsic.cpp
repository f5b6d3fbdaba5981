#include "air/intrinsic.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>

#include <algorithm>
#include <array>

namespace metal2vulkan::air {
namespace {

struct Row {
  std::string_view stem;
  IntrinsicId id;
  uint8_t leastOperands;
  Family family;
};

constexpr auto kRows = [] {
  auto rows = std::to_array<Row>({
#define INTRINSIC(id, stem, operands, family) {stem, IntrinsicId::id, operands, Family::family},
#define ALIAS(id, stem, operands, family) INTRINSIC(id, stem, operands, family)
#include "air/intrinsics.def"
  });
  std::ranges::sort(rows, {}, &Row::stem);
  return rows;
}();

/// A texture function may share its stem with another function.
const Row* findRow(std::string_view stem, bool ofTextures = false) {
  for (const Row& row : std::ranges::equal_range(kRows, stem, {}, &Row::stem))
    if ((row.family == Family::Texture) == ofTextures)
      return &row;
  return nullptr;
}

bool readShape(llvm::StringRef words, Intrinsic& intrinsic) {
  if (!consumeShape(words, intrinsic.shape))
    return false;
  intrinsic.gradients = words.consume_front("_grad");
  return words.empty();
}

/// Splits `sample_depth_2d` into the operation and the shape.
const Row* findTextureRow(llvm::StringRef stem, Intrinsic& intrinsic) {
  for (const llvm::StringRef kind : {"_texture_", "_depth_"}) {
    const auto [operation, words] = stem.split(kind);
    const Row* row = findRow(operation, /*ofTextures=*/true);
    if (row && readShape(words, intrinsic)) {
      intrinsic.shape.depth = kind == "_depth_";
      intrinsic.compares = operation.ends_with("_compare");
      return row;
    }
  }
  return nullptr;
}

/// Some stems have dots, as `wg.barrier` and `uadd.with.overflow` do; the longest one wins.
const Row* findPlainRow(llvm::StringRef first, Intrinsic& intrinsic) {
  auto& suffixes = intrinsic.suffixes;
  for (size_t extra = std::min<size_t>(2, suffixes.size()) + 1; extra-- > 0;) {
    llvm::SmallString<64> stem(first);
    for (const llvm::StringRef part : llvm::ArrayRef(suffixes).take_front(extra))
      stem.append({"_", part});
    if (const Row* row = findRow(stem.str())) {
      suffixes.erase(suffixes.begin(), suffixes.begin() + extra);
      return row;
    }
  }
  return nullptr;
}

const Row* findRowOf(llvm::StringRef stem, bool isLlvm, Intrinsic& intrinsic) {
  intrinsic.fast = stem.consume_front("fast_");
  intrinsic.isSigned = intrinsic.has("s") || (isLlvm && stem == "abs");
  if (stem.consume_front("quad_")) {
    intrinsic.quad = true;
    return findPlainRow(("simd_" + stem).str(), intrinsic);
  }
  if (const Row* row = findPlainRow(stem, intrinsic))
    return row;
  if (!isLlvm)
    return findTextureRow(stem, intrinsic);
  // LLVM puts the sign in front: `smax`, `usub.sat`.
  intrinsic.isSigned = stem.consume_front("s");
  return intrinsic.isSigned || stem.consume_front("u") ? findPlainRow(stem, intrinsic) : nullptr;
}

} // namespace

bool consumeShape(llvm::StringRef& words, TextureShape& shape) {
  if (words.consume_front("buffer")) {
    shape.dimension = Dimension::Buffer;
    words.consume_front("_1d");
  } else if (words.consume_front("1d")) {
    shape.dimension = Dimension::D1;
  } else if (words.consume_front("3d")) {
    shape.dimension = Dimension::D3;
  } else if (words.consume_front("cube")) {
    shape.dimension = Dimension::Cube;
  } else if (!words.consume_front("2d")) {
    return false;
  }
  shape.multisampled = words.consume_front("_ms");
  shape.arrayed = words.consume_front("_array");
  return true;
}

bool Intrinsic::has(llvm::StringRef suffix) const { return llvm::is_contained(suffixes, suffix); }

bool Intrinsic::isConvergent() const {
  return family == Family::Barrier || family == Family::Simd || family == Family::Matrix ||
         family == Family::AsyncCopy || family == Family::Fragment || id == IntrinsicId::Sample ||
         id == IntrinsicId::ClampedLevel || id == IntrinsicId::UnclampedLevel;
}

std::optional<Intrinsic> decodeIntrinsic(llvm::StringRef name) {
  Intrinsic intrinsic;
  const Row* row = nullptr;
  if (name.consume_front("___metal_")) {
    // Library calls such as `___metal_frexp_float`.
    intrinsic.fast = name.consume_front("fast_");
    row = findRow(name.split('_').first);
    if (row && row->family != Family::Float)
      return std::nullopt;
  } else if (const bool isLlvm = name.consume_front("llvm.");
             isLlvm || name.consume_front("air.")) {
    const auto [stem, rest] = name.split('.');
    rest.split(intrinsic.suffixes, '.', -1, false);
    row = findRowOf(stem, isLlvm, intrinsic);
  }
  if (!row)
    return std::nullopt;
  intrinsic.id = row->id;
  intrinsic.family = row->family;
  intrinsic.leastOperands = row->leastOperands;
  return intrinsic;
}

} // namespace metal2vulkan::air
