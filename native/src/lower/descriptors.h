#pragma once

// Makes the IR's resource for a texture or sampler when it is first used.

#include "lower/pointers.h"

namespace metal2vulkan::lower {

/// One descriptor. It is empty after a refusal.
struct Handle {
  ir::Resource* resource = nullptr;
  /// Null unless the resource is an array.
  ir::Value index = nullptr;

  explicit operator bool() const { return resource != nullptr; }
};

/// A texture has one resource for each way that it is viewed.
struct TextureView {
  air::TextureShape shape;
  /// For a writable texture, the level that is accessed; null for the first.
  ir::Value level = nullptr;
  /// Views even a writable texture as a sampled image, which has all the levels.
  bool sampled = false;
};

/// `offset` is that of the pointer that leads to `root`.
Handle textureOf(Context& context, RootId root, ir::Value offset, const TextureView& view);

/// The state of a `constexpr` sampler; empty for any other, and after a refusal.
std::optional<air::SamplerState> samplerStateOf(Context& context, RootId root);

/// Vulkan's samplers either always compare or never do, so a sampler has a resource for each.
Handle boundSampler(Context& context, RootId root, ir::Value offset, bool compares);
Handle constexprSampler(Context& context, air::SamplerState state, bool compares);

/// The input attachment that a `[[color(n)]]` argument reads.
Handle attachmentOf(Context& context, const air::Argument& argument, ir::Type type);

} // namespace metal2vulkan::lower
