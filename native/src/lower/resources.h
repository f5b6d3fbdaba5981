#pragma once

// Makes the IR's resource for a root when it is first used. Each gives null after refusing.

#include "lower/context.h"

namespace metal2vulkan::lower {

ir::Resource* memoryOf(Context& context, RootId root);

/// The buffer at a slot that a kernel's `[[stage_in]]` reads.
ir::Resource& stageInBuffer(Context& context, uint32_t slot);

/// Whether the argument is in a raster order group, in the one stage where that means something.
bool isRasterOrdered(const Context& context, const air::Argument& argument);

/// The n of an argument's `[[buffer(n)]]` or the like.
uint32_t slotOf(Context& context, const air::Argument& argument);

void refuseArgument(Context& context, const air::Argument& argument);

/// Whether `[[buffer(slot)]]` may start anywhere in its binding.
bool takesRemainder(const Options& options, uint32_t slot);

} // namespace metal2vulkan::lower
