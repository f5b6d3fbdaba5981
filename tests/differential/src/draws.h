#pragma once

#include "arguments.h"
#include "harness/gpu.h"

namespace metal2vulkan::differential {

// Each gives the reference's buffers as they are after the draw, the results among them.

/// Draws triangles with a vertex function that is made to store its results as well.
std::vector<reference::Bytes> drawVertices(harness::Gpu& gpu, const reference::Dispatch& given,
                                           Arguments& arguments);

/// The same with a post-tessellation function.
std::vector<reference::Bytes> drawPatches(harness::Gpu& gpu, const reference::Patch& patch,
                                          const reference::Dispatch& given, Arguments& arguments);

/// Draws the reference's `Scene` with a fragment function.
std::vector<reference::Bytes> drawFragments(harness::Gpu& gpu, const reference::Dispatch& given,
                                            Arguments& arguments);

} // namespace metal2vulkan::differential
