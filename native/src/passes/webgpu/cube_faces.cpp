#include "passes/webgpu/sampling.h"

namespace metal2vulkan::passes::webgpu {
namespace {

using ir::Expr;
using ir::Op;
using ir::Value;

constexpr double kFaces = 6;

/// The face that a direction points at.
class Face {
public:
  explicit Face(Expr direction)
      : isZ_(abs(direction[2]) >= maxOf(direction, 0, 1)),
        isY_(abs(direction[1]) >= abs(direction[0])), isNegative_(major(direction) < 0),
        direction_(direction) {}

  Expr index() const {
    const Expr first = select(isZ_, 4, select(isY_, direction_[0].with(2), 0));
    return select(isNegative_, first + 1, first);
  }

  /// From 0 to 1.
  Expr place() const { return across(direction_) / depth(direction_) * 0.5 + 0.5; }

  /// How `place` changes with the direction.
  Expr change(Expr step) const {
    const Expr shift = across(direction_) * depth(step) / depth(direction_);
    return (across(step) - shift) / depth(direction_) * 0.5;
  }

private:
  static Expr maxOf(Expr vector, unsigned one, unsigned other) {
    return max(abs(vector[one]), abs(vector[other]));
  }
  Expr major(Expr vector) const {
    return select(isZ_, vector[2], select(isY_, vector[1], vector[0]));
  }
  Expr outward(Expr lane) const { return select(isNegative_, -lane, lane); }
  Expr depth(Expr vector) const {
    return vector.with(vector.builder().splat(outward(major(vector)), 2));
  }

  Expr across(Expr vector) const {
    const Expr s = select(isZ_, outward(vector[0]), select(isY_, vector[0], -outward(vector[2])));
    const Expr t = select((!isZ_) & isY_, outward(vector[2]), -vector[1]);
    return vector.with(vector.builder().construct({s, t}));
  }

  Expr isZ_;
  Expr isY_;
  Expr isNegative_;
  Expr direction_;
};

} // namespace

ir::TextureCall onCubeFace(ir::Builder& builder, ir::TextureCall sample, Value faces) {
  const Expr coordinate(builder, sample.coordinate);
  const Expr direction = coordinate.with(builder.firstLanes(coordinate, 3));
  const Face face(direction);
  if (!sample.level) {
    for (const auto& [gradient, derivative] :
         {std::pair{&sample.gradientX, Op::DerivativeX}, {&sample.gradientY, Op::DerivativeY}})
      *gradient = face.change(*gradient ? direction.with(*gradient) : direction.apply(derivative));
  }
  Expr layer = face.index();
  if (sample.texture->resource().shape.arrayed) {
    const Expr cubes = sizeOf(builder, faces, builder.word(0))[2] / static_cast<uint32_t>(kFaces);
    layer = min(coordinate[3], (cubes - 1).cast(Op::UToF, ir::kF32)) * kFaces + layer;
  }
  ir::Values lanes = builder.lanesOf(face.place());
  lanes.push_back(layer);
  sample.coordinate = builder.construct(lanes);
  sample.texture = faces;
  return sample;
}

} // namespace metal2vulkan::passes::webgpu
