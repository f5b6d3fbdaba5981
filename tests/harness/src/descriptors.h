#pragma once

#include "device_memory.h"
#include "stage.h"

namespace metal2vulkan::harness {

VkDescriptorType descriptorType(const Reflection::Binding& binding);

/// Fills every element of `binding` in `set` from the function's arguments.
void writeDescriptors(Session& session, Memory& memory, const Stage& stage,
                      const Reflection::Binding& binding, VkDescriptorSet set);

} // namespace metal2vulkan::harness
