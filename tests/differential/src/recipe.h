#pragma once

#include "hints.h"
#include "values.h"

#include <optional>

namespace metal2vulkan::differential {

/// With the hints, this determines a whole input.
struct Recipe {
  uint64_t seed = 0;
  /// The decisions that the search has made anew, by name. The seed makes the others.
  std::map<std::string, uint64_t> rolls;
};

/// Gives each name its value under a recipe, and remembers which decisions that took.
class Decisions {
public:
  Decisions(const Recipe& recipe, const Hints& hints, const reference::Signature& signature)
      : recipe_(recipe), hints_(hints), signature_(signature) {}

  Choice choose(const std::string& name);
  [[nodiscard]] uint64_t noise(const std::string& name, uint64_t index) const;

  [[nodiscard]] const Expression* hint(const std::string& name) const;
  /// The hint's value for this element of an array.
  std::optional<double> hinted(const std::string& name, uint64_t index = 0);
  /// The hint's value, or an invented one.
  double setting(const std::string& name, bool isReal = false, uint64_t index = 0);

  [[nodiscard]] std::vector<std::string> made() const;
  /// The settings that were read, for people.
  [[nodiscard]] std::string describe() const;

private:
  const Recipe& recipe_;
  const Hints& hints_;
  const reference::Signature& signature_;
  std::map<std::string, Choice> choices_;
  std::map<std::string, double> settings_;
  unsigned depth_ = 0;
};

} // namespace metal2vulkan::differential
