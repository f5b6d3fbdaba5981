#include "pipeline_layout.h"

#include "arguments.h"
#include "descriptors.h"

#include <algorithm>

namespace metal2vulkan::harness {
namespace {

using HiddenValue = Reflection::HiddenValue;

VkPushConstantRange pushConstantRange(const Stage& stage) {
  const auto [first, last] =
      std::ranges::minmax(stage.reflection().pushConstants, {}, &HiddenValue::offset);
  return {stage.flag(), first.offset, last.offset + last.size - first.offset};
}

} // namespace

PipelineLayout::PipelineLayout(Session& session, std::span<const Stage> stages)
    : session_(session), stages_(stages) {
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets;
  std::vector<VkPushConstantRange> ranges;
  for (const Stage& stage : stages) {
    for (const Reflection::Binding& binding : stage.reflection().bindings) {
      sets.resize(std::max<size_t>(sets.size(), binding.set + size_t{1}));
      const uint32_t count = descriptorCount(stage.function(), binding);
      sets[binding.set].push_back({binding.binding, descriptorType(binding), count, stage.flag()});
      poolSizes_.push_back({descriptorType(binding), count});
    }
    if (!stage.reflection().pushConstants.empty())
      ranges.push_back(pushConstantRange(stage));
  }
  for (const auto& bindings : sets)
    setLayouts_.push_back(session.createSetLayout(bindings));
  handle_ = session.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                           {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                            .setLayoutCount = countOf(setLayouts_),
                            .pSetLayouts = setLayouts_.data(),
                            .pushConstantRangeCount = countOf(ranges),
                            .pPushConstantRanges = ranges.data()});
}

void PipelineLayout::bindArguments(Memory& memory, VkPipelineBindPoint bindPoint,
                                   const std::map<uint32_t, Attachment>& colors) {
  if (setLayouts_.empty())
    return;
  const std::vector<VkDescriptorSet> sets = session_.allocateSets(setLayouts_, poolSizes_);
  for (const Stage& stage : stages_)
    for (const Reflection::Binding& binding : stage.reflection().bindings)
      writeDescriptors(session_, memory, stage, binding, colors, sets[binding.set]);
  vkCmdBindDescriptorSets(session_.commands(), bindPoint, handle_, 0, countOf(sets), sets.data(), 0,
                          nullptr);
}

void PipelineLayout::pushHiddenValues(const Memory& memory, const Launch& launch) {
  for (const Stage& stage : stages_)
    for (const HiddenValue& value : stage.reflection().pushConstants)
      vkCmdPushConstants(session_.commands(), handle_, stage.flag(), value.offset, value.size,
                         hiddenWords(value, stage, memory, launch).data());
}

} // namespace metal2vulkan::harness
