#pragma once

// A function table is a buffer of ids that the host fills; docs/linking.md gives its layout.

#include "air/intrinsic.h"
#include "air/metadata.h"
#include "prepare/adapted_calls.h"

namespace metal2vulkan::prepare {

struct TableFunction {
  /// What a table holds for it. Zero is no function.
  uint32_t id = 0;
  air::EntryPoint signature;
};
using LinkedFunctions = std::vector<TableFunction>;

/// The addresses that an intersection function table starts with.
constexpr uint32_t kTableBuffers = 32;

/// Makes a buffer of an argument that is a function table or an acceleration structure.
void describeAsBuffer(air::Argument& argument);

// Each leaves a call alone whose operands it does not know.
void expandTableQuery(llvm::CallInst& call, const air::Intrinsic& intrinsic);
void expandTableLookup(llvm::CallInst& call, const LinkedFunctions& functions);

/// Compares the pointer with each of the targets that fits the call. If it is none of them, which
/// Metal leaves undefined, nothing is called and the result is zero.
void expandIndirectCall(llvm::CallInst& call, llvm::ArrayRef<llvm::Function*> targets);

/// The warning for code that still has a call through a pointer with no target at all.
std::optional<Diagnostic> warnOfUnlinkedCalls(llvm::ArrayRef<llvm::Function*> functions);

} // namespace metal2vulkan::prepare
