#include "lower/sampling.h"

#include "ir/gradients.h"

namespace metal2vulkan::lower {
namespace {

using air::IntrinsicId;
using air::SamplerState;
using Filter = SamplerState::Filter;

/// Some drivers clamp a layer or a level only after it has overflowed a signed integer.
constexpr uint32_t kBeyondAnyTexture = 0xFFFF;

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
  if (operands.level && !operands.level->isConstant())
    operands.level = min(context.expr(operands.level), kBeyondAnyTexture);
}

Expr usesPixelCoordinates(const Sampling& sampling) {
  Context& context = sampling.context;
  const auto known = [&](bool answer) { return context.expr(context.builder.boolean(answer)); };
  if (sampling.texture.resource->shape.dimension == air::Dimension::Cube)
    return known(false);
  if (sampling.state)
    return known(sampling.state->pixelCoordinates);
  const auto& [sampler, index] = sampling.bound;
  Expr answer = known(false);
  if (const std::optional<uint32_t> first = sampler->metalIndex)
    for (const uint32_t slot : context.options.pixelCoordinateSamplers)
      if (slot - *first < sampler->count)
        answer = index ? answer | (context.expr(index) == slot - *first) : known(true);
  return answer;
}

/// Dividing by the size, which the device then undoes, could move a coordinate that lies on the
/// boundary between two choices of texels to the wrong side.
Expr clearOfBoundaries(const Sampling& sampling, Expr pixel) {
  const auto always = [&state = sampling.state](Filter filter) {
    return state && state->mip == SamplerState::MipFilter::None && state->minification == filter &&
           state->magnification == filter;
  };
  if (sampling.operands.component)
    return (pixel - 0.5).apply(Op::Floor) + 1;
  if (always(Filter::Nearest))
    return pixel.apply(Op::Floor) + 0.5;
  if (always(Filter::Linear) || always(Filter::Bicubic))
    return pixel;
  constexpr double kDivisionError = 0x1p-21;
  return select(pixel == pixel.apply(Op::Floor), pixel + abs(pixel) * kDivisionError, pixel);
}

void normalizeCoordinate(Sampling& sampling) {
  const Expr inPixels = usesPixelCoordinates(sampling);
  if (ir::Value{inPixels}->is(0))
    return;
  const Expr extent = sampling.extent();
  TextureOperands& operands = sampling.operands;
  const Expr pixel = clearOfBoundaries(sampling, inPixels.with(operands.coordinate));
  operands.coordinate = select(inPixels, pixel / extent, operands.coordinate);
  for (ir::Value* gradient : {&operands.gradientX, &operands.gradientY})
    if (*gradient)
      *gradient = select(inPixels, inPixels.with(*gradient) / extent, *gradient);
}

/// Vulkan wants the channel as a constant.
ir::Value gather(const Sampling& sampling) {
  ir::Value wanted = sampling.operands.component;
  if (const auto component = wanted->splatBits())
    return sampling.emit(Op::Gather, *component % ir::kMaxLanes);
  ir::Values channels;
  for (unsigned component = 0; component < ir::kMaxLanes; ++component)
    channels.push_back(sampling.emit(Op::Gather, component));
  return sampling.context.builder.pick(channels, wanted);
}

ir::Value lower(Sampling sampling, IntrinsicId id) {
  normalizeCoordinate(sampling);
  if (id == IntrinsicId::Gather)
    return gather(sampling);
  if (id != IntrinsicId::Sample)
    return sampling.emit(Op::SampledLevel);
  if (const std::optional<SamplerState> state = sampling.state;
      state && (state->magnification == Filter::Bicubic || state->minification == Filter::Bicubic))
    return filterInShader(sampling, *state);
  if (sampling.operands.offset && !sampling.operands.offset->isConstant())
    return sampleWithVaryingOffset(sampling);
  return sampling.emit();
}

/// Where a bicubic sampler gets this far, its filter does not matter.
SamplerState withoutBicubic(SamplerState state) {
  for (Filter* filter : {&state.magnification, &state.minification})
    if (*filter == Filter::Bicubic)
      *filter = Filter::Linear;
  return state;
}

} // namespace

ir::Value Sampling::emit(Op op, unsigned component) const {
  ir::Builder& builder = context.builder;
  const Handle sampler =
      state ? constexprSampler(context, withoutBicubic(*state), operands.reference != nullptr)
            : bound;
  ir::Value layer =
      operands.layer
          ? builder.cast(Op::UToF, ir::kF32, min(context.expr(operands.layer), kBeyondAnyTexture))
          : nullptr;
  llvm::SmallVector<ir::Value, 8> list{withLayer(builder, operands.coordinate, layer)};
  const auto add = [&](ir::Value operand) {
    if (operand)
      list.push_back(operand);
    return operand != nullptr;
  };
  const ir::TextureAccess access{.reference = add(operands.reference),
                                 .bias = add(operands.bias),
                                 .level = add(operands.level),
                                 .gradients = add(operands.gradientX) && add(operands.gradientY),
                                 .offset = add(operands.offset),
                                 .minLevel = add(operands.minLevel),
                                 .component = static_cast<uint8_t>(component)};
  return emitOn(context, {texture, sampler}, op, result, list, ir::toLiteral(access));
}

Expr Sampling::extent(ir::Value level) const {
  ir::Value size = sizeOf(context, texture, level);
  return context.expr(context.builder.firstLanes(size, operands.coordinate->type.lanes))
      .cast(Op::UToF, ir::kF32);
}

void Sampling::makeExplicit() {
  if (!hasImplicitLevel(operands))
    return;
  const ir::Gradients gradients =
      ir::gradientsOf(context.builder, operands.coordinate)
          .biased(context.builder, std::exchange(operands.bias, nullptr));
  operands.gradientX = gradients.x;
  operands.gradientY = gradients.y;
}

ir::Value lowerSampling(const IntrinsicCall& call, TextureOperands operands, ir::Type result) {
  Context& context = call.context;
  const IntrinsicId id = call.intrinsic.id;
  settleLevel(context, operands);
  const bool givesTexels = id == IntrinsicId::Sample || id == IntrinsicId::Gather;
  const TextureUse use{TextureUse::Access::Sample, givesTexels ? result : ir::kVoid,
                       hasImplicitLevel(operands) ? Choice::Select : Choice::Branch};
  return withTexture(call, use, result, [&](RootId textureRoot, ir::Value textureOffset) {
    const Handle texture = textureOf(context, textureRoot, textureOffset, {call.intrinsic.shape});
    return withSampler(
        context, operands.sampler, use.choice, result, [&](RootId root, ir::Value offset) {
          Sampling sampling{context, texture, {}, samplerStateOf(context, root), operands, result};
          if (!sampling.state)
            sampling.bound = boundSampler(context, root, offset, call.intrinsic.compares);
          return context.failure() ? nullptr : lower(sampling, id);
        });
  });
}

} // namespace metal2vulkan::lower
