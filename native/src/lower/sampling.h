#pragma once

#include "lower/handles.h"
#include "lower/texture_operands.h"

namespace metal2vulkan::lower {

/// Lowers a sample, a gather or a question for the level. `result` is the type that Vulkan gives.
ir::Value lowerSampling(const IntrinsicCall& call, TextureOperands operands, ir::Type result);

/// One of those, from one texture with one sampler. The coordinate is normalized.
struct Sampling {
  Context& context;
  Handle texture;
  /// Empty for a `constexpr` sampler, whose resource is made from `state` as it then stands.
  Handle bound;
  std::optional<air::SamplerState> state;
  TextureOperands operands;
  ir::Type result;

  ir::Value emit(Op op = Op::Sample, unsigned component = 0) const;
  /// The texels of a level on each axis of the coordinate, as floats.
  Expr extent(ir::Value level = nullptr) const;
  /// Replaces an implicit level with gradients, so that the sample may stand under a branch.
  void makeExplicit();
};

// What Vulkan's samplers cannot do.
ir::Value sampleWithVaryingOffset(Sampling sampling);
ir::Value filterInShader(const Sampling& sampling, const air::SamplerState& state);

} // namespace metal2vulkan::lower
