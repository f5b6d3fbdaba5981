#pragma once

// Makes the IR's resource for a root when it is first used. Each gives null after refusing.

#include "lower/context.h"

namespace metal2vulkan::lower {

ir::Resource* memoryOf(Context& context, RootId root);

/// A texture has one resource for each shape that it is viewed as.
ir::Resource* textureOf(Context& context, RootId root, air::TextureShape shape);

ir::Resource* samplerOf(Context& context, RootId root);

/// The n of an argument's `[[buffer(n)]]` or the like.
uint32_t slotOf(Context& context, const air::Argument& argument);

void refuseArgument(Context& context, const air::Argument& argument);

} // namespace metal2vulkan::lower
