#pragma once

#include "ir/interface.h"

#include <string_view>

namespace metal2vulkan::ir {

/// A pixel format that a module can declare for a storage image.
struct ImageFormat {
  /// The case of `MTLPixelFormat`.
  std::string_view name;
  /// SPIR-V's number for it.
  uint32_t spirv;
  /// Whether it needs `shaderStorageImageExtendedFormats`.
  bool extended;

  SampleType sampleType() const;
};

/// Null when SPIR-V has no such format.
const ImageFormat* findImageFormat(std::string_view name);

} // namespace metal2vulkan::ir
