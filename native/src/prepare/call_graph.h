#pragma once

#include "air/reader.h"

#include <llvm/IR/Instructions.h>

namespace metal2vulkan::prepare {

/// The callee, if the call is direct and the module has its body.
inline llvm::Function* definedCallee(const llvm::CallInst& call) {
  llvm::Function* callee = call.getCalledFunction();
  return callee && !callee->isDeclaration() ? callee : nullptr;
}

std::vector<llvm::CallInst*> callsToDefinitions(llvm::Function& function);

/// Reads all that an entry point, itself already read, can call. Gives callers before their
/// callees, and refuses recursion.
Result<std::vector<llvm::Function*>> readReachableFunctions(const air::LoadedModule& module,
                                                            llvm::Function& entry);

} // namespace metal2vulkan::prepare
