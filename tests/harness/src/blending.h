#pragma once

#include "session.h"

namespace metal2vulkan::harness {

/// One for each colour index up to the highest that the draw has.
std::vector<VkPipelineColorBlendAttachmentState> blendStates(const Draw& draw,
                                                             const Reflection& fragment);

} // namespace metal2vulkan::harness
