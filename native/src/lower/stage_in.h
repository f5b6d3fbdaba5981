#pragma once

#include "lower/context.h"

namespace metal2vulkan::lower {

/// Fetches a `[[stage_in]]` attribute of a kernel as `Options::stageInput` describes it. `type` has
/// 32-bit lanes.
ir::Value fetchAttribute(Context& context, const air::Argument& argument, ir::Type type);

} // namespace metal2vulkan::lower
