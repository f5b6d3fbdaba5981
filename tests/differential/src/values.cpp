#include "values.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace metal2vulkan::differential {
namespace {

using reference::encodeReal;

int64_t anyInteger(uint64_t roll, const reference::Signature& signature) {
  const uint64_t rest = roll >> 8;
  switch (roll % 8) {
  case 0:
  case 1:
    return static_cast<int64_t>(rest % 9);
  case 2:
    return oneOf(rest, {0, 0, 1, 1, 1, 2, -1});
  case 3:
    return static_cast<int64_t>(rest % 80);
  case 4:
    return int64_t{1} << (rest % 13);
  case 5:
    return static_cast<int64_t>(4 * (rest % 300));
  default:
    if (signature.testedValues.empty())
      return static_cast<int64_t>(rest % 5);
    return static_cast<int64_t>(oneOf(rest, signature.testedValues) +
                                oneOf(rest >> 20, {0ULL, 0ULL, 0ULL, 1ULL, ~0ULL}));
  }
}

bool soundsLarge(std::string_view name) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"tride", "itch", "ount", "apacity", "max", "total"},
      [&](std::string_view word) { return name.contains(word); });
}

int64_t firstGuess(const Choice& choice, std::string_view name) {
  if (choice.style % 2 == 0 && soundsLarge(name))
    return oneOf(choice.roll, {64, 100, 256, 1024});
  switch ((choice.style / 2) % 7) {
  case 0:
    return oneOf(choice.roll, {2, 3, 4, 5});
  case 1:
    return 4;
  case 2:
    return oneOf(choice.roll, {8, 16, 32, 64});
  case 3:
    return oneOf(choice.roll, {1, 2});
  case 4:
    return oneOf(choice.roll, {0, 1, 2, 3, 4, 8});
  case 5:
    return 1;
  default:
    return oneOf(choice.roll, {0, 64, 256, 1000});
  }
}

/// From 0 up to 1.
double fraction(uint64_t noise) { return static_cast<double>(noise >> 40) * 0x1p-24; }

double realData(const Choice& choice, uint64_t noise) {
  // Small multiples of a power of two add and multiply exactly, in any order.
  const double coarse = static_cast<double>(noise % 65) / 16;
  switch (choice.roll % (choice.mutated ? 10 : 4)) {
  case 0:
    return coarse - 2;
  case 1:
    return (coarse / 2) + 0.03125;
  case 2:
    return (2 * fraction(noise)) - 1;
  case 3:
    return fraction(noise);
  case 4:
    return (coarse - 2) * 32;
  case 5:
    return coarse * 16;
  case 6:
    return (coarse - 2) / 16;
  case 7:
    return oneOf(noise, {0.0, 0.0, 1.0, -1.0, 0.5});
  case 8:
    return std::ldexp(coarse - 2, static_cast<int>((noise >> 8) % 16) - 10);
  default:
    return oneOf(choice.roll >> 8, {0.0, 1.0, -1.0, 0.5, 4.0});
  }
}

uint64_t integerData(const Choice& choice, uint64_t index, uint64_t noise,
                     const reference::Signature& signature) {
  const auto setting = static_cast<uint64_t>(anyInteger(choice.roll >> 8, signature));
  if (!choice.mutated && choice.style % 3 == 0)
    return noise;
  switch (choice.roll % (choice.mutated ? 12 : 5)) {
  case 0:
    return noise % 4;
  case 1:
    return noise % 16;
  case 2:
    return noise % 256;
  case 3:
    return index;
  case 4:
    // Any float or half within these bytes is finite and modest.
    return noise & 0xBBFFBBFFBBFFBBFFULL;
  case 5:
    return noise;
  case 6:
    return setting;
  case 7:
    return noise % std::max<uint64_t>(setting, 2);
  case 8:
    return index * setting;
  case 9:
    return index / std::max<uint64_t>(setting, 2);
  case 10:
    return anyInteger(noise, signature);
  default:
    return oneOf(noise, {0ULL, 0ULL, 1ULL, ~0ULL});
  }
}

