#pragma once

#include "air/metadata.h"
#include "air/reader.h"

namespace metal2vulkan {

struct StageSource {
  const air::LoadedModule& module;
  air::EntryPoint& entry;
  const Options& options;
};

/// Takes a vertex and a fragment function the whole way together, and changes their LLVM modules.
Pipeline linkEntryPoints(const StageSource& vertex, const StageSource& fragment);

} // namespace metal2vulkan
