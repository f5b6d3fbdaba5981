#pragma once

#include "session.h"

namespace metal2vulkan::harness {

VkCompareOp compareOperation(const std::string& word);

/// Adds the features that creating the sampler takes.
void addFeatures(const Sampler& sampler, std::set<std::string>& features);

/// Without `compares`, it compares unless its comparison is `never`.
VkSampler createSampler(Session& session, const Sampler& sampler, std::optional<bool> compares,
                        bool forIntegers);

} // namespace metal2vulkan::harness
