// Translates examples/saxpy.ll, builds its pipeline from the reflection, runs it on Vulkan and
// checks the numbers. Vulkan's objects are left for the end of the process to free.

#include <metal2vulkan/library.h>
#include <nlohmann/json.hpp>
#include <vulkan/vulkan.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>

// What a Vulkan structure's initialiser leaves out is meant to be zero.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

namespace {

using nlohmann::json;

void require(bool holds, const std::string& otherwise) {
  if (!holds) {
    std::cerr << "error: " << otherwise << '\n';
    std::exit(EXIT_FAILURE);
  }
}

#define CHECK(call) require((call) >= VK_SUCCESS, #call " failed")

metal2vulkan::Translation translate(const char* path, const char* function) {
  std::ifstream file(path, std::ios::binary);
  require(file.good(), std::string("cannot read ") + path);
  auto library = metal2vulkan::Library::open({std::istreambuf_iterator<char>(file), {}});
  require(bool(library), library ? "" : library.error().message);
  metal2vulkan::Translation translation = library->translate(function);
  require(translation.ok, toJson(translation.diagnostics));
  return translation;
}

struct Gpu {
  VkPhysicalDevice physical{};
  VkDevice device{};
  uint32_t family = 0;
};

Gpu openGpu(const json& needs) {
  require(needs["features"].empty() && needs["extensions"].empty(),
          "this example enables nothing, but the shader needs " + needs.dump());
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo instanceInfo{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                          .pApplicationInfo = &application};
  VkInstance instance{};
  CHECK(vkCreateInstance(&instanceInfo, nullptr, &instance));

  Gpu gpu;
  uint32_t count = 1;
  CHECK(vkEnumeratePhysicalDevices(instance, &count, &gpu.physical));
  require(count == 1, "there is no Vulkan device");
  vkGetPhysicalDeviceQueueFamilyProperties(gpu.physical, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(gpu.physical, &count, families.data());
  while (!(families.at(gpu.family).queueFlags & VK_QUEUE_COMPUTE_BIT))
    ++gpu.family;

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = gpu.family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo deviceInfo{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queue};
  CHECK(vkCreateDevice(gpu.physical, &deviceInfo, nullptr, &gpu.device));
  return gpu;
}

/// A buffer that the host can read and write, like Metal's shared storage.
template <typename T> std::span<T> newBuffer(const Gpu& gpu, size_t count, VkBuffer& buffer) {
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = count * sizeof(T),
                                .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
  CHECK(vkCreateBuffer(gpu.device, &info, nullptr, &buffer));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(gpu.device, buffer, &needs);
  VkPhysicalDeviceMemoryProperties kinds;
  vkGetPhysicalDeviceMemoryProperties(gpu.physical, &kinds);

  // Vulkan guarantees that there is such a kind.
  constexpr VkMemoryPropertyFlags kShared =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  uint32_t kind = 0;
  while (!(needs.memoryTypeBits >> kind & 1) ||
         (kinds.memoryTypes[kind].propertyFlags & kShared) != kShared)
    ++kind;
  const VkMemoryAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                        .allocationSize = needs.size,
                                        .memoryTypeIndex = kind};
  VkDeviceMemory memory{};
  void* contents = nullptr;
  CHECK(vkAllocateMemory(gpu.device, &allocation, nullptr, &memory));
  CHECK(vkBindBufferMemory(gpu.device, buffer, memory, 0));
  CHECK(vkMapMemory(gpu.device, memory, 0, VK_WHOLE_SIZE, 0, &contents));
  return {static_cast<T*>(contents), count};
}

struct Kernel {
  VkDescriptorSetLayout setLayout{};
  VkPipelineLayout layout{};
  VkPipeline pipeline{};
};

Kernel newKernel(VkDevice device, std::span<const uint32_t> words, const json& reflection,
                 std::array<uint32_t, 3> threadgroupSize) {
  require(reflection["pushConstants"].empty(), "this example fills no push constants");
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  for (const json& binding : reflection["bindings"]) {
    require(binding["set"] == 0 && binding["descriptorType"] == "storage_buffer",
            "this example binds only storage buffers, in set 0");
    bindings.push_back({binding["binding"], VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, binding["count"],
                        VK_SHADER_STAGE_COMPUTE_BIT});
  }
  Kernel kernel;
  const VkDescriptorSetLayoutCreateInfo setInfo{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = static_cast<uint32_t>(bindings.size()),
      .pBindings = bindings.data()};
  CHECK(vkCreateDescriptorSetLayout(device, &setInfo, nullptr, &kernel.setLayout));
  const VkPipelineLayoutCreateInfo layoutInfo{.sType =
                                                  VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                              .setLayoutCount = 1,
                                              .pSetLayouts = &kernel.setLayout};
  CHECK(vkCreatePipelineLayout(device, &layoutInfo, nullptr, &kernel.layout));

  const VkShaderModuleCreateInfo moduleInfo{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                            .codeSize = words.size_bytes(),
                                            .pCode = words.data()};
  VkShaderModule module{};
  CHECK(vkCreateShaderModule(device, &moduleInfo, nullptr, &module));

  // Metal takes the threadgroup size at each dispatch; Vulkan takes it here.
  std::array<VkSpecializationMapEntry, 3> axes;
  for (uint32_t axis = 0; axis < 3; ++axis)
    axes[axis] = {reflection["threadgroup"]["sizeIds"][axis], 4 * axis, 4};
  const VkSpecializationInfo specialization{3, axes.data(), sizeof threadgroupSize,
                                            threadgroupSize.data()};
  const std::string entryPoint = reflection["entryPoint"];
  const VkComputePipelineCreateInfo pipelineInfo{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module,
                .pName = entryPoint.c_str(),
                .pSpecializationInfo = &specialization},
      .layout = kernel.layout};
  CHECK(vkCreateComputePipelines(device, {}, 1, &pipelineInfo, nullptr, &kernel.pipeline));
  return kernel;
}

