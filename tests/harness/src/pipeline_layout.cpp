#include "pipeline_layout.h"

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
      sets[binding.set].push_back(
          {binding.binding, descriptorType(binding), binding.count, stage.flag()});
      poolSizes_.push_back({descriptorType(binding), binding.count});
    }
    if (!stage.reflection().pushConstants.empty())
      ranges.push_back(pushConstantRange(stage));
  }
  for (const auto& bindings : sets)
    setLayouts_.push_back(
        session.create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                       {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                        .bindingCount = countOf(bindings),
                        .pBindings = bindings.data()}));
  handle_ = session.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                           {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                            .setLayoutCount = countOf(setLayouts_),
                            .pSetLayouts = setLayouts_.data(),
                            .pushConstantRangeCount = countOf(ranges),
                            .pPushConstantRanges = ranges.data()});
}

std::vector<VkDescriptorSet> PipelineLayout::allocateSets() {
  const VkDescriptorSetAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = session_.create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                        {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                         .maxSets = countOf(setLayouts_),
                                         .poolSizeCount = countOf(poolSizes_),
                                         .pPoolSizes = poolSizes_.data()}),
      .descriptorSetCount = countOf(setLayouts_),
      .pSetLayouts = setLayouts_.data()};
  std::vector<VkDescriptorSet> sets(setLayouts_.size());
  session_.instance().check(vkAllocateDescriptorSets(session_.device(), &allocation, sets.data()),
                            "allocate descriptor sets");
  return sets;
}

void PipelineLayout::bindArguments(Memory& memory, VkPipelineBindPoint bindPoint) {
  if (setLayouts_.empty())
    return;
  const std::vector<VkDescriptorSet> sets = allocateSets();
  for (const Stage& stage : stages_)
    for (const Reflection::Binding& binding : stage.reflection().bindings)
      writeDescriptors(session_, memory, stage, binding, sets[binding.set]);
  vkCmdBindDescriptorSets(session_.commands(), bindPoint, handle_, 0, countOf(sets), sets.data(), 0,
                          nullptr);
}

void PipelineLayout::pushHiddenValues(const Memory& memory, const GridPart& grid) {
  for (const Stage& stage : stages_)
    for (const HiddenValue& value : stage.reflection().pushConstants)
      vkCmdPushConstants(session_.commands(), handle_, stage.flag(), value.offset, value.size,
                         hiddenWords(value, stage, memory, grid).data());
}

} // namespace metal2vulkan::harness
