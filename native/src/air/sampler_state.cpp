#include "air/sampler_state.h"

#include <llvm/ADT/APFloat.h>

#include <algorithm>

namespace metal2vulkan::air {
namespace {

float halfAt(uint64_t word, unsigned position) {
  constexpr float kLargestHalf = 65504;
  const llvm::APFloat half(llvm::APFloat::IEEEhalf(), llvm::APInt(16, (word >> position) & 0xFFFF));
  return half.isNaN() ? 0 : std::clamp(half.convertToFloat(), -kLargestHalf, kLargestHalf);
}

} // namespace

bool decodeSampler(uint64_t first, uint64_t second, SamplerState& state) {
  bool known = true;
  const auto field = [&]<typename Enum>(unsigned position, unsigned width, Enum last) {
    const uint64_t value = (first >> position) & ((1U << width) - 1);
    known = known && value <= static_cast<uint64_t>(last);
    return known ? static_cast<Enum>(value) : last;
  };
  for (unsigned axis = 0; axis < 3; ++axis)
    state.address[axis] = field(3 * axis, 3, SamplerState::Address::MirroredRepeat);
  state.magnification = field(9, 2, SamplerState::Filter::Bicubic);
  state.minification = field(11, 2, SamplerState::Filter::Bicubic);
  state.mip = field(13, 2, SamplerState::MipFilter::Linear);
  state.pixelCoordinates = field(15, 1, true);
  state.compare = field(16, 4, SamplerState::Compare::Never);
  state.maxAnisotropy = field(20, 4, 15U) + 1;
  state.minLevel = halfAt(first, 24);
  state.maxLevel = halfAt(first, 40);
  state.border = field(56, 2, SamplerState::Border::OpaqueWhite);
  state.reduction = field(58, 2, SamplerState::Reduction::Maximum);
  state.levelBias = halfAt(second, 0);
  return known;
}

} // namespace metal2vulkan::air
