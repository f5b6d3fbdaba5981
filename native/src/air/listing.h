#pragma once

#include "air/reader.h"

namespace metal2vulkan::air {

/// A module as `.ll` text that translates as the module does.
struct Listing {
  std::string text;
  /// By a function's name, the line of each instruction of its checked body.
  llvm::StringMap<std::vector<uint32_t>> lines;
};

/// Text stays as it is. Bitcode is printed without hints and debug info, and where that had a
/// position, the instruction ends in a comment such as `; blur.metal:12`.
Result<Listing> listModule(const ModuleSource& source);

} // namespace metal2vulkan::air
