// Anisotropy is left out, as any device may do.

#include "passes/webgpu/sampling.h"

namespace metal2vulkan::passes::webgpu {
namespace {

using ir::Expr;
using ir::Op;
using ir::Value;
using Address = SamplerState::Address;
using Filter = SamplerState::Filter;

class SoftwareSampler {
public:
  SoftwareSampler(ir::Builder& builder, const ir::TextureCall& call, const SamplerState& state)
      : builder_(builder), call_(call), state_(state), texture_(call.texture->resource()),
        axes_(axesOf(texture_.shape.dimension)),
        hasIntegers_(texture_.sampleType != ir::SampleType::Float) {}

  Value gather() {
    const Footprint footprint = footprintAt(builder_.word(0), expr(builder_.boolean(true)));
    ir::Values lanes;
    for (const unsigned corner : {2U, 3U, 1U, 0U})
      lanes.push_back(
          builder_.extract(texelAt(footprint, corner), call_.reference ? 0 : call_.component));
    return builder_.construct(lanes);
  }

  Value sample() {
    const bool magnifiesLinearly = !hasIntegers_ && state_.magnification != Filter::Nearest;
    const bool minifiesLinearly = !hasIntegers_ && state_.minification != Filter::Nearest;
    const Expr level = clamp(levelOf(builder_, call_) + state_.levelBias, state_.minLevel,
                             std::min(state_.maxLevel, 32.0F));
    const Expr isLinear = expr(builder_.select(level <= 0, builder_.boolean(magnifiesLinearly),
                                               builder_.boolean(minifiesLinearly)));
    if (state_.mip == SamplerState::MipFilter::None)
      return filter(builder_.word(0), isLinear);

    const Expr last = expr(builder_.emit(Op::TextureLevels, ir::kI32, {call_.texture})) - 1;
    const auto filterAt = [&](Expr whole) {
      return filter(min(max(whole, 0).cast(Op::FToU, ir::kI32), last), isLinear);
    };
    if (state_.mip == SamplerState::MipFilter::Nearest || hasIntegers_)
      return filterAt((level + 0.5).apply(Op::Ceil) - 1);
    const Expr lower = level.apply(Op::Floor);
    const Expr finer = filterAt(lower);
    const Expr coarser = filterAt(lower + 1);
    return blend(finer, coarser, level - lower);
  }

private:
  /// One axis of the texels around the coordinate.
  struct Span {
    Expr first;
    Expr size;
    /// That of the texel after the first.
    Expr weight;
  };
  struct Footprint {
    Value level;
    llvm::SmallVector<Span, 3> spans;
  };

  Expr expr(Value value) const { return {builder_, value}; }

  Footprint footprintAt(Value level, Expr isLinear) {
    Footprint footprint{level, {}};
    const Expr size = sizeOf(builder_, call_.texture, level);
    for (unsigned axis = 0; axis < axes_; ++axis) {
      const Expr extent = size[axis];
      const Expr scaled = expr(call_.coordinate)[axis];
      const Expr centre = scaled * extent.cast(Op::UToF, ir::kF32);
      const Expr start = select(isLinear, centre - 0.5, centre);
      const Expr whole = start.apply(Op::Floor);
      Expr first = clamp(whole, -0x1p30, 0x1p30).cast(Op::FToS, ir::kI32);
      if (call_.offset)
        first = first + expr(call_.offset)[axis];
      footprint.spans.push_back({first, extent, select(isLinear, start - whole, 0)});
    }
    return footprint;
  }

  static Expr wrap(Expr index, Expr size, Address mode) {
    if (mode == Address::Edge || mode == Address::Border)
      return min(index.apply(Op::SMax, 0), size - 1);
    const Expr period = mode == Address::Repeat ? size : size * 2;
    const Expr within = (index.apply(Op::SRem, period) + period) % period;
    return mode == Address::Repeat ? within : min(within, period - 1 - within);
  }

