#pragma once

#include "harness/gpu.h"

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace metal2vulkan::harness {

[[noreturn]] inline void badJob(const std::string& message) {
  throw Error(Error::Kind::Job, message);
}

[[noreturn]] inline void unsupported(const std::string& message) {
  throw Error(Error::Kind::Unsupported, message);
}

/// The value that `word` stands for. `what` names the field for the error.
template <typename T>
T choose(std::string_view what, std::string_view word,
         std::initializer_list<std::pair<std::string_view, T>> choices) {
  for (const auto& [name, value] : choices)
    if (name == word)
      return value;
  badJob("unknown " + std::string(what) + " '" + std::string(word) + "'");
}

} // namespace metal2vulkan::harness
