#pragma once

#include "hidden_values.h"

#include <span>

namespace metal2vulkan::harness {

/// The descriptor sets and push constants of a pipeline's stages.
class PipelineLayout {
public:
  PipelineLayout(Session& session, std::span<const Stage> stages);

  [[nodiscard]] VkPipelineLayout handle() const { return handle_; }

  /// Writes and binds every descriptor. An unbound slot gets a stand-in of zeros.
  void bindArguments(Memory& memory, VkPipelineBindPoint bindPoint,
                     const std::map<uint32_t, Attachment>& colors = {});

  void pushHiddenValues(const Memory& memory, const Launch& launch);

private:
  Session& session_;
  std::span<const Stage> stages_;
  std::vector<VkDescriptorSetLayout> setLayouts_;
  std::vector<VkDescriptorPoolSize> poolSizes_;
  VkPipelineLayout handle_ = VK_NULL_HANDLE;
};

} // namespace metal2vulkan::harness
