#pragma once

#include "harness/gpu.h"
#include "reflection.h"

#include <vulkan/vulkan_core.h>

#include <mutex>

namespace metal2vulkan::harness {

/// The Vulkan instance, the chosen physical device, and a logical device for each set of features.
class Instance {
public:
  Instance() = default;
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  void open();

  /// A device that has what `requirements` lists and nothing more.
  VkDevice device(const Reflection::Requirements& requirements);

  /// Throws what the validation layer has reported since the last check, or else a failed `result`.
  void check(VkResult result = VK_SUCCESS, const char* action = "");
  void forgetErrors();

  [[nodiscard]] VkPhysicalDevice physicalDevice() const { return physicalDevice_; }
  [[nodiscard]] const VkPhysicalDeviceLimits& limits() const { return limits_; }
  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] uint32_t queueFamily() const { return queueFamily_; }

private:
  static VKAPI_ATTR VkBool32 VKAPI_CALL onMessage(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                  VkDebugUtilsMessageTypeFlagsEXT types,
                                                  const VkDebugUtilsMessengerCallbackDataEXT* data,
                                                  void* self);
  void createInstance();
  void choosePhysicalDevice();
  void checkSubgroupSize(uint32_t size) const;
  VkDevice createDevice(const Reflection::Requirements& requirements);
  void destroyDevices();

  VkInstance instance_ = VK_NULL_HANDLE;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
  VkPhysicalDevice physicalDevice_ = VK_NULL_HANDLE;
  VkPhysicalDeviceLimits limits_{};
  VkPhysicalDeviceMeshShaderPropertiesEXT meshLimits_{};
  VkPhysicalDeviceVulkan12Properties properties_{};
  DeviceInfo info_;
  uint32_t queueFamily_ = 0;
  std::set<std::string> extensions_;
  std::map<std::pair<std::set<std::string>, std::set<std::string>>, VkDevice> devices_;
  /// The layer also reports from a thread of its own.
  std::mutex errorsMutex_;
  std::string errors_;
};

} // namespace metal2vulkan::harness
