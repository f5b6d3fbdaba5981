#pragma once

#include "support/errors.h"

#include <llvm/IR/Module.h>

namespace metal2vulkan::air {

/// Of one value, once it is taken apart.
constexpr size_t kMaxLeaves = 1U << 14U;

Diagnostic tooManyMembers();

/// Whether a value of this type has too many members to be taken apart, empty ones included. A few
/// lines of text can name a type that has billions.
bool hasTooManyMembers(const llvm::Type& type);

// These refuse types that LLVM reads, but on which its utilities or the lowering would abort or
// never end.
Failure checkTypesOfGlobals(const llvm::Module& module);
Failure checkTypesOfBody(const llvm::Function& function);

} // namespace metal2vulkan::air
