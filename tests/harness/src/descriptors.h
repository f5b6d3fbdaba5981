#pragma once

#include "device_memory.h"
#include "stage.h"

namespace metal2vulkan::harness {

VkDescriptorType descriptorType(const Reflection::Binding& binding);

/// Fills every element of `binding` in `set` from the function's arguments, or from the draw's
/// colour attachments.
void writeDescriptors(Session& session, Memory& memory, const Stage& stage,
                      const Reflection::Binding& binding,
                      const std::map<uint32_t, Attachment>& colors, VkDescriptorSet set);

} // namespace metal2vulkan::harness
