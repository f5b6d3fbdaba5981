#include "lower/sampling.h"

#include "lower/handles.h"
#include "lower/resources.h"

namespace metal2vulkan::lower {
namespace {

using air::SamplerState;

/// One sample or gather, from one texture with one sampler.
class Sampling {
public:
  Sampling(Context& context, ir::Value texture, ir::Value sampler, const TextureOperands& operands,
           ir::Type result)
      : context_(context), builder_(context.builder), texture_(texture), sampler_(sampler),
        state_(sampler->resource().samplerState), operands_(operands), result_(result) {}

  ir::Value lower() {
    if (usesPixelCoordinates())
      normalizeCoordinate();
    if (operands_.component)
      return gather();
    if (operands_.offset && !operands_.offset->isConstant()) {
      context_.refuse(code::kUnsupportedTexture,
                      "a sample with a run-time offset is not supported yet",
                      "add the offset to the coordinate");
      return nullptr;
    }
    return emit(Op::Sample, 0);
  }

private:
  bool usesPixelCoordinates() const {
    if (texture_->resource().shape.dimension == air::Dimension::Cube)
      return false;
    if (state_)
      return state_->pixelCoordinates;
    const std::optional<uint32_t> slot = sampler_->resource().metalIndex;
    return slot && context_.options.pixelCoordinateSamplers.contains(*slot);
  }

  bool alwaysFilters(SamplerState::Filter filter) const {
    return state_ && state_->mip == SamplerState::MipFilter::None &&
           state_->minification == filter && state_->magnification == filter;
  }

  /// Dividing by the size, which the device then undoes, could move a coordinate that lies on the
  /// boundary between two choices of texels to the wrong side.
  Expr clearOfBoundaries(Expr pixel) const {
    if (operands_.component)
      return (pixel - 0.5).apply(Op::Floor) + 1;
    if (alwaysFilters(SamplerState::Filter::Nearest))
      return pixel.apply(Op::Floor) + 0.5;
    if (alwaysFilters(SamplerState::Filter::Linear))
      return pixel;
    constexpr double kDivisionError = 0x1p-21;
    return select(pixel == pixel.apply(Op::Floor), pixel + abs(pixel) * kDivisionError, pixel);
  }

  void normalizeCoordinate() {
    const Expr pixel = context_.expr(operands_.coordinate);
    ir::Value axes = builder_.firstLanes(sizeOf(context_, texture_), pixel.type().lanes);
    const Expr size = context_.expr(axes).cast(Op::UToF, ir::kF32);
    operands_.coordinate = clearOfBoundaries(pixel) / size;
    for (ir::Value* gradient : {&operands_.gradientX, &operands_.gradientY})
      if (*gradient)
        *gradient = context_.expr(*gradient) / size;
  }

  /// Vulkan wants the channel as a constant.
  ir::Value gather() {
    if (const auto component = operands_.component->splatBits())
      return emit(Op::Gather, *component % ir::kMaxLanes);
    ir::Values channels;
    for (unsigned component = 0; component < ir::kMaxLanes; ++component)
      channels.push_back(emit(Op::Gather, component));
    return builder_.pick(channels, operands_.component);
  }

  ir::Value emit(Op op, unsigned component) {
    ir::Value layer =
        operands_.layer ? builder_.cast(Op::UToF, ir::kF32, operands_.layer) : nullptr;
    llvm::SmallVector<ir::Value, 8> list{texture_, sampler_,
                                         withLayer(builder_, operands_.coordinate, layer)};
    const auto add = [&](ir::Value operand) {
      if (operand)
        list.push_back(operand);
      return operand != nullptr;
    };
    const ir::TextureAccess access{.reference = add(operands_.reference),
                                   .bias = add(operands_.bias),
                                   .level = add(operands_.level),
                                   .gradients =
                                       add(operands_.gradientX) && add(operands_.gradientY),
                                   .offset = add(operands_.offset),
                                   .minLevel = add(operands_.minLevel),
                                   .component = static_cast<uint8_t>(component)};
    return builder_.emit(op, result_, list, ir::toLiteral(access));
  }

  Context& context_;
  ir::Builder& builder_;
  ir::Value texture_;
  ir::Value sampler_;
  const std::optional<SamplerState>& state_;
  TextureOperands operands_;
  ir::Type result_;
};

bool hasImplicitLevel(const TextureOperands& operands) {
  return !operands.component && !operands.level && !operands.gradientX;
}

/// Leaves the operands in a combination that Vulkan has in this stage.
void settleLevel(Context& context, TextureOperands& operands) {
  if (hasImplicitLevel(operands) && context.entry.stage != Stage::Fragment) {
    ir::Value bias = std::exchange(operands.bias, nullptr);
    operands.level = bias ? bias : context.builder.zero(ir::kF32);
  }
  if (operands.level && operands.minLevel)
    operands.level = max(context.expr(operands.level), std::exchange(operands.minLevel, nullptr));
}

} // namespace

ir::Value lowerSampling(const IntrinsicCall& call, TextureOperands operands, ir::Type result) {
  Context& context = call.context;
  settleLevel(context, operands);
  const Choice choice = hasImplicitLevel(operands) ? Choice::Select : Choice::Branch;
  const Pointer textures = pointerOf(context, call.operand(0));
  const Pointer samplers = pointerOf(context, operands.sampler);
  return chooseRoot(context, textures, result, choice, [&](RootId textureRoot) -> ir::Value {
    ir::Resource* texture = textureOf(context, textureRoot, call.intrinsic.shape);
    if (!texture || !requireTexelKind(context, *texture, result))
      return nullptr;
    if (texture->storageImage) {
      context.refuse(code::kInvalidAir, "the writable texture '" + texture->name + "' is sampled");
      return nullptr;
    }
    return chooseRoot(context, samplers, result, choice, [&](RootId samplerRoot) -> ir::Value {
      ir::Resource* sampler = samplerOf(context, samplerRoot);
      if (!sampler)
        return nullptr;
      return Sampling(context, handleOf(context, *texture), handleOf(context, *sampler), operands,
                      result)
          .lower();
    });
  });
}

} // namespace metal2vulkan::lower
