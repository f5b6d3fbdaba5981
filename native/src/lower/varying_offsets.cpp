// Vulkan 1.2 takes a sample's texel offset only as a constant.

#include "lower/sampling.h"

namespace metal2vulkan::lower {
namespace {

constexpr uint32_t kOffsetsPerAxis = 16;

bool readsFirstLevelOnly(const Sampling& sampling) {
  return sampling.texture.resource->shape.dimension == air::Dimension::D1 ||
         (sampling.state && sampling.state->mip == air::SamplerState::MipFilter::None);
}

/// Has a case for every offset of the first axis that still varies.
ir::Value sampleByCases(Sampling sampling) {
  ir::Builder& builder = sampling.context.builder;
  ir::Values lanes = builder.lanesOf(sampling.operands.offset);
  ir::Value* varying = llvm::find_if(lanes, [](ir::Value lane) { return !lane->isConstant(); });
  if (varying == lanes.end())
    return sampling.emit();
  std::vector<std::vector<uint32_t>> cases;
  for (const uint32_t bits : llvm::seq(kOffsetsPerAxis - 1))
    cases.push_back({bits});
  ir::Variable& result = sampling.context.module.addVariable(sampling.result);
  builder.switchOn(sampling.context.expr(*varying) % kOffsetsPerAxis, cases, [&](size_t bits) {
    *varying = builder.word(llvm::SignExtend32<4>(static_cast<uint32_t>(bits)));
    sampling.operands.offset = builder.construct(lanes);
    builder.set(result, sampleByCases(sampling));
  });
  return builder.get(result);
}

} // namespace

ir::Value sampleWithVaryingOffset(Sampling sampling) {
  Context& context = sampling.context;
  // The offset must not count towards the derivatives.
  sampling.makeExplicit();
  TextureOperands& operands = sampling.operands;
  if (readsFirstLevelOnly(sampling)) {
    const Expr texels =
        context.expr(std::exchange(operands.offset, nullptr)).cast(Op::SToF, ir::kF32);
    operands.coordinate = texels / sampling.extent() + operands.coordinate;
    return sampling.emit();
  }
  if (const auto state = sampling.state; state && state->maxAnisotropy == 1 &&
                                         state->reduction == air::SamplerState::Reduction::Average)
    return filterInShader(sampling, *state);
  // An offset counts texels of whichever levels the sampler picks, which the shader cannot know.
  const ir::Values lanes = context.builder.lanesOf(operands.offset);
  if (llvm::count_if(lanes, [](ir::Value lane) { return !lane->isConstant(); }) < 3)
    return sampleByCases(sampling);
  context.refuse(code::kUnsupportedTexture,
                 "an offset that varies on three axes needs a constexpr sampler without anisotropy",
                 "add the offset to the coordinate");
  return nullptr;
}

} // namespace metal2vulkan::lower
