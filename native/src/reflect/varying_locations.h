#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace metal2vulkan::reflect {

/// By the key that Metal matches a varying with.
using VaryingLocations = std::map<std::string, uint32_t, std::less<>>;

/// Takes the keys of each vertex and fragment function of a library. Gives each key one location,
/// distinct from those of the keys that it appears with, so that functions translated apart pair
/// up.
VaryingLocations assignVaryingLocations(std::span<const std::vector<std::string>> interfaces);

} // namespace metal2vulkan::reflect
