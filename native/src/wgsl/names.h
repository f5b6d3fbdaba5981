#pragma once

#include <llvm/ADT/StringMap.h>

#include <string>

namespace metal2vulkan::wgsl {

/// Hands out identifiers that differ from one another and from every word that WGSL has a use for.
class Names {
public:
  /// Any text will do. The result is as close to it as WGSL allows.
  std::string unique(llvm::StringRef wanted);
  /// The stem with the next number that is free.
  std::string numbered(llvm::StringRef stem);

private:
  /// For each name, the last number that was tried after it.
  llvm::StringMap<unsigned> taken_;
};

/// The function's or the variable's own name within a C++ symbol. Other text stays as it is.
llvm::StringRef unmangled(llvm::StringRef symbol);

} // namespace metal2vulkan::wgsl
