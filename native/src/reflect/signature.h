#pragma once

#include "air/metadata.h"

namespace metal2vulkan::reflect {

/// The JSON of `Library::describe`.
std::string describeSignature(const air::EntryPoint& entry);

} // namespace metal2vulkan::reflect
