#pragma once

#include "air/container.h"
#include "support/errors.h"

namespace metal2vulkan::air {

/// Refuses a module that is too large or does not match its hash, before LLVM reads it.
Failure checkSource(const ModuleSource& source);

} // namespace metal2vulkan::air
