#pragma once

#include "air/metadata.h"

#include <llvm/IR/Instructions.h>

namespace metal2vulkan::prepare {

/// Whether the static initialisers may give the global its value.
bool isInitializedAtRunTime(const llvm::GlobalVariable& global);

/// Runs a module's static initialisers at the top of its entry point, so that what they compute
/// becomes ordinary values, and reads back the argument settings that depend on them.
class StaticInitializers {
public:
  /// Adds the calls to the entry point.
  explicit StaticInitializers(air::EntryPoint& entry);

  /// Once every function that uses them is inlined, makes locals of the initialised globals.
  void localizeGlobals() const;

  /// After folding, fills in the settings that have become constants.
  void readSettings();

private:
  llvm::Function& function_;
  std::vector<air::Setting*> settings_;
  /// Called once, to keep each setting's value alive as an operand.
  llvm::Function* probe_ = nullptr;
};

} // namespace metal2vulkan::prepare
