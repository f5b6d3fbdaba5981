#pragma once

// What object and mesh functions write. It waits in threadgroup memory; see `ir::Mesh`.

#include "lower/context.h"
#include "reflect/varying_locations.h"

namespace metal2vulkan::lower {

/// Gives the module of an object or mesh function its counts, which start at zero, and its `mesh`.
void declareMesh(Context& context);

/// Runs once the code has made the ports.
void locateMeshVaryings(Context& context, const reflect::VaryingLocations& locations);

/// Null after refusing.
ir::Resource* addPayload(Context& context, const air::Argument& argument);

} // namespace metal2vulkan::lower
