#pragma once

#include "air/metadata.h"
#include "air/reader.h"
#include "reflect/varying_locations.h"

namespace metal2vulkan {

/// Takes one entry point the whole way, and changes its LLVM module in doing so. Adds the code, the
/// reflection and any warnings to `translation`.
Failure translateEntryPoint(const air::LoadedModule& source, air::EntryPoint& entry,
                            const reflect::VaryingLocations& locations, const Options& options,
                            Translation& translation);

} // namespace metal2vulkan
