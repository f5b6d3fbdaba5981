#pragma once

#include "inputs.h"

#include <ostream>

namespace metal2vulkan::differential {

/// A kernel counts as compared only if this part of its reachable blocks ran.
constexpr double kLeastCoverage = 0.7;

struct Plan {
  /// Inputs with one right answer each, which together run as many blocks as were found.
  std::vector<Recipe> recipes;
  /// Why inputs were most often rejected, as `kind: example`.
  std::string obstacle;
};

/// Searches for inputs on the reference alone: random guesses, then changes to those that ran new
/// blocks. Its budget counts steps, so the result does not depend on the machine.
Plan findInputs(reference::Kernel& kernel, const Hints& hints, const HostState& host, uint64_t seed,
                std::ostream* log);

std::string toText(const Plan& plan);
Plan planFromText(const std::string& text);

} // namespace metal2vulkan::differential
