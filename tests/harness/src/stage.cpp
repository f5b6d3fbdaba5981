#include "stage.h"

#include "check.h"
#include "sampler.h"

#include <algorithm>

namespace metal2vulkan::harness {
namespace {

const char* stageName(VkShaderStageFlagBits flag) {
  if (flag == VK_SHADER_STAGE_COMPUTE_BIT)
    return "kernel";
  if (flag == VK_SHADER_STAGE_TASK_BIT_EXT || flag == VK_SHADER_STAGE_MESH_BIT_EXT)
    return flag == VK_SHADER_STAGE_TASK_BIT_EXT ? "object" : "mesh";
  return flag == VK_SHADER_STAGE_VERTEX_BIT ? "vertex" : "fragment";
}

template <typename T> T convert(const Lane& lane) {
  return std::visit([](auto value) { return static_cast<T>(value); }, lane);
}

} // namespace

Stage::Stage(const Function& function, VkShaderStageFlagBits flag)
    : function_(&function), flag_(flag), reflection_(readReflection(function, stageName(flag))) {
  for (const Reflection::Constant& constant : reflection_.constants) {
    const auto given = function.constants.find(constant.name);
    if (given == function.constants.end())
      continue;
    if (given->second.size() != constant.ids.size())
      badJob("the constant " + constant.name + " is a " + constant.type + " but was given " +
             std::to_string(given->second.size()) + " values");
    const std::string laneType = constant.type.substr(0, constant.type.find_first_of("234"));
    for (size_t lane = 0; lane < constant.ids.size(); ++lane)
      specializeLane(constant.ids[lane], laneType, given->second[lane]);
    specialize<VkBool32>(constant.definedId, VK_TRUE);
  }
  if (!function.tileSize)
    return;
  if (reflection_.tileSize.value_or(*function.tileSize) != *function.tileSize)
    badJob("the module was translated for another tile size");
  if (const auto& ids = reflection_.tileSizeIds)
    for (size_t axis = 0; axis < ids->size(); ++axis)
      specialize(ids->at(axis), function.tileSize->at(axis));
}

VkShaderStageFlags Stage::flag() const {
  if (!reflection_.controlPoints)
    return flag_;
  return flag_ | VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT |
         VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;
}

void Stage::specializeLane(uint32_t id, const std::string& type, const Lane& lane) {
  if (type == "float" || type == "half" || type == "bfloat")
    specialize(id, convert<float>(lane));
  else if (type == "long" || type == "ulong")
    specialize(id, convert<int64_t>(lane));
  else {
    const auto value = convert<int64_t>(lane);
    specialize(id, static_cast<uint32_t>(choose<int64_t>("constant type", type,
                                                         {{"bool", value != 0},
                                                          {"char", static_cast<int8_t>(value)},
                                                          {"uchar", static_cast<uint8_t>(value)},
                                                          {"short", static_cast<int16_t>(value)},
                                                          {"ushort", static_cast<uint16_t>(value)},
                                                          {"int", value},
                                                          {"uint", value}})));
  }
}

void Stage::addRequirements(Reflection::Requirements& requirements) const {
  const Reflection::Requirements& own = reflection_.requirements;
  requirements.features.insert(own.features.begin(), own.features.end());
  requirements.extensions.insert(own.extensions.begin(), own.extensions.end());
  requirements.properties.insert(own.properties.begin(), own.properties.end());
  for (const auto& [name, least] : own.limits)
    requirements.limits[name] = std::max(requirements.limits[name], least);
  if (own.subgroupSize)
    requirements.subgroupSize = own.subgroupSize;
  for (const Reflection::Binding& binding : reflection_.bindings)
    if (binding.state)
      addFeatures(*binding.state, requirements.features);
  for (const auto& [index, sampler] : function_->samplers)
    addFeatures(sampler, requirements.features);
  for (const auto& [index, buffer] : function_->argumentBuffers)
    for (const auto& [offset, sampler] : buffer.samplers)
      addFeatures(sampler, requirements.features);
}

std::vector<VkPipelineShaderStageCreateInfo> Stage::describe(Session& session) {
  specialization_ = {countOf(entries_), entries_.data(), values_.size(), values_.data()};
  VkPipelineShaderStageCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                       .module = session.createShader(function_->code),
                                       .pName = reflection_.entryPoint.c_str(),
                                       .pSpecializationInfo = &specialization_};
  if (const auto size = reflection_.requirements.subgroupSize) {
    subgroups_.requiredSubgroupSize = *size;
    info.pNext = &subgroups_;
    info.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  }
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  for (VkShaderStageFlags rest = flag(); rest != 0; rest &= rest - 1) {
    info.stage = static_cast<VkShaderStageFlagBits>(rest & -rest);
    stages.push_back(info);
  }
  return stages;
}

} // namespace metal2vulkan::harness
