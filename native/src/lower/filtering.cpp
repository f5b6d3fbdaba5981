// Chooses and blends the levels in the shader, as a `constexpr` sampler would. A bicubic filter has
// Catmull-Rom weights, over four nearest samples on each axis.

#include "lower/sampling.h"

namespace metal2vulkan::lower {
namespace {

using air::SamplerState;
using Filter = SamplerState::Filter;

class Filtering {
public:
  Filtering(const Sampling& sampling, const SamplerState& state)
      : context_(sampling.context), builder_(context_.builder), whole_(sampling), state_(state) {}

  ir::Value lower() {
    const bool isUniform = state_.magnification == state_.minification;
    if (isUniform && state_.mip == SamplerState::MipFilter::None)
      return atLevel(real(0), state_.magnification);
    const Expr level = levelOfDetail();
    if (isUniform)
      return minified(level);
    ir::Variable& result = context_.module.addVariable(whole_.result);
    builder_.ifElse(
        level <= 0, [&] { builder_.set(result, atLevel(real(0), state_.magnification)); },
        [&] { builder_.set(result, minified(level)); });
    return builder_.get(result);
  }

private:
  Expr real(double value) const { return context_.expr(builder_.real(ir::kF32, value)); }
  Expr spread(Expr scalar) const {
    return scalar.with(builder_.splat(scalar, whole_.result.lanes));
  }

  Expr levelOfDetail() const {
    Sampling sampling = whole_;
    sampling.makeExplicit();
    const TextureOperands& operands = sampling.operands;
    const auto squaredLength = [&](ir::Value gradient) {
      Expr sum = real(0);
      for (ir::Value texels : builder_.lanesOf(sampling.extent() * gradient))
        sum = sum + context_.expr(texels) * texels;
      return sum;
    };
    // The least normal float keeps the logarithm within its domain.
    Expr level = operands.level ? context_.expr(operands.level)
                                : max(max(squaredLength(operands.gradientX), 0x1p-126),
                                      squaredLength(operands.gradientY))
                                          .apply(Op::Log2) *
                                      0.5;
    level = level + state_.levelBias;
    if (operands.minLevel)
      level = max(level, operands.minLevel);
    return clamp(level, state_.minLevel, state_.maxLevel);
  }

  ir::Value minified(Expr wanted) {
    const Filter filter = state_.minification;
    if (state_.mip == SamplerState::MipFilter::None)
      return atLevel(real(0), filter);
    const Expr levels =
        context_.expr(emitOn(context_, whole_.texture, Op::TextureLevels, ir::kI32, {}));
    const Expr last = (levels - 1).cast(Op::UToF, ir::kF32);
    const Expr level = clamp(wanted, 0, last);
    if (state_.mip == SamplerState::MipFilter::Nearest)
      return atLevel((level - 0.5).apply(Op::Ceil), filter);
    const Expr below = level.apply(Op::Floor);
    const Expr fine = atLevel(below, filter);
    return fine + (atLevel(min(below + 1, last), filter) - fine) * spread(level - below);
  }

  /// Samples exactly one level, through a sampler that keeps only the addressing and the
  /// comparison.
  Expr atLevel(Expr level, Filter filter) {
    const Filter native = filter == Filter::Bicubic ? Filter::Nearest : filter;
    Sampling tap = whole_;
    tap.state = SamplerState{.address = state_.address,
                             .magnification = native,
                             .minification = native,
                             .mip = SamplerState::MipFilter::Nearest,
                             .compare = state_.compare,
                             .maxLevel = kEveryLevel,
                             .border = state_.border};
    const TextureOperands& given = whole_.operands;
    tap.operands = {.coordinate = given.coordinate,
                    .layer = given.layer,
                    .reference = given.reference,
                    .level = level};

    const Expr extent = tap.extent(level.cast(Op::FToU, ir::kI32));
    Expr position = extent * given.coordinate;
    if (given.offset)
      position = position + context_.expr(given.offset).cast(Op::SToF, ir::kF32);
    if (filter != Filter::Bicubic) {
      tap.operands.coordinate = position / extent;
      return context_.expr(tap.emit());
    }
    ir::Values coordinate(extent.type().lanes);
    return filterAxis(tap, position - 0.5, extent, coordinate, 0);
  }

  /// `position` is whole at the centres of texels. `coordinate` is filled in for the earlier axes.
  Expr filterAxis(Sampling& tap, Expr position, Expr extent, ir::Values& coordinate,
                  unsigned axis) {
    if (axis == coordinate.size()) {
      tap.operands.coordinate = builder_.construct(coordinate);
      return context_.expr(tap.emit());
    }
    const Expr before = position[axis].apply(Op::Floor);
    const Expr t = position[axis] - before;
    const Expr rest = 1 - t;
    const std::array weights{-0.5 * t * rest * rest, 1 + t * t * (1.5 * t - 2.5),
                             1 + rest * rest * (1.5 * rest - 2.5), -0.5 * rest * t * t};
    Expr sum = spread(real(0));
    for (const auto [step, weight] : llvm::enumerate(weights)) {
      coordinate[axis] = (before + (static_cast<double>(step) - 0.5)) / extent[axis];
      sum = sum + filterAxis(tap, position, extent, coordinate, axis + 1) * spread(weight);
    }
    return sum;
  }

  static constexpr float kEveryLevel = 65504;

  Context& context_;
  ir::Builder& builder_;
  const Sampling& whole_;
  const SamplerState& state_;
};

} // namespace

ir::Value filterInShader(const Sampling& sampling, const SamplerState& state) {
  const bool blends = state.magnification != Filter::Nearest ||
                      state.minification != Filter::Nearest ||
                      state.mip == SamplerState::MipFilter::Linear;
  if (sampling.texture.resource->shape.dimension == air::Dimension::Cube)
    sampling.context.refuse(code::kUnsupportedTexture,
                            "bicubic filtering of a cube is not supported", "use another filter");
  else if (blends && !sampling.result.isFloat())
    sampling.context.refuse(code::kUnsupportedTexture, "integer texels cannot be filtered",
                            "use a nearest sampler");
  else
    return Filtering(sampling, state).lower();
  return nullptr;
}

} // namespace metal2vulkan::lower
