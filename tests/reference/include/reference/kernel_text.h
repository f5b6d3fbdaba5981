#pragma once

#include "reference/container.h"

#include <map>
#include <string>
#include <vector>

namespace metal2vulkan::reference {

/// A test kernel without the declarations and metadata that can be derived.
struct KernelText {
  std::string name;
  /// Each is `device TYPE NAME`, `constant TYPE NAME`, `threadgroup TYPE NAME`, `TEXTURE_TYPE
  /// NAME`, `sampler NAME` or `TYPE ATTRIBUTE NAME`, in MSL's words. Indices count from 0 for each
  /// kind. More attributes may follow the first, as in `half2 fragment_input flat NAME`.
  std::vector<std::string> parameters;
  /// LLVM instructions, without the last `ret void`.
  std::string body;
  /// Types, globals, functions and metadata; the numbers from `!100` are free.
  std::string globals{};
  Stage stage = Stage::Kernel;
  /// Each is `TYPE ATTRIBUTE NAME`, and the body defines `%NAME`.
  std::vector<std::string> results{};
};

/// The whole module as `.ll` text.
std::string toModule(const KernelText& kernel);

/// Replaces each `${KEY}`.
std::string substitute(std::string text, const std::map<std::string, std::string>& values);

} // namespace metal2vulkan::reference
