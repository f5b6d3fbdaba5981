#pragma once

#include "reflect/requirements.h"

namespace metal2vulkan::reflect {

/// The JSON that npm/src/reflection.ts describes, for a module that is ready to be printed.
std::string toJson(const ir::Module& module, const Requirements& requirements);

} // namespace metal2vulkan::reflect
