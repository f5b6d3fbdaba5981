#pragma once

// A tile function is a kernel with one threadgroup for each tile and layer, which sees the colour
// attachments as storage images.

#include "lower/context.h"

namespace metal2vulkan::lower {

/// The threadgroup memory that holds the tile's explicit imageblock. Null after refusing.
ir::Resource* addTileMemory(Context& context);

/// Fills that memory from the planes before the function's own code, and writes it back after.
void moveTileMemory(Context& context);

/// Null for a role that has nothing to do with tiles.
ir::Value readTileBuiltin(Context& context, llvm::StringRef role);

} // namespace metal2vulkan::lower
