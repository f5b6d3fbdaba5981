#pragma once

#include "spirv/printer.h"

namespace metal2vulkan::spirv {

/// Pairs the lines of a module's disassembly with the AIR lines that they come from.
std::vector<LinePair> mapLines(const Printed& printed, llvm::StringRef assembly);

} // namespace metal2vulkan::spirv
