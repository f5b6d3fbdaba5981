#include "ir/image_formats.h"

#include <spirv/unified1/spirv.hpp11>

#include <algorithm>
#include <array>

namespace metal2vulkan::ir {
namespace {

using enum spv::ImageFormat;

constexpr ImageFormat basic(std::string_view name, spv::ImageFormat format) {
  return {name, static_cast<uint32_t>(format), false};
}

constexpr ImageFormat extended(std::string_view name, spv::ImageFormat format) {
  return {name, static_cast<uint32_t>(format), true};
}

constexpr std::array kFormats{
    extended("r8Unorm", R8),
    extended("r8Snorm", R8Snorm),
    extended("r8Uint", R8ui),
    extended("r8Sint", R8i),
    extended("r16Unorm", R16),
    extended("r16Snorm", R16Snorm),
    extended("r16Float", R16f),
    extended("r16Uint", R16ui),
    extended("r16Sint", R16i),
    basic("r32Float", R32f),
    basic("r32Uint", R32ui),
    basic("r32Sint", R32i),
    extended("rg8Unorm", Rg8),
    extended("rg8Snorm", Rg8Snorm),
    extended("rg8Uint", Rg8ui),
    extended("rg8Sint", Rg8i),
    extended("rg16Unorm", Rg16),
    extended("rg16Snorm", Rg16Snorm),
    extended("rg16Float", Rg16f),
    extended("rg16Uint", Rg16ui),
    extended("rg16Sint", Rg16i),
    extended("rg32Float", Rg32f),
    extended("rg32Uint", Rg32ui),
    extended("rg32Sint", Rg32i),
    basic("rgba8Unorm", Rgba8),
    basic("rgba8Snorm", Rgba8Snorm),
    basic("rgba8Uint", Rgba8ui),
    basic("rgba8Sint", Rgba8i),
    extended("rgba16Unorm", Rgba16),
    extended("rgba16Snorm", Rgba16Snorm),
    basic("rgba16Float", Rgba16f),
    basic("rgba16Uint", Rgba16ui),
    basic("rgba16Sint", Rgba16i),
    basic("rgba32Float", Rgba32f),
    basic("rgba32Uint", Rgba32ui),
    basic("rgba32Sint", Rgba32i),
    extended("rgb10a2Unorm", Rgb10A2),
    extended("rgb10a2Uint", Rgb10a2ui),
    extended("rg11b10Float", R11fG11fB10f),
};

} // namespace

SampleType ImageFormat::sampleType() const {
  if (name.ends_with("Uint"))
    return SampleType::Uint;
  return name.ends_with("Sint") ? SampleType::Sint : SampleType::Float;
}

const ImageFormat* findImageFormat(std::string_view name) {
  const auto format = std::ranges::find(kFormats, name, &ImageFormat::name);
  return format == kFormats.end() ? nullptr : &*format;
}

} // namespace metal2vulkan::ir
