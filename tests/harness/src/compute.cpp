#include "check.h"
#include "multisample_copy.h"
#include "pipeline_layout.h"
#include "pipelines.h"
#include "timing.h"

#include <algorithm>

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

Stage kernelStage(const Instance& instance, const Dispatch& dispatch) {
  Stage stage(dispatch.kernel, VK_SHADER_STAGE_COMPUTE_BIT);
  specializeSize(stage, dispatch.threadgroupSize, instance.limits());
  specializeMemory(stage, dispatch.threadgroupMemory, instance.limits());
  return stage;
}

Reflection::Requirements requirementsOf(const Stage& stage, const Resources& resources) {
  Reflection::Requirements requirements;
  stage.addRequirements(requirements);
  addMultisampleFeatures(resources, requirements.features);
  return requirements;
}

Launch wholeGrid(const Dispatch& dispatch, const Reflection& reflection) {
  Launch grid{.stageInOrigin = dispatch.stageInOrigin};
  for (size_t axis = 0; axis < grid.threads.size(); ++axis) {
    const uint32_t size = dispatch.threadgroupSize.at(axis);
    const uint32_t threads =
        dispatch.threads ? dispatch.threads->at(axis) : dispatch.threadgroups.at(axis) * size;
    if (threads % size != 0 && !hasHiddenValue(reflection, "grid_size"))
      badJob(
          "the grid is not a multiple of the threadgroup, and the module is not for exact grids");
    grid.threads.at(axis) = threads;
    grid.threadgroups.at(axis) = (threads + size - 1) / size;
  }
  return grid;
}

class ComputeJob {
public:
  ComputeJob(Instance& instance, const Dispatch& dispatch, const Resources& resources)
      : dispatch_(dispatch), stage_(kernelStage(instance, dispatch)),
        session_(instance, requirementsOf(stage_, resources)), layout_(session_, {&stage_, 1}) {}

  VkPipeline createPipeline() {
    VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                     .stage = stage_.describe(session_),
                                     .layout = layout_.handle()};
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO};
    if (const auto size = stage_.reflection().requirements.subgroupSize) {
      subgroups.requiredSubgroupSize = *size;
      info.stage.pNext = &subgroups;
      info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    }
    return session_.createPipeline(vkCreateComputePipelines, info);
  }

  void run(Resources& resources) {
    const Launch grid = wholeGrid(dispatch_, stage_.reflection());
    VkPipeline pipeline = createPipeline();
    Memory memory(session_, resources);
    vkCmdBindPipeline(session_.commands(), VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    layout_.bindArguments(memory, VK_PIPELINE_BIND_POINT_COMPUTE);
    Timing timing(session_, resources.milliseconds);
    timing.record([&] { recordDispatches(memory, grid); });
    memory.finish();
    timing.read();
  }

private:
  void recordDispatches(const Memory& memory, Launch grid) {
    const Size3 total = grid.threadgroups;
    Size3 step{};
    for (size_t axis = 0; axis < step.size(); ++axis) {
      step.at(axis) = std::clamp(dispatch_.maxThreadgroupsAtOnce, 1U,
                                 session_.instance().limits().maxComputeWorkGroupCount[axis]);
      if (total.at(axis) > step.at(axis) && !hasHiddenValue(stage_.reflection(), "dispatch_base"))
        badJob("the grid needs several dispatches, and the module takes no dispatch base");
    }
    auto& [x, y, z] = grid.firstThreadgroup;
    for (z = 0; z < total[2]; z += step[2])
      for (y = 0; y < total[1]; y += step[1])
        for (x = 0; x < total[0]; x += step[0]) {
          layout_.pushHiddenValues(memory, grid);
          vkCmdDispatch(session_.commands(), std::min(step[0], total[0] - x),
                        std::min(step[1], total[1] - y), std::min(step[2], total[2] - z));
        }
  }

  const Dispatch& dispatch_;
  Stage stage_;
  Session session_;
  PipelineLayout layout_;
};

} // namespace

void compileDispatch(Instance& instance, const Dispatch& dispatch) {
  ComputeJob(instance, dispatch, {}).createPipeline();
}

void runDispatch(Instance& instance, const Dispatch& dispatch, Resources& resources) {
  ComputeJob(instance, dispatch, resources).run(resources);
}

} // namespace metal2vulkan::harness
