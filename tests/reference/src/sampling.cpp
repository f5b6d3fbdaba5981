#include "texture.h"

#include <algorithm>
#include <numbers>

namespace metal2vulkan::reference {
namespace {

/// Texture units place a point within a texel, and between levels, with eight bits.
constexpr double kFilterStep = 1.0 / 256;
/// They take the logarithm of the gradients from a few straight lines.
constexpr double kLevelError = 1.0 / 16;

/// A cube face's outward axis, and the axes along which its columns and rows increase.
struct Face {
  Point normal, right, down;
};

constexpr Face kFaces[] = {
    {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}, {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
    {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},   {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}},
    {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},  {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}},
};

double dot(const Point& a, const Point& b) { return (a[0] * b[0]) + (a[1] * b[1]) + (a[2] * b[2]); }

/// The face that a direction points at, and the place on it from 0 to 1.
std::pair<uint64_t, Point> project(const Point& direction) {
  const Face* face = std::ranges::max_element(
      kFaces, {}, [&](const Face& each) { return dot(each.normal, direction); });
  const double scale = 0.5 / dot(face->normal, direction);
  return {
      static_cast<uint64_t>(face - kFaces),
      {(dot(face->right, direction) * scale) + 0.5, (dot(face->down, direction) * scale) + 0.5, 0}};
}

/// How the place on the face moves with the direction.
Point projectGradient(const Point& direction, const Point& gradient) {
  const Face& face = kFaces[project(direction).first];
  const double distance = dot(face.normal, direction);
  const auto along = [&](const Point& axis) {
    return (dot(axis, gradient) - (dot(axis, direction) * dot(face.normal, gradient) / distance)) /
           (2 * distance);
  };
  return {along(face.right), along(face.down), 0};
}

/// The straight line between the points of the cube that lie at each end of the gradient.
Point chordOf(const Point& from, const Point& gradient) {
  const Point to{from[0] + gradient[0], from[1] + gradient[1], from[2] + gradient[2]};
  const auto onCube = [](const Point& direction, size_t axis) {
    return direction.at(axis) / (2 * dot(kFaces[project(direction).first].normal, direction));
  };
  Point chord{};
  for (size_t axis = 0; axis < 3; ++axis)
    chord.at(axis) = onCube(to, axis) - onCube(from, axis);
  return chord;
}

class Sampler {
public:
  Sampler(Machine& machine, Texture& texture, const SampleRequest& request)
      : machine_(machine), texture_(texture), request_(request),
        state_((request.sampler >> 63) != 0 ? request.sampler
                                            : machine.memory.load(request.sampler, Scalar::Int64)) {
  }

  Texel sample() {
    const uint32_t mipFilter = field(13, 2);
    const double least = std::fmax(request_.leastLevel, decodeReal(Scalar::Half, field(24, 16)));
    double level = std::fmin(std::fmax(request_.level + levelOfGradients(), least),
                             decodeReal(Scalar::Half, field(40, 16)));
    const uint32_t filter = field(level > 0 ? 11 : 9, 2);
    if (filter > 1 || field(58, 2) != 0)
      machine_.memory.fail(Fault::Unsupported, "a bicubic or reducing sampler");
    if (mipFilter == 0 || request_.gathered)
      return sampleLevel(0, filter == 1 || request_.gathered);
    level = std::clamp(nudge(level), 0.0, texture_.shape.levels - 1.0);
    if (mipFilter == 1 || level == std::floor(level))
      return sampleLevel(static_cast<uint32_t>(std::round(level)), filter == 1);
    const auto lower = static_cast<uint32_t>(level);
    Texel result = sampleLevel(lower, filter == 1, lower + 1 - level);
    accumulate(result, sampleLevel(lower + 1, filter == 1, level - lower), 1);
    return result;
  }

private:
  [[nodiscard]] uint32_t field(uint32_t offset, uint32_t bits) const {
    return static_cast<uint32_t>((state_ >> offset) & lowBits(bits));
  }
  [[nodiscard]] double nudge(double value) const {
    return value + (machine_.rounding.direction(value) * kFilterStep);
  }

