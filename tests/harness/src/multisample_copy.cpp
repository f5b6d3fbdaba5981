#include "multisample_copy.h"

#include "check.h"

#include <spirv-tools/libspirv.hpp>

#include <format>

namespace metal2vulkan::harness {
namespace {

std::vector<uint32_t> copyShader(PixelFormat::Kind kind, uint32_t samples, bool intoSamples) {
  const char* lane = "%float";
  if (kind != PixelFormat::Kind::Float)
    lane = kind == PixelFormat::Kind::Sint ? "%int" : "%uint";
  const char* copy = intoSamples ? "%value = OpImageRead %texel %layered %id\n"
                                   "OpImageWrite %sampled %place %value Sample %sample"
                                 : "%value = OpImageRead %texel %sampled %place Sample %sample\n"
                                   "OpImageWrite %layered %id %value";
  const std::string text = std::format(R"(
    OpCapability Shader
    OpCapability StorageImageMultisample
    OpCapability ImageMSArray
    OpCapability StorageImageReadWithoutFormat
    OpCapability StorageImageWriteWithoutFormat
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %idInput
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %idInput BuiltIn GlobalInvocationId
    OpDecorate %layers DescriptorSet 0
    OpDecorate %layers Binding 0
    OpDecorate %samples DescriptorSet 0
    OpDecorate %samples Binding 1
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %float = OpTypeFloat 32
    %int = OpTypeInt 32 1
    %uint = OpTypeInt 32 0
    %uint3 = OpTypeVector %uint 3
    %texel = OpTypeVector {0} 4
    %layersType = OpTypeImage {0} 2D 0 1 0 2 Unknown
    %samplesType = OpTypeImage {0} 2D 0 1 1 2 Unknown
    %idPointer = OpTypePointer Input %uint3
    %layersPointer = OpTypePointer UniformConstant %layersType
    %samplesPointer = OpTypePointer UniformConstant %samplesType
    %count = OpConstant %uint {1}
    %idInput = OpVariable %idPointer Input
    %layers = OpVariable %layersPointer UniformConstant
    %samples = OpVariable %samplesPointer UniformConstant
    %main = OpFunction %void None %function
    %entry = OpLabel
    %id = OpLoad %uint3 %idInput
    %layered = OpLoad %layersType %layers
    %sampled = OpLoad %samplesType %samples
    %z = OpCompositeExtract %uint %id 2
    %layer = OpUDiv %uint %z %count
    %sample = OpUMod %uint %z %count
    %place = OpCompositeInsert %uint3 %layer %id 2
    {2}
    OpReturn
    OpFunctionEnd)",
                                       lane, samples, copy);
  std::vector<uint32_t> code;
  if (!spvtools::SpirvTools(SPV_ENV_VULKAN_1_0).Assemble(text, &code))
    throw Error(Error::Kind::Vulkan, "the shader that copies samples did not assemble");
  return code;
}

VkPipeline createPipeline(Session& session, VkPipelineLayout layout,
                          const std::vector<uint32_t>& code) {
  return session.createPipeline(
      vkCreateComputePipelines,
      VkComputePipelineCreateInfo{
          .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
          .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                    .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                    .module = session.createShader(code),
                    .pName = "main"},
          .layout = layout});
}

} // namespace

void addMultisampleFeatures(const Resources& resources, std::set<std::string>& features) {
  for (const Texture& texture : resources.textures)
    if (texture.samples > 1 && !texture.data.empty())
      features.insert({"shaderStorageImageMultisample", "shaderStorageImageReadWithoutFormat",
                       "shaderStorageImageWriteWithoutFormat"});
}

void copySamples(Session& session, const DeviceTexture& from, const DeviceTexture& to,
                 const Texture& multisampled) {
  if ((from.usage & to.usage & VK_IMAGE_USAGE_STORAGE_BIT) == 0)
    unsupported("a multisampled " + multisampled.format + " texture cannot have data");
  const bool intoSamples = from.layers > to.layers;
  const std::array textures{intoSamples ? &from : &to, intoSamples ? &to : &from};
  constexpr VkDescriptorType kType = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
  VkDescriptorSetLayout setLayout = session.createSetLayout(
      {{0, kType, 1, VK_SHADER_STAGE_COMPUTE_BIT}, {1, kType, 1, VK_SHADER_STAGE_COMPUTE_BIT}});
  VkDescriptorSet set = session.allocateSets({setLayout}, {{kType, 2}}).front();
  for (uint32_t binding = 0; binding < textures.size(); ++binding) {
    const VkDescriptorImageInfo image{
        .imageView = textures.at(binding)->createView(session, VK_IMAGE_VIEW_TYPE_2D_ARRAY, 0, 1),
        .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set,
                                     .dstBinding = binding,
                                     .descriptorCount = 1,
                                     .descriptorType = kType,
                                     .pImageInfo = &image};
    vkUpdateDescriptorSets(session.device(), 1, &write, 0, nullptr);
  }
  VkPipelineLayout layout = session.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                                           {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                            .setLayoutCount = 1,
                                            .pSetLayouts = &setLayout});
  VkCommandBuffer commands = session.commands();
  session.barrier();
  vkCmdBindPipeline(
      commands, VK_PIPELINE_BIND_POINT_COMPUTE,
      createPipeline(session, layout,
                     copyShader(from.format.kind, multisampled.samples, intoSamples)));
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, nullptr);
  vkCmdDispatch(commands, multisampled.size[0], multisampled.size[1], textures[0]->layers);
  session.barrier();
}

} // namespace metal2vulkan::harness