/// Metal's `setBuffer`, for the buffers by their `[[buffer(n)]]`.
VkDescriptorSet bindBuffers(VkDevice device, const Kernel& kernel, const json& bindings,
                            const std::map<uint32_t, VkBuffer>& buffers) {
  const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  static_cast<uint32_t>(bindings.size())};
  const VkDescriptorPoolCreateInfo poolInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                            .maxSets = 1,
                                            .poolSizeCount = 1,
                                            .pPoolSizes = &size};
  VkDescriptorPool pool{};
  CHECK(vkCreateDescriptorPool(device, &poolInfo, nullptr, &pool));
  const VkDescriptorSetAllocateInfo setInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                            .descriptorPool = pool,
                                            .descriptorSetCount = 1,
                                            .pSetLayouts = &kernel.setLayout};
  VkDescriptorSet set{};
  CHECK(vkAllocateDescriptorSets(device, &setInfo, &set));
  for (const json& binding : bindings) {
    const VkDescriptorBufferInfo range{buffers.at(binding["metalIndex"]), 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set,
                                     .dstBinding = binding["binding"],
                                     .descriptorCount = 1,
                                     .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                     .pBufferInfo = &range};
    vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
  }
  return set;
}

/// Metal's `dispatchThreadgroups`, `commit` and `waitUntilCompleted`.
void dispatch(const Gpu& gpu, const Kernel& kernel, VkDescriptorSet set, uint32_t threadgroups) {
  const VkCommandPoolCreateInfo poolInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                         .queueFamilyIndex = gpu.family};
  VkCommandPool pool{};
  CHECK(vkCreateCommandPool(gpu.device, &poolInfo, nullptr, &pool));
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool,
                                         .commandBufferCount = 1};
  VkCommandBuffer commands{};
  CHECK(vkAllocateCommandBuffers(gpu.device, &info, &commands));

  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  CHECK(vkBeginCommandBuffer(commands, &begin));
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.layout, 0, 1, &set, 0,
                          nullptr);
  vkCmdDispatch(commands, threadgroups, 1, 1);
  const VkMemoryBarrier toHost{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                       0, 1, &toHost, 0, nullptr, 0, nullptr);
  CHECK(vkEndCommandBuffer(commands));

  VkQueue queue{};
  vkGetDeviceQueue(gpu.device, gpu.family, 0, &queue);
  const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands};
  CHECK(vkQueueSubmit(queue, 1, &submit, {}));
  CHECK(vkQueueWaitIdle(queue));
}

} // namespace

int main(int argumentCount, char** arguments) {
  require(argumentCount == 2, "usage: saxpy examples/saxpy.ll");
  const metal2vulkan::Translation translation = translate(arguments[1], "saxpy");
  const json reflection = json::parse(translation.reflection);

  constexpr uint32_t kThreads = 64;
  constexpr uint32_t kThreadgroups = 16;
  constexpr uint32_t kLength = kThreads * kThreadgroups;
  constexpr uint32_t kCount = 1000;
  const Gpu gpu = openGpu(reflection["requires"]);
  const Kernel kernel = newKernel(gpu.device, translation.words, reflection, {kThreads, 1, 1});

  std::map<uint32_t, VkBuffer> buffers;
  const std::span x = newBuffer<float>(gpu, kLength, buffers[0]);
  const std::span y = newBuffer<float>(gpu, kLength, buffers[1]);
  newBuffer<float>(gpu, 1, buffers[2])[0] = 2.5F;
  newBuffer<uint32_t>(gpu, 1, buffers[3])[0] = kCount;
  for (uint32_t i = 0; i < kLength; ++i) {
    x[i] = static_cast<float>(i);
    y[i] = 7;
  }

  dispatch(gpu, kernel, bindBuffers(gpu.device, kernel, reflection["bindings"], buffers),
           kThreadgroups);

  for (uint32_t i = 0; i < kLength; ++i)
    require(y[i] == (i < kCount ? 2.5F * x[i] + 7 : 7), "y[" + std::to_string(i) + "] is wrong");
  std::cout << "y = 2.5 x + y is right for all " << kCount << " elements\n";
}
