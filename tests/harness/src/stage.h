#pragma once

#include "session.h"

namespace metal2vulkan::harness {

/// One function of a pipeline: its reflection and its specialization.
class Stage {
public:
  /// Specializes the function constants.
  Stage(const Function& function, VkShaderStageFlagBits flag);

  [[nodiscard]] const Function& function() const { return *function_; }
  [[nodiscard]] const Reflection& reflection() const { return reflection_; }
  /// A post-tessellation function is three of Vulkan's stages.
  [[nodiscard]] VkShaderStageFlags flag() const;

  template <typename T> void specialize(uint32_t id, T value) {
    entries_.push_back({id, countOf(values_), sizeof value});
    const auto* bytes = reinterpret_cast<const uint8_t*>(&value);
    values_.insert(values_.end(), bytes, bytes + sizeof value);
  }

  /// Adds what the reflection requires, and what the function's samplers take.
  void addRequirements(Reflection::Requirements& requirements) const;

  /// Creates the module, and describes each of its stages. The result points into this object.
  std::vector<VkPipelineShaderStageCreateInfo> describe(Session& session);

private:
  void specializeLane(uint32_t id, const std::string& type, const Lane& lane);

  const Function* function_;
  VkShaderStageFlagBits flag_;
  Reflection reflection_;
  std::vector<VkSpecializationMapEntry> entries_;
  Bytes values_;
  VkSpecializationInfo specialization_{};
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups_{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO};
};

} // namespace metal2vulkan::harness
