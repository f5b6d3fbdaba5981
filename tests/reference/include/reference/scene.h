#pragma once

#include "reference/kernel.h"

namespace metal2vulkan::reference {

/// What a fragment function is drawn on. The picture is cut into square tiles, and a triangle
/// covers the upper left half of each. So some quads are whole, some have helper threads, and some
/// pixels stay as they were. Some triangles face away, and some are in perspective.
class Scene {
public:
  static constexpr uint32_t kTile = 4;

  /// In pixels from the upper left, with the depth and the clip-space w.
  struct Corner {
    double x, y, z, w;
  };

  /// Its sides are multiples of the tile.
  explicit Scene(const Size3& picture) : columns_(picture[0] / kTile), rows_(picture[1] / kTile) {}

  [[nodiscard]] uint32_t triangles() const { return columns_ * rows_; }
  [[nodiscard]] uint32_t triangleAt(uint32_t x, uint32_t y) const {
    return (y / kTile * columns_) + (x / kTile);
  }
  /// A centre on the long side is outside, as that is not a top or a left edge.
  static bool covers(uint32_t x, uint32_t y) { return (x % kTile) + (y % kTile) + 1 < kTile; }
  static bool isClockwise(uint32_t triangle) { return triangle % 3 != 1; }

  /// Triangle t has the vertices from 3t.
  [[nodiscard]] Corner corner(uint32_t vertex) const {
    const uint32_t triangle = vertex / 3;
    const uint32_t right = isClockwise(triangle) ? 1 : 2;
    const uint32_t column = (triangle % columns_) + (vertex % 3 == right ? 1 : 0);
    const uint32_t row = (triangle / columns_) + (vertex % 3 == 3 - right ? 1 : 0);
    return {static_cast<double>(kTile * column), static_cast<double>(kTile * row),
            static_cast<double>(1 + (mix(vertex, 0) % 15)) / 16,
            triangle % 2 == 1 && vertex % 3 == triangle % 5 % 3 ? 2.0 : 1.0};
  }

private:
  uint32_t columns_;
  uint32_t rows_;
};

} // namespace metal2vulkan::reference
