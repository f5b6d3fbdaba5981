#pragma once

// A tile function is a kernel with one threadgroup for each tile and layer, which sees the colour
// attachments as storage images.

#include "lower/intrinsics.h"

namespace metal2vulkan::lower {

/// The threadgroup memory that holds the tile's explicit imageblock. Null after refusing.
ir::Resource* addTileMemory(Context& context);

/// Fills that memory from the planes before the function's own code, and writes it back after.
void moveTileMemory(Context& context);

/// A warning if the function has `[[threadgroup(n)]]` memory, which Metal keeps for the whole tile.
std::optional<Diagnostic> warnOfTileMemory(const ir::Module& module);

Expr tileSide(Context& context, unsigned axis);

/// Null after refusing.
const ir::Imageblock* requireImageblock(Context& context, bool isExplicit);

/// How far apart the pixels of an explicit imageblock are in that memory.
uint32_t pixelBytes(const ir::Imageblock& block);

/// Four 32-bit lanes of the kind of `type`, from the attachment that is the call's first operand.
ir::Value readAttachment(const IntrinsicCall& call, ir::Type type, Expr x, Expr y);

/// Null for a role that has nothing to do with tiles.
ir::Value readTileBuiltin(Context& context, llvm::StringRef role);

} // namespace metal2vulkan::lower
