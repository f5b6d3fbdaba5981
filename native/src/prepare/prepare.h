#pragma once

#include "air/metadata.h"
#include "air/reader.h"
#include "metal2vulkan/options.h"

#include <llvm/ADT/DenseMap.h>

namespace metal2vulkan::prepare {

/// A function without a body whose calls stand for a function constant left to specialization.
struct ConstantMarker {
  const air::ConstantDeclaration* constant = nullptr;
  /// Gives whether the constant is defined, not its value.
  bool isDefinedTest = false;
};

struct Prepared {
  /// The entry point, then the functions that are still called. Callers come before callees.
  std::vector<llvm::Function*> functions;
  llvm::DenseMap<const llvm::Function*, ConstantMarker> markers;
  std::vector<Diagnostic> warnings;
};

/// Binds the function constants, inlines and folds. Gives the settings of `entry` the values that
/// the static initialisers compute, where those are known.
Result<Prepared> prepareEntryPoint(const air::LoadedModule& module, air::EntryPoint& entry,
                                   const Options& options);

} // namespace metal2vulkan::prepare
