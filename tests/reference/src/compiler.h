#pragma once

#include "program.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace metal2vulkan::reference {

/// The state that the steps of `compile` share.
struct Compilation {
  llvm::Module& module;
  Program& program;
  llvm::Function* kernel = nullptr;
  /// The kernel and all that it calls, callers first.
  std::vector<llvm::Function*> functions{};
  std::vector<llvm::Function*> initializers{};
  llvm::DenseMap<const llvm::GlobalVariable*, uint32_t> variables{0};

  [[nodiscard]] llvm::Constant* hostAddress(const void* address) const;
  /// The running thread's frame at this offset.
  llvm::Value* frameAddress(llvm::IRBuilder<>& builder, uint32_t offset) const;
  /// `void yield(i32 callee)`, which marks a point until `makeResumable` replaces it.
  [[nodiscard]] llvm::FunctionCallee yieldMarker() const;
};

ValueType valueTypeOf(llvm::Type* type);

struct EntryNode {
  llvm::Function* function;
  llvm::MDNode* node;
  Stage stage;
};

std::vector<EntryNode> entryNodes(llvm::Module& module);

/// Gives each member of an imageblock, and each attribute of each control point, a parameter or a
/// result of its own. Their roles are followed by the member's offset, or by the point's number.
EntryNode flattenEntry(const EntryNode& entry);

/// Fills the program's signature and parameters from the untouched module.
void readSignature(Compilation& compilation, const llvm::MDNode& kernelNode);

/// Numbers the globals and writes out their initial bytes.
void collectGlobals(Compilation& compilation);

/// Makes every pointer a region and an offset, and sends every access and every call to an `air.*`
/// function through the runtime.
void instrument(Compilation& compilation, Arithmetic arithmetic);

/// Builds `i32 name(i32 point)` from the kernel.
void makeResumable(Compilation& compilation, llvm::StringRef name);

} // namespace metal2vulkan::reference
