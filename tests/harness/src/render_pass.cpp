#include "render_pass.h"

#include "check.h"

namespace metal2vulkan::harness {
namespace {

VkClearValue clearValue(PixelFormat::Kind kind, const std::array<double, 4>& value) {
  if (kind == PixelFormat::Kind::Depth)
    return {.depthStencil = {static_cast<float>(value[0]), 0}};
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

RenderPass::RenderPass(Session& session, const Draw& draw, const Resources& resources)
    : session_(session) {
  std::vector<VkAttachmentDescription> descriptions;
  const auto add = [&](const Attachment& attachment) {
    if (attachment.texture >= resources.textures.size())
      badJob("there is no texture " + std::to_string(attachment.texture));
    const Texture& texture = resources.textures[attachment.texture];
    extent_ = {texture.size[0], texture.size[1]};
    samples_ = static_cast<VkSampleCountFlagBits>(texture.samples);
    attachments_.push_back(attachment);
    descriptions.push_back(
        {.format = pixelFormat(texture.format).format,
         .samples = samples_,
         .loadOp = attachment.clear ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD,
         .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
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
  colorCount_ = countOf(colors);

  const VkSubpassDescription subpass{.colorAttachmentCount = colorCount_,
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
    views.push_back(session_.create(vkCreateImageView, vkDestroyImageView,
                                    {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = texture.image,
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                     .format = texture.format.format,
                                     .subresourceRange = {texture.format.aspect(), 0, 1, 0, 1}}));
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
                                      .layers = 1}),
      .renderArea = {.extent = extent_},
      .clearValueCount = countOf(clears),
      .pClearValues = clears.data()};
  vkCmdBeginRenderPass(session_.commands(), &info, VK_SUBPASS_CONTENTS_INLINE);
}

} // namespace metal2vulkan::harness
