#pragma once

#include "ir/module.h"

namespace metal2vulkan::reflect {

/// The JSON for two finished, linked modules. Refuses two resources that have the same place.
Result<std::string> describePipelineLayout(const ir::Module& vertex, const ir::Module& fragment);

} // namespace metal2vulkan::reflect