double realEdge(Scalar scalar, uint64_t noise) {
  const double sign = (noise & 1) != 0 ? -1 : 1;
  const uint64_t rest = noise >> 8;
  const double largest = reference::largestFinite(scalar);
  const double belowOne = 1 - reference::unitInLastPlace(scalar, 0.5);
  const double lastFraction = 0.5 / reference::unitInLastPlace(scalar, 1);
  switch ((noise >> 1) % 8) {
  case 0:
    return sign * oneOf<double>(
                      rest, {0, 0, 1, INFINITY, NAN, largest, reference::smallestNormal(scalar)});
  case 1:
    return sign * oneOf<double>(rest, {0.5, 1.5, 2.5, 2, 3, belowOne, belowOne / 2,
                                       lastFraction + 0.5, (2 * lastFraction) + 1, 1e-7, 1e-10});
  case 2:
    return sign * oneOf<double>(rest, {127, 128, 255.5, 256, 32767, 32768, 65504, 65520, 65536,
                                       0x1p31, 0x1p32, 0x1p63, 0x1p64});
  case 3:
    return sign * std::ldexp(1 + fraction(noise), static_cast<int>(rest % 48) - 24);
  case 4:
    return sign * static_cast<double>(rest % 41) / 4;
  case 5:
    return sign * 12 * fraction(noise);
  default:
    return sign * fraction(noise);
  }
}

} // namespace

uint64_t hashOf(std::string_view text) {
  uint64_t hash = 0;
  for (const char letter : text)
    hash = mix(hash, static_cast<uint8_t>(letter));
  return hash;
}

uint64_t encode(Scalar scalar, double value) {
  if (isReal(scalar))
    return encodeReal(scalar, value);
  return std::fabs(value) < 0x1p63 ? static_cast<uint64_t>(static_cast<int64_t>(value)) : ~0ULL;
}

void narrowTexels(std::span<uint8_t> texels, std::string_view type) {
  constexpr uint32_t kSign = 0x80000000;
  constexpr uint32_t kLeastHalf = 0x38800000;
  constexpr uint32_t kGreatestHalf = 0x477FE000;
  constexpr uint32_t kBitsOfHalf = 0xFFFFE000;
  const std::string_view channel = type.substr(type.find('<') + 1);
  for (size_t at = 0; at < texels.size(); at += 4) {
    uint32_t word = 0;
    std::memcpy(&word, &texels[at], 4);
    if (channel.starts_with('u'))
      word = static_cast<uint16_t>(word);
    else if (channel.starts_with("int") || channel.starts_with("short"))
      word = static_cast<int16_t>(word);
    else if ((word & ~kSign) != 0)
      word = (word & kSign) | (std::clamp(word & ~kSign, kLeastHalf, kGreatestHalf) & kBitsOfHalf);
    std::memcpy(&texels[at], &word, 4);
  }
}

double inventSetting(const Choice& choice, std::string_view name, bool isReal,
                     const reference::Signature& signature) {
  if (!isReal)
    return static_cast<double>(choice.mutated ? anyInteger(choice.roll, signature)
                                              : firstGuess(choice, name));
  if (choice.mutated)
    return oneOf<double>(choice.roll,
                         {0, 0, 1, 1, -1, -0.5, 0.001, 0.1, 0.5, 2, 4, 10, 64, 500, -10});
  return oneOf<double>(choice.roll, {1, 0.5, 2, 0.25, 1.5, 0.75});
}

uint64_t inventData(const Choice& choice, Scalar scalar, uint64_t index, uint64_t noise,
                    const reference::Signature& signature) {
  return isReal(scalar) ? encodeReal(scalar, realData(choice, noise))
                        : integerData(choice, index, noise, signature);
}

uint64_t inventEdge(Scalar scalar, uint64_t noise) {
  if (isReal(scalar))
    return encodeReal(scalar, realEdge(scalar, noise));
  const uint32_t bits = 8 * byteSize(scalar);
  const uint64_t rest = mix(noise, 0);
  const uint64_t top = 1ULL << (bits - 1);
  switch (noise % 6) {
  case 0:
    return oneOf<uint64_t>(rest, {0, 0, 1, 2, ~0ULL, ~1ULL, top, top - 1, top + 1});
  case 1:
    return (1ULL << (rest % bits)) + oneOf(rest >> 8, {0ULL, 1ULL, ~0ULL});
  case 2:
    return rest % (bits + 2);
  case 3:
    return static_cast<uint64_t>(static_cast<int64_t>(rest) >> (noise >> 58));
  default:
    return rest;
  }
}

} // namespace metal2vulkan::differential
