#pragma once

#include "lower/context.h"

namespace metal2vulkan::lower {

/// A pointer at run time. `tag` says which of its roots it leads to. It is `offset` bytes into that
/// root, or at `address` when the root is the one for device addresses.
struct Pointer {
  const RootSet* roots = nullptr;
  ir::Value tag = nullptr;
  ir::Value offset = nullptr;
  ir::Value address = nullptr;

  bool mayBe(RootId root) const { return llvm::is_contained(*roots, root); }
  ir::Values leaves() const { return {tag, offset, address}; }
};

constexpr size_t kPointerLeaves = 3;

Pointer pointerOf(Context& context, const llvm::Value* value);

/// Replaces the leaves that the roots settle with constants, which spares variables and selects.
ir::Values settlePointer(Context& context, const RootSet& roots, Leaves leaves);

/// Moves on by a signed `count` of `stride` bytes.
Pointer advance(Context& context, Pointer pointer, ir::Value count, uint64_t stride = 1);
Pointer advance(Context& context, const Pointer& pointer, uint64_t bytes);

/// Runs `body` for the one of `choices` that the pointer leads to, and gives its results.
ir::Values branchOnRoot(Context& context, const Pointer& pointer, llvm::ArrayRef<RootId> choices,
                        llvm::ArrayRef<ir::Type> results,
                        llvm::function_ref<ir::Values(RootId)> body);

/// The same without a branch: `compute` runs for each choice.
ir::Value selectByRoot(Context& context, const Pointer& pointer, llvm::ArrayRef<RootId> choices,
                       llvm::function_ref<ir::Value(RootId)> compute);

ir::Value isNull(Context& context, const Pointer& pointer);
ir::Value comparePointers(Context& context, llvm::CmpInst::Predicate predicate, const Pointer& left,
                          const Pointer& right);

/// The pointer as two words. With `asAddress` a buffer's is its device address; otherwise only this
/// shader can make sense of them.
ir::Value encodePointer(Context& context, const Pointer& pointer, bool asAddress);
ir::Values decodePointer(Context& context, const RootSet& roots, ir::Value words);

} // namespace metal2vulkan::lower