  Value borderColor() {
    const auto lane = [&](bool isOne) {
      return hasIntegers_ ? builder_.word(isOne ? 1 : 0) : builder_.real(ir::kF32, isOne ? 1 : 0);
    };
    Value color = lane(state_.border == SamplerState::Border::OpaqueWhite);
    return builder_.construct(
        {color, color, color, lane(state_.border != SamplerState::Border::TransparentBlack)});
  }

  Expr passes(Expr depth) {
    using enum SamplerState::Compare;
    const Expr reference = expr(call_.reference);
    switch (state_.compare) {
    case Less:
      return reference < depth;
    case LessEqual:
      return reference <= depth;
    case Greater:
      return reference > depth;
    case GreaterEqual:
      return reference >= depth;
    case Equal:
      return reference == depth;
    case NotEqual:
      return reference != depth;
    default:
      return expr(builder_.boolean(state_.compare == Always));
    }
  }

  /// `corner` has a bit for each axis.
  Expr texelAt(const Footprint& footprint, unsigned corner) {
    ir::Values position;
    Expr isInside = expr(builder_.boolean(true));
    for (const auto [axis, span] : llvm::enumerate(footprint.spans)) {
      const Expr index = span.first + ((corner >> axis) & 1U);
      position.push_back(wrap(index, span.size, state_.address.at(axis)));
      if (state_.address.at(axis) == Address::Border)
        isInside = isInside & (index < span.size);
    }
    if (texture_.shape.arrayed) {
      const Expr layer = expr(call_.coordinate)[axes_].cast(Op::FToU, ir::kI32);
      position.push_back(min(layer, sizeOf(builder_, call_.texture, footprint.level)[axes_] - 1));
    }
    const Expr read =
        expr(builder_.emit(Op::ReadTexel, (hasIntegers_ ? ir::kI32 : ir::kF32).withLanes(4),
                           {call_.texture, builder_.construct(position), footprint.level},
                           toLiteral(ir::TextureAccess{.level = true})));
    const Expr texel = select(isInside, read, borderColor());
    return call_.reference ? select(passes(texel[0]), expr(builder_.real(ir::kF32, 1)), 0) : texel;
  }

  /// A texel without weight does not count, even if it is not finite.
  Expr blend(Expr first, Expr second, Expr weight) {
    if (state_.reduction != SamplerState::Reduction::Average) {
      const Expr both = first.apply(
          state_.reduction == SamplerState::Reduction::Minimum ? Op::FMin : Op::FMax, second);
      return select(weight == 0, first, both);
    }
    const Expr share = expr(builder_.splat(weight, first.type().lanes));
    const Expr kept = first * (1 - share);
    const Expr mixed = kept + second * share;
    return select(weight == 0, first, mixed);
  }

  Expr filter(Value level, Expr isLinear) {
    const Footprint footprint = footprintAt(level, isLinear);
    if (Value{isLinear}->is(0))
      return texelAt(footprint, 0);
    llvm::SmallVector<Expr, 8> texels;
    for (unsigned corner = 0; corner < 1U << axes_; ++corner)
      texels.push_back(texelAt(footprint, corner));
    for (const Span& span : footprint.spans) {
      for (size_t pair = 0; pair < texels.size() / 2; ++pair)
        texels[pair] = blend(texels[2 * pair], texels[2 * pair + 1], span.weight);
      texels.truncate(texels.size() / 2);
    }
    return texels.front();
  }

  ir::Builder& builder_;
  const ir::TextureCall& call_;
  const SamplerState& state_;
  const ir::Resource& texture_;
  unsigned axes_;
  bool hasIntegers_;
};

} // namespace

Value sampleByReading(ir::Builder& builder, const ir::TextureCall& call,
                      const SamplerState& state) {
  SoftwareSampler sampler(builder, call, state);
  return call.op == Op::Gather ? sampler.gather() : sampler.sample();
}

} // namespace metal2vulkan::passes::webgpu
