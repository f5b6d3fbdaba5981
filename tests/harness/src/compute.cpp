#include "check.h"
#include "pipeline_layout.h"
#include "pipelines.h"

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

Reflection::Requirements requirementsOf(const Stage& stage) {
  Reflection::Requirements requirements;
  stage.addRequirements(requirements);
  return requirements;
}

Size3 threadgroupCount(const Dispatch& dispatch) {
  if (!dispatch.threads)
    return dispatch.threadgroups;
  Size3 count{};
  for (size_t axis = 0; axis < count.size(); ++axis) {
    if (dispatch.threads->at(axis) % dispatch.threadgroupSize.at(axis) != 0)
      badJob(
          "the grid is not a multiple of the threadgroup, and the module is not for exact grids");
    count.at(axis) = dispatch.threads->at(axis) / dispatch.threadgroupSize.at(axis);
  }
  return count;
}

class ComputeJob {
public:
  ComputeJob(Instance& instance, const Dispatch& dispatch)
      : dispatch_(dispatch), stage_(kernelStage(instance, dispatch)),
        session_(instance, requirementsOf(stage_)), layout_(session_, {&stage_, 1}) {}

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
    const Size3 count = threadgroupCount(dispatch_);
    VkPipeline pipeline = createPipeline();
    Memory memory(session_, resources);
    vkCmdBindPipeline(session_.commands(), VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    layout_.bindArguments(memory, VK_PIPELINE_BIND_POINT_COMPUTE);
    layout_.pushHiddenValues();
    session_.barrier();
    vkCmdDispatch(session_.commands(), count[0], count[1], count[2]);
    memory.finish();
  }

private:
  const Dispatch& dispatch_;
  Stage stage_;
  Session session_;
  PipelineLayout layout_;
};

} // namespace

void compileDispatch(Instance& instance, const Dispatch& dispatch) {
  ComputeJob(instance, dispatch).createPipeline();
}

void runDispatch(Instance& instance, const Dispatch& dispatch, Resources& resources) {
  ComputeJob(instance, dispatch).run(resources);
}

} // namespace metal2vulkan::harness
