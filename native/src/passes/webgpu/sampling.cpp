#include "passes/webgpu/sampling.h"

#include "ir/rewrite.h"
#include "passes/webgpu/passes.h"

namespace metal2vulkan::passes::webgpu {
namespace {

using ir::Expr;
using ir::Op;
using ir::Value;

bool isCube(const ir::Resource& texture) { return texture.shape.dimension == air::Dimension::Cube; }

/// What keeps a WebGPU sampler from doing this, or null.
const char* obstacleTo(const ir::TextureCall& call, const SamplerState* state,
                       const WebGpuOptions& options) {
  const ir::Resource& texture = call.texture->resource();
  const bool isSample = call.op == Op::Sample;
  if (isSample && texture.sampleType != ir::SampleType::Float)
    return "sampling of integers";
  if (call.reference &&
      (call.bias || call.gradientX || call.minLevel || (call.level && !call.level->is(0))))
    return "depth comparison at a chosen level";
  if (!state)
    return nullptr;
  if (!isCube(texture) &&
      llvm::is_contained(llvm::ArrayRef(state->address).take_front(axesOf(texture.shape.dimension)),
                         SamplerState::Address::Border))
    return "border colour";
  if (!call.reference && filters(*state) && !isFilterable(texture, options))
    return "filtering of depth or of this format";
  if (isSample && (state->reduction != SamplerState::Reduction::Average || state->levelBias != 0))
    return "sampler with a reduction or a bias";
  return nullptr;
}

Value sampleFace(ir::Builder& builder, const ir::TextureCall& call, SamplerState state,
                 ir::Resource*& faces) {
  if (!faces) {
    faces = &addCopy(builder.module(), call.texture->resource());
    faces->shape = {.dimension = air::Dimension::D2, .arrayed = true};
  }
  state.address.fill(SamplerState::Address::Edge);
  return sampleByReading(
      builder,
      onCubeFace(builder, call, builder.module().create(Op::Handle, ir::kHandle, {}, 0, faces)),
      state);
}

} // namespace

const SamplerState* stateOf(const ir::Resource& sampler, const WebGpuOptions& options) {
  if (sampler.samplerState)
    return &*sampler.samplerState;
  const auto given =
      sampler.metalIndex ? options.samplers.find(*sampler.metalIndex) : options.samplers.end();
  return given == options.samplers.end() ? nullptr : &given->second;
}

bool filters(const SamplerState& state) {
  return state.magnification != SamplerState::Filter::Nearest ||
         state.minification != SamplerState::Filter::Nearest ||
         state.mip == SamplerState::MipFilter::Linear;
}

bool isFilterable(const ir::Resource& texture, const WebGpuOptions& options) {
  return !texture.shape.depth && texture.sampleType == ir::SampleType::Float &&
         !(texture.metalIndex && options.unfilterableTextures.contains(*texture.metalIndex));
}

Expr sizeOf(ir::Builder& builder, Value texture, Value level) {
  const ir::Resource& resource = texture->resource();
  ir::Values operands{texture};
  if (level)
    operands.push_back(level);
  return {builder, builder.emit(Op::TextureSize,
                                ir::kI32.withLanes(axesOf(resource.shape.dimension) +
                                                   (resource.shape.arrayed ? 1 : 0)),
                                operands)};
}

Expr levelOf(ir::Builder& builder, const ir::TextureCall& sample) {
  if (sample.level)
    return {builder, sample.level};
  const unsigned axes = axesOf(sample.texture->resource().shape.dimension);
  const Expr size =
      Expr(builder, builder.firstLanes(sizeOf(builder, sample.texture, builder.word(0)), axes))
          .cast(Op::UToF, ir::kF32);
  const auto squaredStep = [&](Value gradient, Op derivative) {
    const Expr step =
        size * (gradient ? gradient
                         : builder.unary(derivative, builder.firstLanes(sample.coordinate, axes)));
    return axes == 1 ? step * step : size.with(builder.emit(Op::Dot, ir::kF32, {step, step}));
  };
  const Expr across = squaredStep(sample.gradientX, Op::DerivativeX);
  const Expr down = squaredStep(sample.gradientY, Op::DerivativeY);
  Expr level = max(max(across, down), 0x1p-100).apply(Op::Log2) * 0.5;
  if (sample.bias)
    level = level + sample.bias;
  return sample.minLevel ? max(level, sample.minLevel) : level;
}

Failure emulateSamplers(ir::Module& module, const Options& options) {
  if (!module.mayHave(Op::Sample) && !module.mayHave(Op::Gather))
    return std::nullopt;
  Failure failure;
  llvm::DenseMap<const ir::Resource*, ir::Resource*> faceViews;
  ir::Rewriter rewriter(module);
  rewriter.run([&](ir::Instruction& access) -> Value {
    if (access.op != Op::Sample && access.op != Op::Gather)
      return &access;
    const ir::TextureCall call(access);
    const ir::Resource& texture = call.texture->resource();
    const ir::Resource& sampler = call.sampler->resource();
    const SamplerState* state = stateOf(sampler, options.webgpu);
    const char* obstacle = obstacleTo(call, state, options.webgpu);
    const bool staysOnFace = access.op == Op::Sample && texture.sampleType != ir::SampleType::Float;
    if (isCube(texture) && !staysOnFace && (obstacle || call.minLevel))
      failure = lacks(llvm::Twine(obstacle ? obstacle : "min_lod_clamp") + " for the cube '" +
                      texture.name + "'");
    else if (obstacle && !state)
      failure = makeError(code::kSamplerRequired,
                          "WebGPU has no " + llvm::Twine(obstacle) + ", so the state of '" +
                              sampler.name + "' must be known",
                          "give it in the option webgpu.samplers");
    else if (obstacle && isCube(texture))
      return sampleFace(rewriter.builder(), call, *state, faceViews[&texture]);
    else if (obstacle)
      return sampleByReading(rewriter.builder(), call, *state);
    return &access;
  });
  return failure;
}

} // namespace metal2vulkan::passes::webgpu
