#pragma once

#include "device_memory.h"

namespace metal2vulkan::harness {

/// Adds the features that it takes to fill and read back the job's multisampled textures.
void addMultisampleFeatures(const Resources& resources, std::set<std::string>& features);

/// Records a copy between a multisampled texture and one that has a layer for each of its samples.
/// Vulkan's transfer commands cannot reach samples, so a shader does it.
void copySamples(Session& session, const DeviceTexture& from, const DeviceTexture& to,
                 const Texture& multisampled);

} // namespace metal2vulkan::harness
