#include "blending.h"

#include "check.h"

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

std::vector<VkPipelineColorBlendAttachmentState> blendStates(const Draw& draw) {
  VkPipelineColorBlendAttachmentState state{
      .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                        VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
  if (draw.blend) {
    state.blendEnable = VK_TRUE;
    state.srcColorBlendFactor = state.srcAlphaBlendFactor = factor(draw.blend->at(0));
    state.dstColorBlendFactor = state.dstAlphaBlendFactor = factor(draw.blend->at(1));
  }
  std::vector states(draw.colors.empty() ? 0 : draw.colors.rbegin()->first + 1, state);
  return states;
}

} // namespace metal2vulkan::harness
