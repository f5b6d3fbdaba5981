#include "sampler.h"

#include "check.h"

#include <algorithm>

namespace metal2vulkan::harness {
namespace {

/// The highest level of detail at which nearest mipmapping still picks level 0, and at which the
/// minification filter still applies.
constexpr float kBaseLevelOnly = 0.25F;

VkFilter filter(const std::string& word) {
  if (word == "bicubic")
    unsupported("Vulkan has no bicubic filter");
  return choose<VkFilter>("filter", word,
                          {{"nearest", VK_FILTER_NEAREST}, {"linear", VK_FILTER_LINEAR}});
}

VkSamplerAddressMode addressMode(const std::string& word) {
  return choose<VkSamplerAddressMode>(
      "address mode", word,
      {{"clamp_to_border", VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER},
       {"clamp_to_edge", VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE},
       {"repeat", VK_SAMPLER_ADDRESS_MODE_REPEAT},
       {"mirrored_repeat", VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT}});
}

VkSamplerMipmapMode mipmapMode(const std::string& word) {
  return choose<VkSamplerMipmapMode>("mip filter", word,
                                     {{"none", VK_SAMPLER_MIPMAP_MODE_NEAREST},
                                      {"nearest", VK_SAMPLER_MIPMAP_MODE_NEAREST},
                                      {"linear", VK_SAMPLER_MIPMAP_MODE_LINEAR}});
}

VkBorderColor borderColor(const std::string& word, bool forIntegers) {
  if (forIntegers)
    return choose<VkBorderColor>("border colour", word,
                                 {{"transparent_black", VK_BORDER_COLOR_INT_TRANSPARENT_BLACK},
                                  {"opaque_black", VK_BORDER_COLOR_INT_OPAQUE_BLACK},
                                  {"opaque_white", VK_BORDER_COLOR_INT_OPAQUE_WHITE}});
  return choose<VkBorderColor>("border colour", word,
                               {{"transparent_black", VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK},
                                {"opaque_black", VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK},
                                {"opaque_white", VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE}});
}

VkSamplerReductionMode reductionMode(const std::string& word) {
  return choose<VkSamplerReductionMode>(
      "reduction", word,
      {{"weighted_average", VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE},
       {"min", VK_SAMPLER_REDUCTION_MODE_MIN},
       {"max", VK_SAMPLER_REDUCTION_MODE_MAX}});
}

} // namespace

VkCompareOp compareOperation(const std::string& word) {
  return choose<VkCompareOp>("comparison", word,
                             {{"never", VK_COMPARE_OP_NEVER},
                              {"less", VK_COMPARE_OP_LESS},
                              {"less_or_equal", VK_COMPARE_OP_LESS_OR_EQUAL},
                              {"greater", VK_COMPARE_OP_GREATER},
                              {"greater_or_equal", VK_COMPARE_OP_GREATER_OR_EQUAL},
                              {"equal", VK_COMPARE_OP_EQUAL},
                              {"not_equal", VK_COMPARE_OP_NOT_EQUAL},
                              {"always", VK_COMPARE_OP_ALWAYS}});
}

void addFeatures(const Sampler& sampler, std::set<std::string>& features) {
  if (sampler.maxAnisotropy > 1)
    features.insert("samplerAnisotropy");
  if (sampler.reduction != "weighted_average")
    features.insert("samplerFilterMinmax");
}

VkSampler createSampler(Session& session, const Sampler& sampler, std::optional<bool> compares,
                        bool forIntegers) {
  const VkSamplerReductionModeCreateInfo reduction{
      .sType = VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO,
      .reductionMode = reductionMode(sampler.reduction)};
  const bool mipmapped = sampler.mipFilter != "none";
  const float deviceAnisotropy = session.instance().limits().maxSamplerAnisotropy;
  return session.create(
      vkCreateSampler, vkDestroySampler,
      {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
       .pNext = sampler.reduction != "weighted_average" ? &reduction : nullptr,
       .magFilter = filter(sampler.magFilter),
       .minFilter = filter(sampler.minFilter),
       .mipmapMode = mipmapMode(sampler.mipFilter),
       .addressModeU = addressMode(sampler.addressMode[0]),
       .addressModeV = addressMode(sampler.addressMode[1]),
       .addressModeW = addressMode(sampler.addressMode[2]),
       .mipLodBias = sampler.lodBias,
       .anisotropyEnable = sampler.maxAnisotropy > 1 ? VK_TRUE : VK_FALSE,
       .maxAnisotropy = std::min(sampler.maxAnisotropy, deviceAnisotropy),
       .compareEnable = compares.value_or(sampler.compare != "never") ? VK_TRUE : VK_FALSE,
       .compareOp = compareOperation(sampler.compare),
       .minLod = mipmapped ? sampler.minLod : 0,
       .maxLod = mipmapped ? sampler.maxLod : kBaseLevelOnly,
       .borderColor = borderColor(sampler.borderColor, forIntegers)});
}

} // namespace metal2vulkan::harness
