#pragma once

#include "ir/interface.h"

#include <llvm/Support/JSON.h>

namespace metal2vulkan::reflect {

/// Writes the members of a `Binding`.
void writeBinding(llvm::json::OStream& json, const ir::Resource& resource);

void writeLayout(llvm::json::OStream& json, const air::TypeLayout& layout);

} // namespace metal2vulkan::reflect
