#include "reference/numbers.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace metal2vulkan::reference {
namespace {

struct Format {
  int fractionBits;
  int maxExponent;
};

constexpr Format formatOf(Scalar scalar) {
  switch (scalar) {
  case Scalar::Half:
    return {10, 15};
  case Scalar::BFloat:
    return {7, 127};
  case Scalar::Float:
    return {23, 127};
  default:
    return {52, 1023};
  }
}

double powerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(std::max(exponent + 1023, 1)) << 52);
}

int exponentOf(double value) {
  return static_cast<int>((std::bit_cast<uint64_t>(value) >> 52) & 0x7FF) - 1023;
}

double decodeHalf(uint64_t bits) {
  const int exponent = static_cast<int>((bits >> 10) & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude = fraction * 0x1p-24;
  if (exponent == 31)
    magnitude = fraction == 0 ? INFINITY : NAN;
  else if (exponent != 0)
    magnitude = (1024 + fraction) * powerOfTwo(exponent - 25);
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

uint64_t encodeHalf(double rounded) {
  const uint64_t sign = std::signbit(rounded) ? 0x8000 : 0;
  if (!std::isfinite(rounded))
    return sign | (std::isnan(rounded) ? 0x7E00 : 0x7C00);
  const int exponent = std::max(exponentOf(rounded), -14);
  const auto significand = static_cast<uint64_t>(std::fabs(rounded) * powerOfTwo(10 - exponent));
  return sign | ((static_cast<uint64_t>(exponent + 14) << 10) + significand);
}

} // namespace

double smallestNormal(Scalar format) { return powerOfTwo(1 - formatOf(format).maxExponent); }

double largestFinite(Scalar format) {
  const auto [fractionBits, maxExponent] = formatOf(format);
  return (2 - powerOfTwo(-fractionBits)) * powerOfTwo(maxExponent);
}

double unitInLastPlace(Scalar format, double value) {
  const auto [fractionBits, maxExponent] = formatOf(format);
  return powerOfTwo(std::clamp(exponentOf(value), 1 - maxExponent, maxExponent) - fractionBits);
}

double roundToNearest(Scalar format, double value) {
  if (format == Scalar::Double)
    return value;
  // A double this large has the format's unit as its own, so adding it rounds.
  const double shifter = unitInLastPlace(format, value) * 0x1p52;
  const double magnitude = (std::fabs(value) + shifter) - shifter;
  return std::copysign(magnitude > largestFinite(format) ? INFINITY : magnitude, value);
}

double decodeReal(Scalar format, uint64_t bits) {
  switch (format) {
  case Scalar::Half:
    return decodeHalf(bits);
  case Scalar::BFloat:
    return std::bit_cast<float>(static_cast<uint32_t>(bits << 16));
  case Scalar::Float:
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  default:
    return std::bit_cast<double>(bits);
  }
}

uint64_t encodeReal(Scalar format, double value) {
  switch (format) {
  case Scalar::Half:
    return encodeHalf(roundToNearest(format, value));
  case Scalar::BFloat:
    return std::bit_cast<uint32_t>(static_cast<float>(roundToNearest(format, value))) >> 16;
  case Scalar::Float:
    return std::bit_cast<uint32_t>(static_cast<float>(value));
  default:
    return std::bit_cast<uint64_t>(value);
  }
}

} // namespace metal2vulkan::reference
