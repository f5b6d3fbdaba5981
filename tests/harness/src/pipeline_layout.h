#pragma once

#include "device_memory.h"
#include "stage.h"

#include <span>

namespace metal2vulkan::harness {

/// The descriptor sets and push constants of a pipeline's stages.
class PipelineLayout {
public:
  PipelineLayout(Session& session, std::span<const Stage> stages);

  [[nodiscard]] VkPipelineLayout handle() const { return handle_; }

  /// Writes and binds every descriptor. An unbound slot gets a stand-in of zeros.
  void bindArguments(Memory& memory, VkPipelineBindPoint bindPoint);

  /// Pushes the hidden values that follow from each stage's arguments.
  void pushHiddenValues();

private:
  std::vector<VkDescriptorSet> allocateSets();

  Session& session_;
  std::span<const Stage> stages_;
  std::vector<VkDescriptorSetLayout> setLayouts_;
  std::vector<VkDescriptorPoolSize> poolSizes_;
  VkPipelineLayout handle_ = VK_NULL_HANDLE;
};

} // namespace metal2vulkan::harness
