#pragma once

#include "ir/module.h"
#include "prepare/prepare.h"
#include "reflect/varying_locations.h"

namespace metal2vulkan::lower {

/// Fills an empty module with the prepared entry point. Memory is accessed by byte offset, and
/// types, built-ins, barriers and SIMD-groups are still Metal's.
Failure lowerEntryPoint(const air::EntryPoint& entry, const prepare::Prepared& prepared,
                        const Options& options, const reflect::VaryingLocations& locations,
                        ir::Module& module);

} // namespace metal2vulkan::lower
