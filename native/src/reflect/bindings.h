#pragma once

#include "ir/interface.h"

#include <llvm/Support/JSON.h>

namespace metal2vulkan::reflect {

/// Writes the members of a `Binding`.
void writeBinding(llvm::json::OStream& json, const ir::Resource& resource);

} // namespace metal2vulkan::reflect
