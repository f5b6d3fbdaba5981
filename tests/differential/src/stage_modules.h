#pragma once

#include "harness/job.h"
#include "reference/patch.h"

/// The SPIR-V that it takes to run one graphics stage alone and see all its results.
namespace metal2vulkan::differential {

/// `float`, `int` or `uint`: what a lane of this MSL type is between stages.
std::string laneOf(const std::string& type);

struct Varying {
  uint32_t location = 0;
  std::string type;
};

/// A vertex function whose position is attribute 0, and whose varyings are the next attributes.
harness::Function passThrough(const std::vector<Varying>& varyings);

/// Once it has returned, the vertex function stores each of these outputs to the buffer at that
/// index, 16 bytes for each vertex. An output is named by its decoration, such as `Location 1`.
void captureOutputs(harness::Function& function, const std::map<uint32_t, std::string>& outputs,
                    uint32_t verticesPerInstance);

/// A post-tessellation function's vertices are numbered by their patch and their place in it.
constexpr uint32_t kPlacesInRow = reference::Patch::kParts + 1;
constexpr uint32_t kPlacesInPatch = kPlacesInRow * kPlacesInRow;

} // namespace metal2vulkan::differential
