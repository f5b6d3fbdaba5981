#pragma once

// `intersector::intersect` becomes a loop over a ray query that calls the intersection functions.

#include "air/reader.h"
#include "prepare/function_tables.h"

namespace metal2vulkan::prepare {

/// A call of `air.intersect`, whose operands and results depend on its tags and on AIR's version.
struct IntersectForm {
  /// In the order of the traversal's parameters.
  llvm::SmallVector<llvm::Value*, 16> operands;
  /// For each member of the call's result, its place in the traversal's.
  llvm::SmallVector<unsigned, 9> results;
  bool hasTable = false;
};

/// Empty for tags and operands that are not supported.
std::optional<IntersectForm> readIntersectForm(llvm::CallInst& call,
                                               const air::Intrinsic& intrinsic);

Result<llvm::Function*> addTraversal(const air::LoadedModule& module,
                                     const LinkedFunctions& functions);

void callTraversal(llvm::CallInst& call, const IntersectForm& form, llvm::Function& traversal);

} // namespace metal2vulkan::prepare
