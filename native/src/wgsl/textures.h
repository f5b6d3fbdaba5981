#pragma once

#include "wgsl/globals.h"

namespace metal2vulkan::wgsl {

/// The type of a texture or a sampler.
std::string handleTypeOf(const ir::Resource& resource);

/// Any instruction whose first operand is a texture. Empty for one that WGSL cannot say.
Code spellTextureAccess(const ir::Instruction& access, llvm::ArrayRef<Code> operands,
                        Globals& globals);

/// Whether the operand is spelled twice: an array's coordinate holds the layer too.
bool repeatsOperand(const ir::Instruction& access, ir::Value operand);

} // namespace metal2vulkan::wgsl
