#pragma once

// A module has one ray query, as no intersection function can trace a ray of its own.

#include "ir/type.h"

#include <array>
#include <string_view>

namespace metal2vulkan::ir {

struct RayField {
  std::string_view name;
  Type type;
};

/// What a `RayGet` can read. A hit's `type` is 0 for none, 1 for a triangle and 2 for a box; a
/// candidate's is 0 for a triangle and 1 for a box.
constexpr std::array kRayFields{
    RayField{"type", kI32},
    RayField{"distance", kF32},
    RayField{"instance", kI32},
    RayField{"record", kI32},
    RayField{"geometry", kI32},
    RayField{"primitive", kI32},
    RayField{"barycentrics", kF32.withLanes(2)},
    RayField{"front", kBool},
    RayField{"opaque", kBool},
    RayField{"origin", kF32.withLanes(3)},
    RayField{"direction", kF32.withLanes(3)},
};

/// The operands of `RayBegin`: the scene's address, flags, mask, origin, min, direction and max.
constexpr std::array kRayOperands{kI32.withLanes(2), kI32, kI32, kF32.withLanes(3), kF32,
                                  kF32.withLanes(3), kF32};

struct RayAccess {
  /// Indexes `kRayFields`.
  uint8_t field = 0;
  /// Reads the nearest hit so far, not the candidate.
  bool committed = false;
};

} // namespace metal2vulkan::ir
