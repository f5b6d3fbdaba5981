#pragma once

#include "machine.h"

namespace metal2vulkan::reference {

/// The two lanes of a quad whose difference is a derivative.
struct LanePair {
  uint32_t from;
  uint32_t to;
};

/// Along x or y. A device may take the lane's own row or column, or one for the whole quad, so
/// varied runs take each. Gives none when a lane of the quad is elsewhere in the code.
std::optional<LanePair> derivativeLanes(const Machine& machine, const GroupCall& quad,
                                        uint32_t lane, uint32_t axis);

} // namespace metal2vulkan::reference
