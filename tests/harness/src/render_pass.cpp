#include "render_pass.h"

#include "check.h"

namespace metal2vulkan::harness {
namespace {

VkClearValue clearValue(PixelFormat::Kind kind, const std::array<double, 4>& value) {
  if (kind == PixelFormat::Kind::Depth)
    return {.depthStencil = {static_cast<float>(value[0]), 0}};
  if (kind == PixelFormat::Kind::Stencil)
    return {.depthStencil = {0, static_cast<uint32_t>(value[0])}};
  VkClearColorValue color{};
  for (size_t lane = 0; lane < value.size(); ++lane) {
    if (kind == PixelFormat::Kind::Float)
      color.float32[lane] = static_cast<float>(value.at(lane));
    else
      color.uint32[lane] = static_cast<uint32_t>(static_cast<int64_t>(value.at(lane)));
  }
  return {.color = color};
}

} // namespace

RenderPass::RenderPass(Session& session, const Draw& draw, const Resources& resources,
                       const std::set<uint32_t>& fetched)
    : session_(session) {
  std::vector<VkAttachmentDescription> descriptions;
  const auto add = [&](const Attachment& attachment) {
    if (attachment.texture >= resources.textures.size())
      badJob("there is no texture " + std::to_string(attachment.texture));
    const Texture& texture = resources.textures[attachment.texture];
    extent_ = {texture.size[0], texture.size[1]};
    samples_ = static_cast<VkSampleCountFlagBits>(texture.samples);
    layers_ = texture.layers;
    attachments_.push_back(attachment);
    const auto load = attachment.clear ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD;
    descriptions.push_back({.format = pixelFormat(texture.format).format,
                            .samples = samples_,
                            .loadOp = load,
                            .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                            .stencilLoadOp = load,
                            .stencilStoreOp = VK_ATTACHMENT_STORE_OP_STORE,
                            .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                            .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
    return VkAttachmentReference{countOf(descriptions) - 1, VK_IMAGE_LAYOUT_GENERAL};
  };

  constexpr VkAttachmentReference kUnused{VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_UNDEFINED};
  std::vector<VkAttachmentReference> colors;
  for (const auto& [index, attachment] : draw.colors) {
    colors.resize(index, kUnused);
    colors.push_back(add(attachment));
  }
  const VkAttachmentReference depth = draw.depth ? add(*draw.depth) : kUnused;
  if (descriptions.empty())
    badJob("the draw has no attachment");
  std::vector<VkAttachmentReference> inputs;
  for (const uint32_t index : fetched) {
    if (!draw.colors.contains(index))
      badJob("the draw lacks the attachment " + std::to_string(index) +
             ", which the function reads");
    inputs.resize(index, kUnused);
    inputs.push_back(colors[index]);
  }

  const VkSubpassDescription subpass{
      .flags = ordersFetches()
                   ? VK_SUBPASS_DESCRIPTION_RASTERIZATION_ORDER_ATTACHMENT_COLOR_ACCESS_BIT_EXT
                   : 0U,
      .inputAttachmentCount = countOf(inputs),
      .pInputAttachments = inputs.data(),
      .colorAttachmentCount = countOf(colors),
      .pColorAttachments = colors.data(),
      .pDepthStencilAttachment = &depth};
  handle_ = session.create(vkCreateRenderPass, vkDestroyRenderPass,
                           {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                            .attachmentCount = countOf(descriptions),
                            .pAttachments = descriptions.data(),
                            .subpassCount = 1,
                            .pSubpasses = &subpass});
}

void RenderPass::begin(const Memory& memory) {
  std::vector<VkImageView> views;
  std::vector<VkClearValue> clears;
  for (const Attachment& attachment : attachments_) {
    const DeviceTexture& texture = memory.texture(attachment.texture);
    views.push_back(texture.createView(session_, VK_IMAGE_VIEW_TYPE_2D_ARRAY, 0, 1));
    clears.push_back(attachment.clear ? clearValue(texture.format.kind, *attachment.clear)
                                      : VkClearValue{});
  }
  const VkRenderPassBeginInfo info{
      .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
      .renderPass = handle_,
      .framebuffer = session_.create(vkCreateFramebuffer, vkDestroyFramebuffer,
                                     {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                      .renderPass = handle_,
                                      .attachmentCount = countOf(views),
                                      .pAttachments = views.data(),
                                      .width = extent_.width,
                                      .height = extent_.height,
                                      .layers = layers_}),
      .renderArea = {.extent = extent_},
      .clearValueCount = countOf(clears),
      .pClearValues = clears.data()};
  vkCmdBeginRenderPass(session_.commands(), &info, VK_SUBPASS_CONTENTS_INLINE);
}

} // namespace metal2vulkan::harness
