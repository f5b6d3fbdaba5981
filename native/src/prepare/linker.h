#pragma once

#include "metal2vulkan/options.h"
#include "prepare/definitions.h"

namespace metal2vulkan::prepare {

/// Leaves the entry point with direct calls only, to what its own module then defines. That covers
/// dynamic libraries, visible functions, function tables and `intersector`. A call that no input
/// resolves stays, and is refused only if it survives folding.
Failure linkCallees(const air::LoadedModule& module, air::EntryPoint& entry, LinkInputs inputs,
                    const Options& options);

} // namespace metal2vulkan::prepare
