#pragma once

#include "reflect/requirements.h"

#include <llvm/ADT/ArrayRef.h>

#include <vector>

namespace metal2vulkan::spirv {

/// Adds what Vulkan asks of a device for these capabilities. Gives their SPIR-V extensions.
std::vector<std::string> describeCapabilities(llvm::ArrayRef<uint32_t> capabilities,
                                              reflect::Requirements& requirements);

} // namespace metal2vulkan::spirv
