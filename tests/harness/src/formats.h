#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <string>

namespace metal2vulkan::harness {

struct PixelFormat {
  enum class Kind : uint8_t { Float, Sint, Uint, Depth, Stencil };

  VkFormat format;
  uint32_t bytes;
  Kind kind;

  [[nodiscard]] VkImageAspectFlags aspect() const {
    if (kind == Kind::Stencil)
      return VK_IMAGE_ASPECT_STENCIL_BIT;
    return kind == Kind::Depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
  }
};

/// By the name of a case of `MTLPixelFormat`.
PixelFormat pixelFormat(const std::string& name);

/// By the name of a case of `MTLVertexFormat`.
VkFormat vertexFormat(const std::string& name);

} // namespace metal2vulkan::harness