  /// A direction along an edge of the cube may take either face.
  [[nodiscard]] Point withoutTies(Point direction) const {
    if (machine_.rounding.varies())
      direction.at(machine_.rounding.seed() % 3) *= 1 + 0x1p-24;
    return direction;
  }

  [[nodiscard]] bool isCoarse() const {
    return machine_.dispatch.coarseSampler && machine_.rounding.varies();
  }

  /// Vulkan allows any length from the largest component to the sum of all times the root of 2.
  [[nodiscard]] double lengthOf(const Point& gradient) const {
    if (!isCoarse())
      return std::sqrt(dot(gradient, gradient));
    const auto [u, v, w] =
        Point{std::fabs(gradient[0]), std::fabs(gradient[1]), std::fabs(gradient[2])};
    return std::lerp(std::max({u, v, w}), std::numbers::sqrt2 * (u + v + w),
                     machine_.rounding.part(u + v + w));
  }

  /// Each texel of a sample may be rounded another way, so `place` tells them apart.
  [[nodiscard]] double roundWeight(double weight, uint32_t place) const {
    if (!isCoarse())
      return weight;
    const double steps = weight / kFilterStep;
    return kFilterStep *
           (machine_.rounding.direction(weight + place) > 0 ? std::ceil(steps) : std::floor(steps));
  }

  /// The logarithm of the longer gradient, in texels.
  double levelOfGradients() {
    if (!request_.gradients)
      return 0;
    if (field(20, 4) != 0)
      machine_.memory.fail(Fault::Unsupported, "an anisotropic sampler");
    double longest = 0;
    for (size_t along = 0; along < 2; ++along) {
      Point gradient = request_.gradients->at(along);
      const bool isCube = texture_.kind.isCube;
      // NVIDIA's texture units measure chords, which differ much where a gradient is long.
      if (isCube)
        gradient = isCoarse() && machine_.rounding.seed() % 8 >= 4
                       ? chordOf(request_.origins.at(along), gradient)
                       : projectGradient(request_.coordinates, gradient);
      for (uint32_t axis = 0; axis < 3 && field(15, 1) == 0; ++axis)
        gradient.at(axis) *= texture_.shape.size.at(isCube ? 0 : axis);
      longest = std::fmax(longest, lengthOf(gradient));
    }
    return std::log2(longest) + (machine_.rounding.direction(longest) * kLevelError);
  }

  [[nodiscard]] Texel compare(const Texel& texel) const {
    if (!request_.compared)
      return texel;
    const double given = *request_.compared;
    const double stored = texel[0];
    const bool outcomes[] = {false,           (given < stored), given <= stored, (given > stored),
                             given >= stored, given == stored,  given != stored, true};
    return {outcomes[field(16, 4) % 8] ? 1.0 : 0.0};
  }

  static void accumulate(Texel& sum, const Texel& texel, double weight) {
    for (size_t lane = 0; lane < 4; ++lane)
      sum.at(lane) += texel.at(lane) * weight;
  }

  /// Past an edge the neighbouring face continues; past a corner the three that meet are averaged.
  Texel fetchFromCube(const Coordinates& at, uint64_t face, uint32_t level) {
    const int64_t size = texture_.shape.sizeAt(level)[0];
    const Coordinates inside{std::clamp<int64_t>(at[0], 0, size - 1),
                             std::clamp<int64_t>(at[1], 0, size - 1), 0};
    if (at[0] != inside[0] && at[1] != inside[1]) {
      Texel average{};
      for (const Coordinates& each :
           {inside, Coordinates{at[0], inside[1], 0}, Coordinates{inside[0], at[1], 0}})
        accumulate(average, fetchFromCube(each, face, level), 1.0 / 3);
      return average;
    }
    const auto centre = [&](int64_t texel) {
      return (static_cast<double>((2 * texel) + 1) / static_cast<double>(size)) - 1;
    };
    Point direction{};
    for (size_t axis = 0; axis < 3; ++axis)
      direction.at(axis) = kFaces[face].normal.at(axis) +
                           (kFaces[face].right.at(axis) * centre(at[0])) +
                           (kFaces[face].down.at(axis) * centre(at[1]));
    const auto [target, place] = project(direction);
    const auto texel = [&](double along) {
      return static_cast<int64_t>(along * static_cast<double>(size));
    };
    return texture_.read({texel(place[0]), texel(place[1]), 0}, (6 * layer()) + target, level);
  }

