#pragma once

#include "spirv/writer.h"

namespace metal2vulkan::spirv {

/// Prints an instruction whose result follows from its operands. Gives 0 for any other.
Id printArithmetic(Writer& writer, const ir::Instruction& instruction);

/// Declares a specialization constant, or an expression of them.
Id printOverride(Writer& writer, const ir::Instruction& instruction);

} // namespace metal2vulkan::spirv
