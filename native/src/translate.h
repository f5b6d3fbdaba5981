#pragma once

#include "air/metadata.h"
#include "air/reader.h"
#include "ir/module.h"
#include "reflect/varying_locations.h"

namespace metal2vulkan {

/// Takes one entry point the whole way, and changes its LLVM module in doing so. Adds the code, the
/// reflection and any warnings to `translation`.
Failure translateEntryPoint(const air::LoadedModule& source, air::EntryPoint& entry,
                            const reflect::VaryingLocations& locations, const Options& options,
                            Translation& translation);

// Its two halves. `link` works on the IR between them.
Failure translateToIr(const air::LoadedModule& source, air::EntryPoint& entry,
                      const reflect::VaryingLocations& locations, const Options& options,
                      ir::Module& module, Translation& translation);
Failure translateFromIr(ir::Module& module, const Options& options, Translation& translation);

} // namespace metal2vulkan