  [[nodiscard]] uint64_t layer() const {
    return std::min<uint64_t>(request_.layer,
                              (texture_.shape.layers / (texture_.kind.isCube ? 6 : 1)) - 1);
  }

  Texel fetch(Coordinates at, uint64_t face, uint32_t level) {
    if (texture_.kind.isCube)
      return fetchFromCube(at, face, level);
    for (uint32_t axis = 0; axis < texture_.kind.dimensions; ++axis) {
      const int64_t size = texture_.shape.sizeAt(level).at(axis);
      int64_t& texel = at.at(axis);
      const int64_t cycled = ((texel % (2 * size)) + (2 * size)) % (2 * size);
      const int64_t byMode[] = {texel, std::clamp<int64_t>(texel, 0, size - 1), cycled % size,
                                std::min(cycled, (2 * size) - 1 - cycled)};
      texel = byMode[field(3 * axis, 2)];
      if (texel < 0 || texel >= size) {
        const double white = field(56, 2) == 2 ? 1 : 0;
        return {white, white, white, field(56, 2) == 0 ? 0.0 : 1.0};
      }
    }
    return texture_.read(at, layer(), level);
  }

  Texel sampleLevel(uint32_t level, bool linear, double share = 1) {
    const auto [face, point] = texture_.kind.isCube
                                   ? project(withoutTies(request_.coordinates))
                                   : std::pair<uint64_t, Point>{0, request_.coordinates};
    const uint32_t dimensions = texture_.kind.dimensions;
    Coordinates base{};
    Point fraction{};
    for (uint32_t axis = 0; axis < dimensions; ++axis) {
      const double size = texture_.shape.sizeAt(level).at(axis);
      double along = nudge(point.at(axis) * (field(15, 1) != 0 ? 1 : size)) - (linear ? 0.5 : 0);
      if (!(std::fabs(along) < 0x1p14)) {
        machine_.memory.fail(Fault::Undefined, "a sample far outside its texture");
        return {};
      }
      if (texture_.kind.isCube && !linear)
        along = std::clamp(along, 0.0, size - 1);
      base.at(axis) = static_cast<int64_t>(std::floor(along)) + request_.offset.at(axis);
      fraction.at(axis) = along - std::floor(along);
    }
    Texel result{};
    for (uint32_t corner = 0; corner < (linear ? 1U << dimensions : 1); ++corner) {
      Coordinates at = base;
      double weight = share;
      for (uint32_t axis = 0; linear && axis < dimensions; ++axis) {
        const bool upper = ((corner >> axis) & 1) != 0;
        at.at(axis) += upper ? 1 : 0;
        weight *= upper ? fraction.at(axis) : 1 - fraction.at(axis);
      }
      // A gather goes counter-clockwise from the lower left.
      constexpr size_t gatherLanes[] = {3, 2, 0, 1};
      if (request_.gathered)
        result.at(gatherLanes[corner % 4]) = compare(fetch(at, face, level)).at(*request_.gathered);
      else
        accumulate(result, compare(fetch(at, face, level)), roundWeight(weight, corner));
    }
    return result;
  }

  Machine& machine_;
  Texture& texture_;
  const SampleRequest& request_;
  uint64_t state_;
};

} // namespace

Texel sample(Machine& machine, Texture& texture, const SampleRequest& request) {
  return Sampler(machine, texture, request).sample();
}

} // namespace metal2vulkan::reference
