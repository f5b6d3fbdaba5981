#pragma once

#include "ir/module.h"

#include <llvm/Support/JSON.h>

namespace metal2vulkan::reflect {

/// Writes those of `tessellation`, `imageblock`, `tile`, `mesh` and `payload` that the module has.
void writeStageFields(llvm::json::OStream& json, const ir::Module& module);

} // namespace metal2vulkan::reflect
