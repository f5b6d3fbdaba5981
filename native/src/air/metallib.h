#pragma once

#include "air/container.h"

namespace metal2vulkan::air {

Result<Container> readMetallib(std::string_view bytes);

/// Reads the metallib among the slices of a universal file.
Result<Container> readUniversal(std::string_view bytes);

} // namespace metal2vulkan::air
