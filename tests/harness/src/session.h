#pragma once

#include "instance.h"

#include <functional>

namespace metal2vulkan::harness {

template <typename Container> uint32_t countOf(const Container& container) {
  return static_cast<uint32_t>(container.size());
}

/// The Vulkan objects of one job, and its one command buffer.
class Session {
public:
  Session(Instance& instance, Reflection::Requirements requirements);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  [[nodiscard]] Instance& instance() const { return instance_; }
  [[nodiscard]] VkDevice device() const { return device_; }
  [[nodiscard]] bool hasFeature(const std::string& name) const {
    return requirements_.features.contains(name);
  }

  /// Calls a `vkCreate` function. The object lives as long as the session.
  template <typename Info, typename Handle, typename Destroy>
  Handle create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                Destroy destroy, const Info& info) {
    Handle handle = VK_NULL_HANDLE;
    const VkResult result = make(device_, &info, nullptr, &handle);
    return own(result, handle, destroy);
  }

  /// The same for a `vkCreate...Pipelines` function.
  template <typename Create, typename Info>
  VkPipeline createPipeline(Create make, const Info& info) {
    VkPipeline pipeline = VK_NULL_HANDLE;
    const VkResult result = make(device_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
    return own(result, pipeline, vkDestroyPipeline);
  }

  VkShaderModule createShader(const std::vector<uint32_t>& code);
  VkDescriptorSetLayout createSetLayout(const std::vector<VkDescriptorSetLayoutBinding>& bindings);
  std::vector<VkDescriptorSet> allocateSets(const std::vector<VkDescriptorSetLayout>& layouts,
                                            const std::vector<VkDescriptorPoolSize>& sizes);

  /// Starts recording at the first call.
  VkCommandBuffer commands();
  /// Makes everything recorded so far visible to everything later, the host included.
  void barrier();
  /// Runs the commands and waits for them.
  void submit();

private:
  template <typename Handle, typename Destroy>
  Handle own(VkResult result, Handle handle, Destroy destroy) {
    if (result == VK_SUCCESS)
      cleanups_.emplace_back([this, handle, destroy] { destroy(device_, handle, nullptr); });
    instance_.check(result, "create a Vulkan object");
    return handle;
  }

  Instance& instance_;
  Reflection::Requirements requirements_;
  VkDevice device_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  std::vector<std::function<void()>> cleanups_;
};

} // namespace metal2vulkan::harness
