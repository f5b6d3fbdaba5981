#pragma once

#include <array>
#include <cstdint>

namespace metal2vulkan {

/// A sampler. The enumerations follow AIR's own numbering.
struct SamplerState {
  enum class Address : uint8_t { Border, Edge, Repeat, MirroredRepeat };
  enum class Filter : uint8_t { Nearest, Linear, Bicubic };
  enum class MipFilter : uint8_t { None, Nearest, Linear };
  enum class Compare : uint8_t {
    None,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    Always,
    Never
  };
  enum class Border : uint8_t { TransparentBlack, OpaqueBlack, OpaqueWhite };
  enum class Reduction : uint8_t { Average, Minimum, Maximum };

  std::array<Address, 3> address{};
  Filter magnification = Filter::Nearest;
  Filter minification = Filter::Nearest;
  MipFilter mip = MipFilter::None;
  bool pixelCoordinates = false;
  Compare compare = Compare::None;
  unsigned maxAnisotropy = 1;
  float minLevel = 0;
  float maxLevel = 0;
  float levelBias = 0;
  Border border = Border::TransparentBlack;
  Reduction reduction = Reduction::Average;

  bool operator==(const SamplerState&) const = default;
};

} // namespace metal2vulkan
