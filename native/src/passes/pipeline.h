#pragma once

#include "ir/module.h"
#include "support/errors.h"

namespace metal2vulkan::passes {

/// Takes a module from lowering to what Vulkan can run as it stands, and gives its resources their
/// bindings.
Failure adaptToVulkan(ir::Module& module, const Options& options);

/// The same for WebGPU.
Failure adaptToWebGpu(ir::Module& module, const Options& options,
                      std::vector<Diagnostic>& warnings);

} // namespace metal2vulkan::passes
