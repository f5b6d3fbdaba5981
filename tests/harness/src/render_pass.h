#pragma once

#include "device_memory.h"

namespace metal2vulkan::harness {

/// The one subpass of a draw, with its attachments.
class RenderPass {
public:
  /// `fetched` lists the colour indices that the fragment function reads.
  RenderPass(Session& session, const Draw& draw, const Resources& resources,
             const std::set<uint32_t>& fetched);

  [[nodiscard]] VkRenderPass handle() const { return handle_; }
  /// Whether a fragment that reads an attachment sees the earlier ones of its own draw.
  [[nodiscard]] bool ordersFetches() const {
    return session_.hasFeature("rasterizationOrderColorAttachmentAccess");
  }
  [[nodiscard]] VkExtent2D extent() const { return extent_; }
  [[nodiscard]] uint32_t layers() const { return layers_; }
  [[nodiscard]] VkSampleCountFlagBits samples() const { return samples_; }

  void begin(const Memory& memory);

private:
  Session& session_;
  std::vector<Attachment> attachments_;
  uint32_t layers_ = 1;
  VkExtent2D extent_{};
  VkSampleCountFlagBits samples_ = VK_SAMPLE_COUNT_1_BIT;
  VkRenderPass handle_ = VK_NULL_HANDLE;
};

} // namespace metal2vulkan::harness
