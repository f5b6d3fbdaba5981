#pragma once

#include "metal2vulkan/sampler_state.h"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace metal2vulkan {

/// The device, and the state of the host that WGSL must know of.
struct WebGpuOptions {
  /// Without them the output uses any feature that it needs, but never `shader-f16`.
  std::optional<std::set<std::string, std::less<>>> features;
  /// Those that are listed are checked.
  std::map<std::string, uint64_t, std::less<>> limits;

  /// Sets of `[[buffer(n)]]` that hold one buffer. Each set takes one binding.
  std::vector<std::set<uint32_t>> sharedBuffers;
  /// The uniform buffers that go into the buffer of hidden values. By default all do if they are
  /// too many for the device, and otherwise none.
  std::optional<std::set<uint32_t>> packedBuffers;
  /// The `[[texture(n)]]` whose format the device cannot filter.
  std::set<uint32_t> unfilterableTextures;
  /// The states of `[[sampler(n)]]`, which let the shader do what WebGPU's samplers cannot.
  std::map<uint32_t, SamplerState> samplers;
  /// For a vertex function, how the fragment function interpolates each varying, by key.
  std::map<std::string, std::string> interpolation;
};

} // namespace metal2vulkan
