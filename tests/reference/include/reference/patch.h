#pragma once

#include <array>
#include <cstdint>

namespace metal2vulkan::reference {

/// What a post-tessellation function is run on. Every factor of a quad is 4 and of a triangle 2,
/// for which the tessellator has no choice of points. Vertex x of a draw is point `x % points()` of
/// patch `x / points()`.
struct Patch {
  /// Each coordinate of a point is a multiple of one over this.
  static constexpr uint32_t kParts = 12;

  bool isQuad = false;
  uint32_t controlPoints = 1;

  [[nodiscard]] uint32_t factor() const { return isQuad ? 4 : 2; }
  [[nodiscard]] uint32_t points() const { return isQuad ? 25 : 7; }

  /// u and v, in parts.
  [[nodiscard]] std::array<uint32_t, 2> place(uint32_t vertex) const {
    constexpr std::array<std::array<uint32_t, 2>, 7> kTriangle{
        {{12, 0}, {0, 12}, {0, 0}, {6, 6}, {0, 6}, {6, 0}, {4, 4}}};
    const uint32_t point = vertex % points();
    return isQuad ? std::array{3 * (point % 5), 3 * (point / 5)} : kTriangle.at(point);
  }
};

} // namespace metal2vulkan::reference
