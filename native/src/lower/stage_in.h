#pragma once

#include "lower/context.h"

namespace metal2vulkan::lower {

/// Fetches a `[[stage_in]]` attribute of a kernel or a patch as `Options::stageInput` describes it.
/// `type` has 32-bit lanes. `controlPoint` is for an attribute of one.
ir::Value fetchAttribute(Context& context, const air::Argument& argument, ir::Type type,
                         ir::Value controlPoint = nullptr);

} // namespace metal2vulkan::lower
