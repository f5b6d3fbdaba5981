#pragma once

#include <cstdint>

namespace metal2vulkan::reference {

/// What one lane of a value is in memory.
enum class Scalar : uint8_t {
  None,
  Int8,
  Int16,
  Int32,
  Int64,
  Address,
  Half,
  BFloat,
  Float,
  Double
};

constexpr bool isReal(Scalar scalar) { return scalar >= Scalar::Half; }

constexpr uint32_t byteSize(Scalar scalar) {
  constexpr uint32_t sizes[] = {0, 1, 2, 4, 8, 8, 2, 2, 4, 8};
  return sizes[static_cast<int>(scalar)];
}

constexpr uint64_t lowBits(uint32_t count) { return count >= 64 ? ~0ULL : (1ULL << count) - 1; }

constexpr int64_t signExtend(uint64_t value, uint32_t bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

/// A well-spread function of two numbers, the source of all randomness here.
constexpr uint64_t mix(uint64_t first, uint64_t second) {
  uint64_t state = (first * 0x9E3779B97F4A7C15ULL) + second + 0x632BE59BD9B4E019ULL;
  state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9ULL;
  state = (state ^ (state >> 27)) * 0x94D049BB133111EBULL;
  return state ^ (state >> 31);
}

double decodeReal(Scalar format, uint64_t bits);
/// Rounds to nearest, ties to even.
uint64_t encodeReal(Scalar format, double value);
double roundToNearest(Scalar format, double value);
/// The distance between neighbouring numbers of the format at this magnitude.
double unitInLastPlace(Scalar format, double value);
double smallestNormal(Scalar format);
double largestFinite(Scalar format);

} // namespace metal2vulkan::reference
