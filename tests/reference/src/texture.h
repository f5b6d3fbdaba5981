#pragma once

#include "machine.h"

namespace metal2vulkan::reference {

/// What an intrinsic's name says about its texture.
struct TextureKind {
  /// Of one face or layer.
  uint32_t dimensions = 2;
  bool isArray = false;
  bool isCube = false;
  bool isDepth = false;
  bool isBuffer = false;
  bool isMultisampled = false;
  bool gathers = false;
  bool compares = false;
  bool hasGradients = false;
  /// `Float` or `Int32`.
  Scalar storage = Scalar::Float;
  bool isSigned = false;
};

using Texel = std::array<double, 4>;
using Point = std::array<double, 3>;
using Coordinates = std::array<int64_t, 3>;

class Texture {
public:
  /// Faults if nothing is bound; the texture then has one texel.
  Texture(Machine& machine, const TextureKind& kind, uint64_t handle);

  Texel read(const Coordinates& at, uint64_t layer, uint64_t level);
  void write(const Coordinates& at, uint64_t layer, uint64_t level, const Value& texel);

  const TextureKind& kind;
  const TextureShape& shape;

private:
  uint64_t address(const Coordinates& at, uint64_t layer, uint64_t level);

  Machine& machine_;
  uint64_t handle_;
};

struct SampleRequest {
  /// A pointer to the state, or the state itself.
  uint64_t sampler = 0;
  Point coordinates{};
  Coordinates offset{};
  uint64_t layer = 0;
  /// With gradients, a bias.
  double level = 0;
  double leastLevel = -INFINITY;
  /// Of the coordinates, along x and y.
  std::optional<std::array<Point, 2>> gradients;
  /// The coordinates at which each gradient starts: in a quad, maybe another pixel's.
  std::array<Point, 2> origins{};
  /// The depth to compare each texel with.
  std::optional<double> compared;
  /// The lane to gather from the four texels around the point.
  std::optional<uint32_t> gathered;
};

Texel sample(Machine& machine, Texture& texture, const SampleRequest& request);

} // namespace metal2vulkan::reference
