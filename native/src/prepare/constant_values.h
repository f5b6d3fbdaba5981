#pragma once

#include "air/metadata.h"

#include <llvm/IR/Constant.h>

namespace metal2vulkan::prepare {

/// Reads the text that a user gives for a function constant. A value that the constant's type
/// cannot hold is an error, never wrapped or cut.
Result<llvm::Constant*> parseConstantValue(const air::ConstantDeclaration& constant,
                                           llvm::StringRef text);

} // namespace metal2vulkan::prepare
