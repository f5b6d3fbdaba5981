#pragma once

// Reading textures and samplers out of a table; see handle_tables.h.

#include "lower/pointers.h"

namespace metal2vulkan::lower {

/// Loads 8 bytes, or one for each lane of `type`, and gives an encoded handle where they are one.
ir::Value loadWithHandles(Context& context, const HandleRead& read, Pointer source, ir::Type type,
                          uint64_t alignment);

/// Follows a block copy: gives the destination the handles that the source's bytes stand for.
void copyHandles(Context& context, const llvm::CallInst& copy, const RootSet& members);

/// Refuses a store that would put a handle where the host sees it.
void refuseHandleStore(Context& context, const llvm::StoreInst& store);

/// Which of a member's elements is at this offset, counted through all its arrays.
Expr elementAt(Context& context, const HandleMember& member, ir::Value offset);

/// Whether nothing is bound for the element at this offset.
ir::Value isUnbound(Context& context, RootId member, ir::Value offset);

} // namespace metal2vulkan::lower
