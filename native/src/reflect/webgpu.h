#pragma once

#include "metal2vulkan/webgpu_options.h"
#include "wgsl/printer.h"

namespace metal2vulkan::reflect {

/// The reflection of a WGSL module. Refuses one that needs more than the options' device has.
Result<std::string> toWebGpuJson(const ir::Module& module, const wgsl::Printed& printed,
                                 const WebGpuOptions& options);

} // namespace metal2vulkan::reflect
