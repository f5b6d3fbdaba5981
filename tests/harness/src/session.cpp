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

VkShaderModule Session::createShader(const std::vector<uint32_t>& code) {
  return create(vkCreateShaderModule, vkDestroyShaderModule,
                {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                 .codeSize = code.size() * sizeof(uint32_t),
                 .pCode = code.data()});
}

VkDescriptorSetLayout
Session::createSetLayout(const std::vector<VkDescriptorSetLayoutBinding>& bindings) {
  return create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                 .bindingCount = countOf(bindings),
                 .pBindings = bindings.data()});
}

std::vector<VkDescriptorSet>
Session::allocateSets(const std::vector<VkDescriptorSetLayout>& layouts,
                      const std::vector<VkDescriptorPoolSize>& sizes) {
  const VkDescriptorSetAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                               {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                .maxSets = countOf(layouts),
                                .poolSizeCount = countOf(sizes),
                                .pPoolSizes = sizes.data()}),
      .descriptorSetCount = countOf(layouts),
      .pSetLayouts = layouts.data()};
  std::vector<VkDescriptorSet> sets(layouts.size());
  instance_.check(vkAllocateDescriptorSets(device_, &allocation, sets.data()),
                  "allocate descriptor sets");
  return sets;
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
