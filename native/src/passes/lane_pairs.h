#pragma once

#include "ir/module.h"
#include "passes/lane_counts.h"

#include <llvm/ADT/DenseMap.h>

namespace metal2vulkan::passes {

/// A sorting network or a butterfly pairs element `i` with `i ^ gap`, and compares the two indices
/// to choose the lane that works on both. In that arm, no two lanes have an element in common.
struct Pairing {
  const ir::Region* arm = nullptr;
  /// Where the array starts, and the bytes from one element to the next.
  int32_t start = 0;
  uint32_t stride = 0;

  bool operator==(const Pairing&) const = default;
};

/// For each access that stays within an element of its lane's pair.
llvm::DenseMap<const ir::Instruction*, Pairing> findPairings(const ir::Module& module,
                                                             const LaneCounts& counts);

} // namespace metal2vulkan::passes
