#include "formats.h"

#include "check.h"

namespace metal2vulkan::harness {

PixelFormat pixelFormat(const std::string& name) {
  using enum PixelFormat::Kind;
  return choose<PixelFormat>("pixel format", name,
                             {
                                 {"r8Unorm", {VK_FORMAT_R8_UNORM, 1, Float}},
                                 {"r8Snorm", {VK_FORMAT_R8_SNORM, 1, Float}},
                                 {"r8Uint", {VK_FORMAT_R8_UINT, 1, Uint}},
                                 {"r8Sint", {VK_FORMAT_R8_SINT, 1, Sint}},
                                 {"r16Unorm", {VK_FORMAT_R16_UNORM, 2, Float}},
                                 {"r16Snorm", {VK_FORMAT_R16_SNORM, 2, Float}},
                                 {"r16Uint", {VK_FORMAT_R16_UINT, 2, Uint}},
                                 {"r16Sint", {VK_FORMAT_R16_SINT, 2, Sint}},
                                 {"r16Float", {VK_FORMAT_R16_SFLOAT, 2, Float}},
                                 {"r32Uint", {VK_FORMAT_R32_UINT, 4, Uint}},
                                 {"r32Sint", {VK_FORMAT_R32_SINT, 4, Sint}},
                                 {"r32Float", {VK_FORMAT_R32_SFLOAT, 4, Float}},
                                 {"rg8Unorm", {VK_FORMAT_R8G8_UNORM, 2, Float}},
                                 {"rg8Snorm", {VK_FORMAT_R8G8_SNORM, 2, Float}},
                                 {"rg8Uint", {VK_FORMAT_R8G8_UINT, 2, Uint}},
                                 {"rg8Sint", {VK_FORMAT_R8G8_SINT, 2, Sint}},
                                 {"rg16Unorm", {VK_FORMAT_R16G16_UNORM, 4, Float}},
                                 {"rg16Snorm", {VK_FORMAT_R16G16_SNORM, 4, Float}},
                                 {"rg16Uint", {VK_FORMAT_R16G16_UINT, 4, Uint}},
                                 {"rg16Sint", {VK_FORMAT_R16G16_SINT, 4, Sint}},
                                 {"rg16Float", {VK_FORMAT_R16G16_SFLOAT, 4, Float}},
                                 {"rg32Uint", {VK_FORMAT_R32G32_UINT, 8, Uint}},
                                 {"rg32Sint", {VK_FORMAT_R32G32_SINT, 8, Sint}},
                                 {"rg32Float", {VK_FORMAT_R32G32_SFLOAT, 8, Float}},
                                 {"rgba8Unorm", {VK_FORMAT_R8G8B8A8_UNORM, 4, Float}},
                                 {"rgba8Snorm", {VK_FORMAT_R8G8B8A8_SNORM, 4, Float}},
                                 {"rgba8Uint", {VK_FORMAT_R8G8B8A8_UINT, 4, Uint}},
                                 {"rgba8Sint", {VK_FORMAT_R8G8B8A8_SINT, 4, Sint}},
                                 {"rgba16Unorm", {VK_FORMAT_R16G16B16A16_UNORM, 8, Float}},
                                 {"rgba16Snorm", {VK_FORMAT_R16G16B16A16_SNORM, 8, Float}},
                                 {"rgba16Uint", {VK_FORMAT_R16G16B16A16_UINT, 8, Uint}},
                                 {"rgba16Sint", {VK_FORMAT_R16G16B16A16_SINT, 8, Sint}},
                                 {"rgba16Float", {VK_FORMAT_R16G16B16A16_SFLOAT, 8, Float}},
                                 {"rgba32Uint", {VK_FORMAT_R32G32B32A32_UINT, 16, Uint}},
                                 {"rgba32Sint", {VK_FORMAT_R32G32B32A32_SINT, 16, Sint}},
                                 {"rgba32Float", {VK_FORMAT_R32G32B32A32_SFLOAT, 16, Float}},
                                 {"rgba8Unorm_srgb", {VK_FORMAT_R8G8B8A8_SRGB, 4, Float}},
                                 {"bgra8Unorm", {VK_FORMAT_B8G8R8A8_UNORM, 4, Float}},
                                 {"bgra8Unorm_srgb", {VK_FORMAT_B8G8R8A8_SRGB, 4, Float}},
                                 {"rgb10a2Unorm", {VK_FORMAT_A2B10G10R10_UNORM_PACK32, 4, Float}},
                                 {"rg11b10Float", {VK_FORMAT_B10G11R11_UFLOAT_PACK32, 4, Float}},
                                 {"depth16Unorm", {VK_FORMAT_D16_UNORM, 2, Depth}},
                                 {"depth32Float", {VK_FORMAT_D32_SFLOAT, 4, Depth}},
                                 {"stencil8", {VK_FORMAT_S8_UINT, 1, Stencil}},
                             });
}

VkFormat vertexFormat(const std::string& name) {
  return choose<VkFormat>("vertex format", name,
                          {
                              {"uchar2", VK_FORMAT_R8G8_UINT},
                              {"uchar2Normalized", VK_FORMAT_R8G8_UNORM},
                              {"uchar4", VK_FORMAT_R8G8B8A8_UINT},
                              {"uchar4Normalized", VK_FORMAT_R8G8B8A8_UNORM},
                              {"char2", VK_FORMAT_R8G8_SINT},
                              {"char2Normalized", VK_FORMAT_R8G8_SNORM},
                              {"char4", VK_FORMAT_R8G8B8A8_SINT},
                              {"char4Normalized", VK_FORMAT_R8G8B8A8_SNORM},
                              {"ushort2", VK_FORMAT_R16G16_UINT},
                              {"ushort2Normalized", VK_FORMAT_R16G16_UNORM},
                              {"ushort4", VK_FORMAT_R16G16B16A16_UINT},
                              {"ushort4Normalized", VK_FORMAT_R16G16B16A16_UNORM},
                              {"short2", VK_FORMAT_R16G16_SINT},
                              {"short2Normalized", VK_FORMAT_R16G16_SNORM},
                              {"short4", VK_FORMAT_R16G16B16A16_SINT},
                              {"short4Normalized", VK_FORMAT_R16G16B16A16_SNORM},
                              {"half2", VK_FORMAT_R16G16_SFLOAT},
                              {"half4", VK_FORMAT_R16G16B16A16_SFLOAT},
                              {"uint", VK_FORMAT_R32_UINT},
                              {"uint2", VK_FORMAT_R32G32_UINT},
                              {"uint3", VK_FORMAT_R32G32B32_UINT},
                              {"uint4", VK_FORMAT_R32G32B32A32_UINT},
                              {"int", VK_FORMAT_R32_SINT},
                              {"int2", VK_FORMAT_R32G32_SINT},
                              {"int3", VK_FORMAT_R32G32B32_SINT},
                              {"int4", VK_FORMAT_R32G32B32A32_SINT},
                              {"float", VK_FORMAT_R32_SFLOAT},
                              {"float2", VK_FORMAT_R32G32_SFLOAT},
                              {"float3", VK_FORMAT_R32G32B32_SFLOAT},
                              {"float4", VK_FORMAT_R32G32B32A32_SFLOAT},
                          });
}

} // namespace metal2vulkan::harness
