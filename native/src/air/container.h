#pragma once

#include "metal2vulkan/library.h"

#include <array>
#include <optional>
#include <string_view>
#include <vector>

namespace metal2vulkan::air {

/// One LLVM module, as a view of the input.
struct ModuleSource {
  std::string_view bytes;
  bool isText = false;
  /// For text, the lines of the input that come before it.
  unsigned linesBefore = 0;
  /// The SHA-256 that a metallib records; empty when there is none to trust.
  std::string_view hash;
  /// The `.tar.bz2` of the MSL that it was compiled from, where a metallib embeds that.
  std::string_view sourceArchive;
};

struct ListedFunction {
  FunctionInfo info;
  /// Indexes `Container::modules`.
  size_t module = 0;
};

struct Container {
  std::vector<ModuleSource> modules;
  /// A metallib lists its functions. Otherwise only the modules can tell.
  std::optional<std::vector<ListedFunction>> functions;
};

/// Finds the modules in a metallib, a universal file, bitcode or text, by its content.
Result<Container> readContainer(std::string_view bytes);

} // namespace metal2vulkan::air
