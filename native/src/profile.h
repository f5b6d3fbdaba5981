#pragma once

#include "metal2vulkan/options.h"

#include <llvm/Support/JSON.h>

namespace metal2vulkan {

/// What every device has that conforms to one of the profiles in a Khronos profiles file.
Result<DeviceProfile> readProfile(const llvm::json::Value& file);

} // namespace metal2vulkan
