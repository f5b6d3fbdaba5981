#pragma once

#include "ir/module.h"

#include <vector>

namespace metal2vulkan::tests {

/// Runs a module that computes with booleans, words and floats only, like the poorest device that
/// Vulkan allows: it flushes denormal floats and gives rubbish for what is undefined.
/// `Hidden` reads the input word that its literal names, and each `Output` appends a word.
std::vector<uint32_t> runOnWords(const ir::Module& module, llvm::ArrayRef<uint32_t> inputs);

} // namespace metal2vulkan::tests
