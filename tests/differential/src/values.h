#pragma once

#include "reference/signature.h"

#include <span>
#include <string_view>

/// Plausible values for inputs about which nothing is known but a name and a type.
namespace metal2vulkan::differential {

using reference::mix;
using reference::Scalar;

uint64_t hashOf(std::string_view text);

template <typename List> auto oneOf(uint64_t roll, const List& list) {
  return std::data(list)[roll % std::size(list)];
}
template <typename T> T oneOf(uint64_t roll, std::initializer_list<T> list) {
  return list.begin()[roll % list.size()];
}

/// One decision of the search.
struct Choice {
  uint64_t roll = 0;
  /// Shared by all decisions of a recipe, so that its first guesses resemble one another.
  uint64_t style = 0;
  /// The search has changed it, so it may be anything.
  bool mutated = false;
};

/// A size, a count, a flag or a factor.
double inventSetting(const Choice& choice, std::string_view name, bool isReal,
                     const reference::Signature& signature);

/// The bits of one element of an array. `noise` differs for each element.
uint64_t inventData(const Choice& choice, Scalar scalar, uint64_t index, uint64_t noise,
                    const reference::Signature& signature);

/// The bits of a value at which arithmetic tends to go wrong, or of a random one.
uint64_t inventEdge(Scalar scalar, uint64_t noise);

uint64_t encode(Scalar scalar, double value);

/// Changes each 32-bit channel of a texture of this MSL type to a value that 16 bits hold exactly.
void narrowTexels(std::span<uint8_t> texels, std::string_view type);

} // namespace metal2vulkan::differential
