#include "blending.h"

#include "check.h"

#include <algorithm>

namespace metal2vulkan::harness {
namespace {

VkBlendFactor factor(const std::string& word) {
  return choose<VkBlendFactor>("blend factor", word,
                               {{"zero", VK_BLEND_FACTOR_ZERO},
                                {"one", VK_BLEND_FACTOR_ONE},
                                {"sourceAlpha", VK_BLEND_FACTOR_SRC_ALPHA},
                                {"oneMinusSourceAlpha", VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA},
                                {"source1Color", VK_BLEND_FACTOR_SRC1_COLOR},
                                {"oneMinusSource1Color", VK_BLEND_FACTOR_ONE_MINUS_SRC1_COLOR}});
}

} // namespace

std::vector<VkPipelineColorBlendAttachmentState> blendStates(const Draw& draw,
                                                             const Reflection& fragment) {
  VkPipelineColorBlendAttachmentState state{
      .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                        VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
  if (draw.blend) {
    state.blendEnable = VK_TRUE;
    state.srcColorBlendFactor = state.srcAlphaBlendFactor = factor(draw.blend->at(0));
    state.dstColorBlendFactor = state.dstAlphaBlendFactor = factor(draw.blend->at(1));
  }
  std::vector states(draw.colors.empty() ? 0 : draw.colors.rbegin()->first + 1, state);
  if (fragment.planes.empty())
    return states;
  // An imageblock's planes do not blend, and what the function does not write stays as it is.
  for (uint32_t index = 0; index < states.size(); ++index) {
    const auto writesIt = [&](const Reflection::Variable& output) {
      return output.location == index;
    };
    if (std::ranges::none_of(fragment.outputs, writesIt))
      states[index] = {};
    else if (fragment.planes.contains(index))
      states[index].blendEnable = VK_FALSE;
  }
  return states;
}

} // namespace metal2vulkan::harness
