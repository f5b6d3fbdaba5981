#pragma once

#include "reflect/requirements.h"

#include <llvm/Support/JSON.h>

namespace metal2vulkan::reflect {

const char* roleNameOf(ir::HiddenRole role);

/// The JSON that npm/src/reflection.ts describes, for a module that is ready to be printed.
std::string toJson(const ir::Module& module, const Requirements& requirements,
                   llvm::StringRef entryPoint = "main",
                   llvm::function_ref<void(llvm::json::OStream&)> writeMore = nullptr);

} // namespace metal2vulkan::reflect
