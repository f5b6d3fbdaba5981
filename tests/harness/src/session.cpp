#include "session.h"

namespace metal2vulkan::harness {

Session::Session(Instance& instance, Reflection::Requirements requirements)
    : instance_(instance), requirements_(std::move(requirements)),
      device_(instance.device(requirements_)) {}

Session::~Session() {
  for (; !cleanups_.empty(); cleanups_.pop_back())
    cleanups_.back()();
  // What a job that failed halfway leaves behind must not be blamed on the next one.
  instance_.forgetErrors();
}

VkCommandBuffer Session::commands() {
  if (commands_ != VK_NULL_HANDLE)
    return commands_;
  const VkCommandBufferAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = create(vkCreateCommandPool, vkDestroyCommandPool,
                            {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                             .queueFamilyIndex = instance_.queueFamily()}),
      .commandBufferCount = 1};
  instance_.check(vkAllocateCommandBuffers(device_, &allocation, &commands_), "allocate commands");
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  instance_.check(vkBeginCommandBuffer(commands_, &begin), "begin commands");
  return commands_;
}

void Session::barrier() {
  const VkMemoryBarrier everything{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                   .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                   .dstAccessMask =
                                       VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       &everything, 0, nullptr, 0, nullptr);
}

void Session::submit() {
  instance_.check(vkEndCommandBuffer(commands()), "record commands");
  VkQueue queue = VK_NULL_HANDLE;
  vkGetDeviceQueue(device_, instance_.queueFamily(), 0, &queue);
  const VkSubmitInfo submission{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &commands_};
  const VkResult submitted = vkQueueSubmit(queue, 1, &submission, VK_NULL_HANDLE);
  const VkResult finished = vkQueueWaitIdle(queue);
  instance_.check(submitted, "submit commands");
  instance_.check(finished, "run commands");
}

} // namespace metal2vulkan::harness
