#pragma once

#include "arguments.h"
#include "check.h"
#include "child.h"

namespace metal2vulkan::differential {

/// A dispatch or a draw as tests/webgpu/tools/differential-device.js takes it. The blobs are the
/// buffers and then the textures.
Message dawnJobOf(const Entry& entry, const reference::Kernel& kernel,
                  const reference::Dispatch& given, const Arguments& arguments);

} // namespace metal2vulkan::differential
