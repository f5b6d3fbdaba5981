// Vulkan's own conversions to and from half may round either way and flush denormals, so these work
// on the bits. Each float operation here has an exact result.

#include "passes/short_floats.h"

#include "ir/floats.h"

namespace metal2vulkan::passes {
namespace {

using ir::Expr;
using ir::Op;

constexpr uint32_t kSign = 0x80000000;
constexpr uint32_t kInfinity = 0x7F800000;
constexpr uint32_t kQuietBit = 0x00400000;

constexpr uint32_t kHalfSign = 0x8000;
constexpr uint32_t kHalfInfinity = 0x7C00;
constexpr uint32_t kHalfLeastNormal = 0x0400;
/// How many more bits a float's fraction has than a half's.
constexpr uint32_t kHalfShift = 13;
constexpr uint32_t kBiasDifference = (127U - 15U) << 23U;
/// As words: 2^-14, the least normal half, and 65520, from where a half rounds to infinity.
constexpr uint32_t kLeastNormalWord = 0x38800000;
constexpr uint32_t kOverflowWord = 0x477FF000;
/// Denormal halves are the multiples of this.
constexpr double kHalfStep = 0x1p-24;

Expr roundOffBits(Expr word, uint32_t count) {
  const uint32_t dropped = (1U << count) - 1;
  const Expr isOdd = (word >> count) & 1;
  return (word + (dropped >> 1U) + isOdd) & ~dropped;
}

Expr inHalfSteps(Expr magnitude) { return magnitude.asFloat() * (1 / kHalfStep); }

Expr roundMagnitudeToHalf(Expr magnitude) {
  const Expr denormal = (inHalfSteps(magnitude).apply(Op::RoundToEven) * kHalfStep).bits();
  const Expr normal = roundOffBits(magnitude, kHalfShift);
  const Expr finite = select(magnitude < kLeastNormalWord, denormal, normal);
  return select(magnitude < kOverflowWord, finite, kInfinity);
}

} // namespace

Expr expandShortFloat(Expr bits, ir::Type format) {
  const Expr word = bits.resized(32);
  if (format.kind == ir::Kind::BFloat)
    return word << 16;
  const Expr magnitude = word & (kHalfSign - 1);
  const Expr shifted = magnitude << kHalfShift;
  const Expr denormal = (magnitude.cast(Op::UToF, ir::kF32) * kHalfStep).bits();
  const Expr finite = select(magnitude < kHalfLeastNormal, denormal, shifted + kBiasDifference);
  return select(magnitude < kHalfInfinity, finite, shifted | kInfinity) |
         ((word & kHalfSign) << 16);
}

uint32_t expandShortFloat(uint16_t bits, ir::Type format) {
  const uint32_t word = bits;
  if (format.kind == ir::Kind::BFloat)
    return word << 16U;
  if ((word & kHalfInfinity) == kHalfInfinity)
    return (word & kHalfSign) << 16U | kInfinity | word << kHalfShift;
  return static_cast<uint32_t>(ir::toFloatBits(ir::kF32, ir::fromFloatBits(format, bits)));
}

Expr packShortFloat(Expr word, ir::Type format) {
  if (format.kind == ir::Kind::BFloat)
    return (word >> 16).resized(16);
  const Expr magnitude = word & ~kSign;
  const Expr denormal = inHalfSteps(min(magnitude, kLeastNormalWord)).cast(Op::FToU, ir::kI32);
  const Expr rebiased = select(magnitude < kInfinity, magnitude - kBiasDifference, magnitude);
  const Expr packed =
      select(magnitude < kLeastNormalWord, denormal, (rebiased >> kHalfShift) & (kHalfSign - 1));
  return (packed | ((word >> 16) & kHalfSign)).resized(16);
}

Expr roundToShortFloat(Expr value, ir::Type format) {
  const bool isBfloat = format.kind == ir::Kind::BFloat;
  const Expr word = value.bits();
  const Expr magnitude = word & ~kSign;
  const Expr rounded =
      isBfloat ? roundOffBits(word, 16) : roundMagnitudeToHalf(magnitude) | (word & kSign);
  const Expr quietNan = (word | kQuietBit) & (~0U << (isBfloat ? 16 : kHalfShift));
  return select(magnitude > kInfinity, quietNan, rounded);
}

ir::Value convertToHalf(ir::Builder& builder, const ir::Instruction& conversion) {
  const Expr wide(builder, builder.cast(conversion.op, ir::kF32, conversion.operands[0]));
  return builder.emit(Op::FConvert, conversion.type, {roundToShortFloat(wide, ir::kF16).asFloat()});
}

} // namespace metal2vulkan::passes
