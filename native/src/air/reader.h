#pragma once

#include "air/container.h"
#include "support/errors.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <memory>

namespace llvm {
class AsmParserContext;
} // namespace llvm

namespace metal2vulkan::air {

/// A module with its LLVM context. Function bodies are read from bitcode on demand.
class LoadedModule {
public:
  /// For text, `positions` learns where each instruction stands.
  static Result<LoadedModule> load(const ModuleSource& source,
                                   llvm::AsmParserContext* positions = nullptr);

  LoadedModule(LoadedModule&&) = default;
  /// It would free the context before the module.
  LoadedModule& operator=(LoadedModule&&) = delete;

  llvm::Module& operator*() const { return *module_; }
  llvm::Module* operator->() const { return module_.get(); }

  Failure readBody(llvm::Function& function) const;
  /// Reads the body, drops the hints and debug info that do not affect its meaning, and verifies
  /// it. A second call does nothing.
  Failure readCheckedBody(llvm::Function& function) const;
  /// Has each checked body carry its listing's lines, for `airLineOf`.
  void trackLines(const llvm::StringMap<std::vector<uint32_t>>& lines);

  /// Reads another module into the same context, with all its bodies, which are not yet checked.
  Result<std::unique_ptr<llvm::Module>> readBeside(const ModuleSource& source) const;

  /// An empty module in the same context, for copies of checked bodies.
  LoadedModule emptySibling() const;
  void markChecked(const llvm::Function& function) { checked_.insert(&function); }

private:
  LoadedModule() = default;

  std::shared_ptr<llvm::LLVMContext> context_;
  std::unique_ptr<llvm::Module> module_;
  bool isText_ = false;
  llvm::DenseMap<const llvm::Function*, std::vector<uint32_t>> lines_;
  mutable llvm::DenseSet<const llvm::Function*> checked_;
};

Failure checkHash(const ModuleSource& source);

/// Drops the hints and the metadata of a body, apart from what `locationOf` and `asksToUnroll`
/// read.
void dropAnnotations(llvm::Function& function);

/// The kinds of metadata that `locationOf` and `airLineOf` read.
std::array<unsigned, 2> positionKinds(llvm::LLVMContext& context);

/// Where the MSL of an instruction of a checked body stands, if the module had debug info.
std::optional<SourceLocation> locationOf(const llvm::Instruction& instruction);
/// The instruction's line in the module's listing, if lines are tracked; else zero.
uint32_t airLineOf(const llvm::Instruction& instruction);

} // namespace metal2vulkan::air
