#include "descriptors.h"

#include "arguments.h"
#include "check.h"
#include "hidden_values.h"
#include "sampler.h"

#include <algorithm>

namespace metal2vulkan::harness {
namespace {

using Binding = Reflection::Binding;

VkDescriptorBufferInfo describeBuffer(Session& session, Memory& memory, const Stage& stage,
                                      const Binding& binding, const BufferView* view) {
  if (view == nullptr)
    return {memory.upload(Bytes(binding.minSize)).handle, 0, VK_WHOLE_SIZE};
  const DeviceBuffer& buffer = memory.buffer(*view);
  if (buffer.size - view->offset < binding.minSize)
    badJob("the buffer " + binding.name + " needs " + std::to_string(binding.minSize) + " bytes");
  const uint64_t offset =
      view->offset - bufferRemainder(stage.reflection(), binding.metalIndex, view->offset);
  if (offset % std::max(binding.alignment, 1U) != 0)
    badJob("the offset of the buffer " + binding.name + " must be a multiple of " +
           std::to_string(binding.alignment));

  const VkPhysicalDeviceLimits& limits = session.instance().limits();
  const bool uniform = binding.descriptorType == "uniform_buffer";
  const VkDeviceSize alignment =
      uniform ? limits.minUniformBufferOffsetAlignment : limits.minStorageBufferOffsetAlignment;
  if (offset % alignment != 0)
    unsupported("the device binds buffers only at multiples of " + std::to_string(alignment));
  const VkDeviceSize maxRange =
      uniform ? limits.maxUniformBufferRange : limits.maxStorageBufferRange;
  return {buffer.handle, offset, std::min(buffer.size - offset, maxRange)};
}

Dimension dimensionOf(const Binding& binding) {
  return choose<Dimension>("dimension", binding.shape.dimension,
                           {{"1d", Dimension::D1},
                            {"2d", Dimension::D2},
                            {"3d", Dimension::D3},
                            {"cube", Dimension::Cube},
                            {"buffer", Dimension::Buffer}});
}

bool fits(const Binding& binding, const DeviceTexture& texture) {
  using Kind = PixelFormat::Kind;
  const Kind kind = texture.format.kind;
  const char* sampleType = kind == Kind::Sint ? "sint" : "float";
  if (kind == Kind::Uint || kind == Kind::Stencil)
    sampleType = "uint";
  const bool asFaces = texture.dimension == Dimension::Cube && binding.shape.dimension == "2d";
  return (asFaces || texture.dimension == dimensionOf(binding)) &&
         texture.multisampled == binding.shape.multisampled && binding.sampleType == sampleType;
}

/// The texture for an element, or null. Function constants may choose between several textures at
/// one slot, and then those that it does not fit are the ones switched off.
const DeviceTexture* textureFor(const Stage& stage, const Memory& memory, const Binding& binding,
                                uint32_t element) {
  const size_t* index = textureAt(stage.function(), binding, element);
  if (index == nullptr)
    return nullptr;
  const DeviceTexture& texture = memory.texture(*index);
  const bool isAnothers = std::ranges::any_of(stage.reflection().bindings, [&](const Binding& it) {
    return it.kind == "texture" && it.metalIndex && it.metalIndex == binding.metalIndex &&
           fits(it, texture);
  });
  return isAnothers && !fits(binding, texture) ? nullptr : &texture;
}

Texture standInTexture(const Binding& binding) {
  const Reflection::Shape& shape = binding.shape;
  const char* color =
      choose<const char*>("sample type", binding.sampleType,
                          {{"float", "rgba8Unorm"}, {"sint", "rgba8Sint"}, {"uint", "rgba8Uint"}});
  return {.format = binding.format.value_or(shape.depth ? "depth32Float" : color),
          .dimension = dimensionOf(binding),
          .samples = shape.multisampled ? 4U : 1U};
}

VkImageView createImageView(Session& session, const Binding& binding, uint32_t element,
                            const DeviceTexture& texture) {
  const Reflection::Shape& shape = binding.shape;
  const bool storage = binding.descriptorType == "storage_image";
  if (texture.image == VK_NULL_HANDLE)
    badJob("a texture buffer is bound to " + binding.name);
  if (storage && (texture.usage & VK_IMAGE_USAGE_STORAGE_BIT) == 0)
    unsupported("the device cannot write the format of " + binding.name);
  const auto type = choose<VkImageViewType>(
      "dimension", shape.dimension,
      {{"1d", shape.arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D},
       {"2d", shape.arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D},
       {"3d", VK_IMAGE_VIEW_TYPE_3D},
       {"cube", shape.arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE}});
  if (!storage)
    return texture.createView(session, type, 0, texture.levels);
  const uint32_t level = binding.firstLevel + element % binding.levelCount;
  return texture.createView(session, type, std::min(level, texture.levels - 1), 1);
}

/// Vulkan has other border colours for integer textures.
bool samplesIntegers(const Reflection& reflection, const Binding& sampler) {
  return std::ranges::any_of(reflection.bindings, [&](const Binding& texture) {
    return texture.samplers.contains(sampler.binding) && texture.sampleType != "float";
  });
}

VkImageView createAttachmentView(Session& session, const Memory& memory, const Binding& binding,
                                 const std::map<uint32_t, Attachment>& colors) {
  const auto found = colors.find(binding.metalIndex.value_or(0));
  if (found == colors.end())
    badJob("the draw lacks the attachment that " + binding.name + " reads");
  return memory.texture(found->second.texture)
      .createView(session, VK_IMAGE_VIEW_TYPE_2D_ARRAY, 0, 1);
}

VkBufferView createBufferView(Session& session, const Binding& binding,
                              const DeviceTexture& texture) {
  if (texture.image != VK_NULL_HANDLE)
    badJob(binding.name + " must be a texture buffer");
  return session.create(vkCreateBufferView, vkDestroyBufferView,
                        {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                         .buffer = texture.staging.handle,
                         .format = texture.format.format,
                         .range = VK_WHOLE_SIZE});
}

} // namespace

VkDescriptorType descriptorType(const Binding& binding) {
  return choose<VkDescriptorType>(
      "descriptor type", binding.descriptorType,
      {{"storage_buffer", VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
       {"uniform_buffer", VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER},
       {"sampled_image", VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE},
       {"storage_image", VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
       {"uniform_texel_buffer", VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER},
       {"storage_texel_buffer", VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER},
       {"input_attachment", VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT},
       {"sampler", VK_DESCRIPTOR_TYPE_SAMPLER}});
}

void writeDescriptors(Session& session, Memory& memory, const Stage& stage, const Binding& binding,
                      const std::map<uint32_t, Attachment>& colors, VkDescriptorSet set) {
  const Function& function = stage.function();
  std::optional<DeviceTexture> standIn;
  const uint32_t count = descriptorCount(function, binding);
  for (uint32_t element = 0; element < count; ++element) {
    VkDescriptorBufferInfo buffer{};
    VkDescriptorImageInfo image{.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkBufferView texels = VK_NULL_HANDLE;
    if (binding.kind == "buffer") {
      buffer = describeBuffer(session, memory, stage, binding, bufferAt(function, binding));
    } else if (binding.kind == "texture") {
      const DeviceTexture* bound = textureFor(stage, memory, binding, element);
      if (bound == nullptr && !standIn)
        standIn = memory.upload(standInTexture(binding));
      const DeviceTexture texture = bound != nullptr ? *bound : standIn.value_or(DeviceTexture{});
      if (binding.shape.dimension == "buffer")
        texels = createBufferView(session, binding, texture);
      else
        image.imageView = createImageView(session, binding, element, texture);
    } else if (binding.kind == "sampler") {
      const Sampler* bound = samplerAt(function, binding, element);
      image.sampler =
          createSampler(session, bound != nullptr ? *bound : binding.state.value_or(Sampler{}),
                        binding.compares, samplesIntegers(stage.reflection(), binding));
    } else if (binding.kind == "color") {
      image.imageView = createAttachmentView(session, memory, binding, colors);
    } else {
      badJob("unknown kind of binding '" + binding.kind + "'");
    }
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set,
                                     .dstBinding = binding.binding,
                                     .dstArrayElement = element,
                                     .descriptorCount = 1,
                                     .descriptorType = descriptorType(binding),
                                     .pImageInfo = &image,
                                     .pBufferInfo = &buffer,
                                     .pTexelBufferView = &texels};
    vkUpdateDescriptorSets(session.device(), 1, &write, 0, nullptr);
  }
}

} // namespace metal2vulkan::harness
