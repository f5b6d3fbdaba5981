#pragma once

#include "lower/context.h"

namespace metal2vulkan::lower {

/// What a marker stands for, as specialization constants.
ir::Values readSpecialized(Context& context, const prepare::ConstantMarker& marker);

} // namespace metal2vulkan::lower
