#pragma once

#include "wgsl/globals.h"

namespace metal2vulkan::wgsl {

/// Arithmetic, conversions, lanes, derivatives and subgroup operations. The text is empty for an
/// instruction that WGSL cannot say.
Code spellOperation(const ir::Instruction& instruction, llvm::ArrayRef<Code> operands,
                    Globals& globals);

} // namespace metal2vulkan::wgsl
