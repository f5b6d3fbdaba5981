#pragma once

#include "ir/module.h"

namespace metal2vulkan::passes {

/// Flags the accesses to descriptor arrays whose index is not proven uniform. Where it may differ
/// within a quad, which leaves Vulkan's implicit level undefined, a sample gets gradients.
void markDivergentIndices(ir::Module& module);

/// Gives every sample in a loop that threads leave in different turns an explicit level: gradients
/// that are taken before the loop where those are exact, else level 0, with a warning.
void makeLoopSamplesExplicit(ir::Module& module, std::vector<Diagnostic>& warnings);

/// Where a function declares that it runs for each sample, makes Vulkan do so, and holds the
/// varyings at the pixel's centre that Vulkan may then move to the sample. Runs after `recordUses`.
void shadeEachSample(ir::Module& module);

/// Puts the accesses to raster order groups in one critical section. Runs after `recordUses`.
void orderFragments(ir::Module& module);

} // namespace metal2vulkan::passes
