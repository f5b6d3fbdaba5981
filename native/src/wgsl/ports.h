#pragma once

#include "wgsl/globals.h"

namespace metal2vulkan::wgsl {

/// Metal's name for a port, or WGSL's for a built-in.
std::string wantedNameOf(const ir::Port& port, const ir::Module& module);

/// The port as a parameter of the entry point or a member of its result. Empty for a built-in that
/// WGSL lacks.
std::string declarationOf(const ir::Port& port, const ir::Module& module, Globals& globals);

} // namespace metal2vulkan::wgsl
