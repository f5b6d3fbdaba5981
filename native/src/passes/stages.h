#pragma once

#include "ir/module.h"

namespace metal2vulkan::passes {

/// For a post-tessellation function, adds the vertex and control stages. They pass on what it
/// reads of the control points and the instance, and take the levels from Metal's factor buffer.
void addTessellationStages(ir::Module& module);

/// Ends an object or mesh function by handing Vulkan what it has staged. Every invocation takes
/// part, so this runs after the passes that mask surplus ones.
void emitMesh(ir::Module& module);

} // namespace metal2vulkan::passes
