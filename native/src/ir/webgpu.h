#pragma once

// What only WebGPU must know of a module's interface.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace metal2vulkan::ir {

struct Resource;

struct WebGpuResource {
  /// The buffer that has taken over this one's accesses, and whose binding it shares.
  const Resource* sharedWith = nullptr;
  /// Where a uniform buffer stands in the buffer of hidden values.
  std::optional<uint32_t> packedOffset;
  /// Whether every access of this memory is atomic.
  bool atomic = false;
  /// Whether a sampler may filter, or a texture must be one that can be filtered.
  bool filters = false;
  /// WebGPU's name for a storage texture's format, and the feature that its use needs.
  std::string_view format;
  std::string_view formatFeature;

  bool hasOwnBinding() const { return !sharedWith && !packedOffset; }
};

/// The uniform buffer that holds the hidden values, and after them the packed buffers.
struct HiddenBuffer {
  uint32_t set = 0;
  uint32_t binding = 0;
  uint32_t size = 0;
};

/// What `@interpolate` takes: each `Sampling` with perspective, each without, and flat.
inline constexpr std::array<std::string_view, 7> kInterpolations{
    "perspective", "perspective, centroid", "perspective, sample",
    "linear",      "linear, centroid",      "linear, sample",
    "flat"};

template <typename Port> std::string_view interpolationOf(const Port& port) {
  if (port.flat)
    return kInterpolations.back();
  return kInterpolations.at((port.perspective ? 0 : 3) + static_cast<size_t>(port.sampling));
}

} // namespace metal2vulkan::ir
