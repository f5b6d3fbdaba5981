#pragma once

#include "device_memory.h"

namespace metal2vulkan::harness {

/// Records the builds of the scene's structures, and gives the address of the top one.
uint64_t buildScene(Session& session, Memory& memory, const Scene& scene);

} // namespace metal2vulkan::harness
