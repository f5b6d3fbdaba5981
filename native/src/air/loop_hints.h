#pragma once

// Apple's compiler leaves a loop with `unroll(full)` to the GPU's, and marks its latch.

#include <llvm/IR/Instruction.h>

namespace metal2vulkan::air {

/// Whether the shader asks to unroll the loop that this branch repeats.
bool asksToUnroll(const llvm::Instruction& latch);
/// Says so in the shortest form that `asksToUnroll` reads.
void askToUnroll(llvm::Instruction& latch);

} // namespace metal2vulkan::air
