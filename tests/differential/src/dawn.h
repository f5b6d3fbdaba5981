#pragma once

#include "device.h"

namespace metal2vulkan::differential {

/// Settings that run each entry through the package's WebGPU host, on Dawn in a Node process. The
/// host asks this process for its translations, so it needs `dist/` and no WebAssembly.
CheckSettings checkingOnDawn(const DeviceSettings& settings, bool withF16);

} // namespace metal2vulkan::differential
