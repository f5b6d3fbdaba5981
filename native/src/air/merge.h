#pragma once

#include "air/reader.h"

#include <llvm/ADT/StringMap.h>

namespace metal2vulkan::air {

/// What a module defined or declared for others, by its own names. In another module it may have
/// had to take a new one.
using MergedSymbols = llvm::StringMap<llvm::GlobalValue*>;

/// Moves everything into a module of the same context. Only intrinsics are resolved.
MergedSymbols merge(llvm::Module& into, llvm::Module& from);

/// Merges LLVM text that the translator itself holds.
Result<MergedSymbols> addSupportCode(const LoadedModule& into, std::string_view text);

bool isIntrinsicName(llvm::StringRef name);

} // namespace metal2vulkan::air
