#pragma once

// The inputs of a post-tessellation vertex function.

#include "lower/context.h"

namespace metal2vulkan::lower {

/// Gives the module its `patch`, if the function has one.
void declarePatch(Context& context);

/// Refuses where it is not known.
uint32_t controlPointCount(Context& context);

/// Metal's `[[patch_id]]`.
Expr patchId(Context& context);

/// Null for a role that is not a patch's own.
ir::Value readPatchBuiltin(Context& context, llvm::StringRef role);

/// The argument whose control points `callee` gives, or null.
const air::Argument* controlPointReadBy(const Context& context, const llvm::Function* callee);

ir::Values readControlPoint(Context& context, const air::Argument& point,
                            const llvm::CallInst& call);

} // namespace metal2vulkan::lower
