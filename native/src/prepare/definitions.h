#pragma once

#include "air/merge.h"
#include "air/metadata.h"
#include "air/symbols.h"

#include <map>

namespace metal2vulkan::prepare {

/// Where an entry point's module finds what it does not define.
struct LinkInputs {
  /// Those of its own library, then those of the further inputs.
  llvm::ArrayRef<air::Symbol> symbols;
  /// What the entry point's module was read from.
  const air::ModuleSource* own = nullptr;
};

/// Finds definitions by name, and merges the modules that hold them into the entry point's.
class Definitions {
public:
  Definitions(const air::LoadedModule& module, air::EntryPoint& entry, LinkInputs inputs)
      : module_(module), entry_(entry), inputs_(inputs) {}

  /// Null when no input defines it.
  Result<llvm::GlobalValue*> resolve(const llvm::GlobalValue& declaration);

  /// The function with what its metadata says.
  Result<air::EntryPoint> describe(const air::Symbol& symbol);

private:
  struct Merged {
    air::MergedSymbols symbols;
    llvm::StringMap<air::EntryPoint> described;
  };

  Result<const Merged*> include(const air::ModuleSource& source);
  Failure addConstants(const air::EntryPoint& linked);

  const air::LoadedModule& module_;
  air::EntryPoint& entry_;
  LinkInputs inputs_;
  std::map<const air::ModuleSource*, Merged> merged_;
  /// The same, in the order of their merging.
  std::vector<const Merged*> inOrder_;
  /// The names that merged symbols had in their own modules.
  llvm::DenseMap<const llvm::GlobalValue*, llvm::StringRef> formerNames_;
};

} // namespace metal2vulkan::prepare
