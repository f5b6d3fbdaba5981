#pragma once

#include <llvm/IR/Function.h>

namespace metal2vulkan::prepare {

/// Turns locals into values, folds, and removes the code that nothing reaches or uses.
void simplify(llvm::Function& function);

} // namespace metal2vulkan::prepare
