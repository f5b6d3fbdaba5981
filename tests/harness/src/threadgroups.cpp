#include "threadgroups.h"

#include "check.h"

namespace metal2vulkan::harness {
namespace {

void specializeSize(Stage& stage, const Size3& size, const VkPhysicalDeviceLimits& limits) {
  const Reflection::Threadgroup& threadgroup = stage.reflection().threadgroup;
  const uint64_t threads = uint64_t{size[0]} * size[1] * size[2];
  if (threads == 0)
    badJob("the threadgroup is empty");
  if (threadgroup.size && *threadgroup.size != size)
    badJob("the module was translated for another threadgroup size");
  if (threadgroup.maxThreads && threads > *threadgroup.maxThreads)
    badJob("the kernel allows " + std::to_string(*threadgroup.maxThreads) +
           " threads in a threadgroup");
  if (threads > limits.maxComputeWorkGroupInvocations)
    unsupported("the device has no threadgroups of " + std::to_string(threads) + " threads");
  if (threadgroup.sizeIds)
    for (size_t axis = 0; axis < size.size(); ++axis)
      stage.specialize(threadgroup.sizeIds->at(axis), size.at(axis));
}

void specializeMemory(Stage& stage, const std::map<uint32_t, uint32_t>& lengths,
                      const VkPhysicalDeviceLimits& limits) {
  uint64_t total = stage.reflection().threadgroup.memory;
  for (const auto& argument : stage.reflection().threadgroup.arguments) {
    const auto length = lengths.find(argument.metalIndex);
    if (!argument.lengthId || length == lengths.end())
      continue;
    stage.specialize(*argument.lengthId, length->second);
    total += length->second;
  }
  if (total > limits.maxComputeSharedMemorySize)
    unsupported("the device lacks " + std::to_string(total) + " bytes of threadgroup memory");
}

} // namespace

void specializeThreadgroups(Stage& stage, const Threadgroups& threadgroups,
                            const Instance& instance) {
  specializeSize(stage, threadgroups.size, instance.limits());
  specializeMemory(stage, threadgroups.memory, instance.limits());
}

Launch wholeGrid(const Size3& threadgroupSize, const Size3& threadgroups,
                 const std::optional<Size3>& exact, const Reflection& reflection) {
  Launch grid;
  for (size_t axis = 0; axis < grid.threads.size(); ++axis) {
    const uint32_t size = threadgroupSize.at(axis);
    const uint32_t threads = exact ? exact->at(axis) : threadgroups.at(axis) * size;
    if (threads % size != 0 && !hasHiddenValue(reflection, "grid_size"))
      badJob(
          "the grid is not a multiple of the threadgroup, and the module is not for exact grids");
    grid.threads.at(axis) = threads;
    grid.threadgroups.at(axis) = (threads + size - 1) / size;
  }
  return grid;
}

} // namespace metal2vulkan::harness
