#pragma once

#include "air/metadata.h"
#include "air/reader.h"
#include "metal2vulkan/options.h"

namespace metal2vulkan::prepare {

/// Takes a function that is called rather than run. If it is a SwiftUI effect or a Core Image
/// kernel, `entry` becomes a fragment function that calls it; any other is refused.
Failure wrapEffect(const air::LoadedModule& module, air::EntryPoint& entry, const Options& options);

} // namespace metal2vulkan::prepare
