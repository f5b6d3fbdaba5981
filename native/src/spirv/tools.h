#pragma once

// SPIRV-Tools, for Vulkan 1.2.

#include "metal2vulkan/result.h"
#include "support/errors.h"

#include <span>

namespace metal2vulkan::spirv {

Failure validate(std::span<const uint32_t> words);
Result<std::string> disassemble(std::span<const uint32_t> words);

} // namespace metal2vulkan::spirv
