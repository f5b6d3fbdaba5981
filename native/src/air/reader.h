#pragma once

#include "air/container.h"
#include "support/errors.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <memory>

namespace metal2vulkan::air {

/// A module in an LLVM context of its own. Function bodies are read from bitcode on demand.
class LoadedModule {
public:
  static Result<LoadedModule> load(const ModuleSource& source);

  llvm::Module& operator*() const { return *module_; }
  llvm::Module* operator->() const { return module_.get(); }

  Failure readBody(llvm::Function& function) const;
  /// Reads the body, drops the hints and debug info that do not affect its meaning, and verifies
  /// it.
  Failure readCheckedBody(llvm::Function& function) const;

private:
  LoadedModule() = default;

  std::unique_ptr<llvm::LLVMContext> context_;
  std::unique_ptr<llvm::Module> module_;
  bool isText_ = false;
};

Failure checkHash(const ModuleSource& source);

/// Where the MSL of an instruction of a checked body stands, if the module had debug info.
std::optional<SourceLocation> locationOf(const llvm::Instruction& instruction);

} // namespace metal2vulkan::air
