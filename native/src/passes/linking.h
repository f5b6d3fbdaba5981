#pragma once

// Passes that see both stages of a draw. They take modules as lowering leaves them.

#include "ir/module.h"
#include "support/errors.h"

namespace metal2vulkan::passes {

/// Matches the varyings that the fragment function reads by their keys and numbers them from 0.
/// Drops the vertex function's others, and in both modules all that no result needs.
Failure linkVaryings(ir::Module& vertex, ir::Module& fragment);

/// Fills an empty module with a vertex shader whose first three vertices cover the viewport. Each
/// float varying of `fragment` gets (u, v, 0, 1), with u and v from 0 at the top left to 1; each
/// integer gets 0.
void buildPassthrough(const ir::Module& fragment, bool flipY, ir::Module& vertex);

} // namespace metal2vulkan::passes
