#pragma once

#include "ir/module.h"

namespace metal2vulkan::passes {

/// Removes what no store, output or barrier depends on, variables and empty branches included.
void removeDeadCode(ir::Module& module);

/// The same, and also the loops, calls and stores to thread memory that nothing depends on. Memory
/// must still be accessed by byte offset.
void removeUnneededWork(ir::Module& module);

/// Carries each value that is used outside its region in a variable. Such a use sees the value that
/// the thread computed last.
void scopeValues(ir::Module& module);

} // namespace metal2vulkan::passes
