#pragma once

#include "device_memory.h"

namespace metal2vulkan::harness {

/// The one subpass of a draw, with its attachments.
class RenderPass {
public:
  RenderPass(Session& session, const Draw& draw, const Resources& resources);

  [[nodiscard]] VkRenderPass handle() const { return handle_; }
  /// Unused indices below the highest one count too.
  [[nodiscard]] uint32_t colorCount() const { return colorCount_; }
  [[nodiscard]] VkExtent2D extent() const { return extent_; }
  [[nodiscard]] VkSampleCountFlagBits samples() const { return samples_; }

  void begin(const Memory& memory);

private:
  Session& session_;
  std::vector<Attachment> attachments_;
  uint32_t colorCount_ = 0;
  VkExtent2D extent_{};
  VkSampleCountFlagBits samples_ = VK_SAMPLE_COUNT_1_BIT;
  VkRenderPass handle_ = VK_NULL_HANDLE;
};

} // namespace metal2vulkan::harness
