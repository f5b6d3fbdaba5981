#include "check.h"
#include "multisample_copy.h"
#include "pipeline_layout.h"
#include "pipelines.h"
#include "threadgroups.h"
#include "timing.h"

#include <algorithm>

namespace metal2vulkan::harness {
namespace {

Stage kernelStage(const Instance& instance, const Dispatch& dispatch) {
  Stage stage(dispatch.kernel, VK_SHADER_STAGE_COMPUTE_BIT);
  specializeThreadgroups(stage, {dispatch.threadgroupSize, dispatch.threadgroupMemory}, instance);
  return stage;
}

Reflection::Requirements requirementsOf(const Stage& stage, const Resources& resources) {
  Reflection::Requirements requirements;
  stage.addRequirements(requirements);
  addMultisampleFeatures(resources, requirements.features);
  return requirements;
}

class ComputeJob {
public:
  ComputeJob(Instance& instance, const Dispatch& dispatch, const Resources& resources)
      : dispatch_(dispatch), stage_(kernelStage(instance, dispatch)),
        session_(instance, requirementsOf(stage_, resources)), layout_(session_, {&stage_, 1}) {}

  VkPipeline createPipeline() {
    VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                     .stage = stage_.describe(session_).front(),
                                     .layout = layout_.handle()};
    return session_.createPipeline(vkCreateComputePipelines, info);
  }

  void run(Resources& resources) {
    Launch grid = wholeGrid(dispatch_.threadgroupSize, dispatch_.threadgroups, dispatch_.threads,
                            stage_.reflection());
    grid.stageInOrigin = dispatch_.stageInOrigin;
    VkPipeline pipeline = createPipeline();
    Memory memory(session_, resources);
    vkCmdBindPipeline(session_.commands(), VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    layout_.bindArguments(memory, VK_PIPELINE_BIND_POINT_COMPUTE, dispatch_.colors);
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
