#pragma once

#include "expression.h"

#include <map>

namespace metal2vulkan::differential {

/// What is known about one kernel's inputs, by name.
struct Hints {
  std::map<std::string, Expression> values;
  /// The lines that they came from, which the cache is keyed by.
  std::string text;
};

/// Reads the sections of a hints file that match the name of the kernel or of its library; later
/// lines replace earlier ones.
/// Throws `std::invalid_argument`.
Hints readHints(const std::string& text, const std::string& kernel, const std::string& library);

} // namespace metal2vulkan::differential
