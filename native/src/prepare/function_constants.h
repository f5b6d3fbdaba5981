#pragma once

#include "prepare/prepare.h"

namespace metal2vulkan::prepare {

/// Replaces each use of a function constant with its value, or with a call to a marker.
Failure bindFunctionConstants(const air::EntryPoint& entry, const Options& options,
                              Prepared& prepared);

} // namespace metal2vulkan::prepare
