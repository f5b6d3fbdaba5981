#pragma once

// What the passes on textures share.

#include "ir/expr.h"
#include "ir/texture_call.h"
#include "metal2vulkan/options.h"

namespace metal2vulkan::passes::webgpu {

inline ir::Resource& addCopy(ir::Module& module, const ir::Resource& original) {
  ir::Resource& copy = module.addResource(original.kind, "");
  const uint32_t id = copy.id;
  copy = original;
  copy.id = id;
  return copy;
}

/// Null for a bound sampler whose state the host has not given.
const SamplerState* stateOf(const ir::Resource& sampler, const WebGpuOptions& options);
bool filters(const SamplerState& state);
bool isFilterable(const ir::Resource& texture, const WebGpuOptions& options);

ir::Expr sizeOf(ir::Builder& builder, ir::Value texture, ir::Value level);

/// The level that a sample asks for, before the sampler's own clamps. Not for cubes.
ir::Expr levelOf(ir::Builder& builder, const ir::TextureCall& sample);

/// The same sample, on a view of the cube's faces as layers. It must not filter across them.
ir::TextureCall onCubeFace(ir::Builder& builder, ir::TextureCall sample, ir::Value faces);

/// Does a sample or a gather by reading texels. Not for cubes.
ir::Value sampleByReading(ir::Builder& builder, const ir::TextureCall& call,
                          const SamplerState& state);

} // namespace metal2vulkan::passes::webgpu
