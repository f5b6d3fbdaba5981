#pragma once

#include <llvm/IR/Function.h>

namespace metal2vulkan::prepare {

/// Unrolls each loop of one block and a few turns that reads four neighbouring words of a buffer,
/// so that `passes::mergeLoads` can load them as one. Other loops are left to the driver.
void unrollShortLoops(llvm::Function& function);

} // namespace metal2vulkan::prepare
