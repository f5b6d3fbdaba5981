#pragma once

// Passes that replace the number types which a target lacks, in this order. They run once memory is
// accessed by element, and only with types that `Features` allows there; ports, textures and
// subgroup operations have 32-bit lanes by then. They keep values in scope.

#include "ir/module.h"
#include "passes/features.h"

namespace metal2vulkan::passes {

/// Computes bfloat, and half without `float16`, in 32-bit floats that are rounded as those would
/// be.
void widenFloats(ir::Module& module, const Features& features);

/// NVIDIA's driver drops a conversion to half that is followed by one back, even under
/// `NoContraction`. This rounds such values beforehand, on their bits.
void roundHalfRoundTrips(ir::Module& module);

/// Computes each integer width that is missing in 32 or 64 bits.
void widenIntegers(ir::Module& module, const Features& features);

/// Without `int64`, computes 64-bit integers in pairs of words. Device addresses, 64-bit atomics
/// and 64-bit specialization constants keep their type, so that the profile's check names the
/// feature.
void splitLongIntegers(ir::Module& module, const Features& features);

} // namespace metal2vulkan::passes
