#pragma once

// Each module has struct types of its own, so one signature can be two LLVM types. These take
// values apart into their scalars, vectors and pointers, and put them together again.

#include <llvm/IR/IRBuilder.h>

namespace metal2vulkan::prepare {

using CodeBuilder = llvm::IRBuilder<>;
using TypeList = llvm::SmallVector<llvm::Type*, 8>;

/// Empty for a type that has none, or too many to pass.
TypeList leafTypesOf(llvm::ArrayRef<llvm::Type*> types);

/// Whether `count` parameters from `first` on have these leaves.
bool hasLeaves(llvm::ArrayRef<llvm::Type*> parameters, size_t first, size_t count,
               const TypeList& leaves);

/// Whether a call of this type can be made to the function.
bool fits(llvm::FunctionType* call, const llvm::Function& callee);

/// The value as another type that has the same leaves.
llvm::Value* repack(CodeBuilder& builder, llvm::Value* value, llvm::Type* type);

/// Takes arguments that have the leaves of the callee's parameters.
llvm::CallInst* callAdapted(CodeBuilder& builder, llvm::Function& callee,
                            llvm::ArrayRef<llvm::Value*> arguments);

/// A builder that inserts before the call, and gives each instruction its source position.
void insertAt(CodeBuilder& builder, llvm::CallInst& call);

/// Takes null for a call without a result.
void replaceCall(llvm::CallInst& call, llvm::Value* result);

} // namespace metal2vulkan::prepare
