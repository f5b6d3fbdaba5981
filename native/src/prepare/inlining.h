#pragma once

#include "metal2vulkan/result.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Function.h>

namespace metal2vulkan::prepare {

/// Takes the entry point and what it can call, callers first. Inlines every call, except where
/// several pass the same memory to a large function that holds nothing convergent and no handles:
/// those share a clone. Gives the functions that remain, simplified, in the same order.
///
/// `onEntryComplete` runs once nothing that must be inlined is left, before the last folding.
Result<std::vector<llvm::Function*>> inlineAndSimplify(llvm::ArrayRef<llvm::Function*> functions,
                                                       llvm::function_ref<void()> onEntryComplete);

} // namespace metal2vulkan::prepare
