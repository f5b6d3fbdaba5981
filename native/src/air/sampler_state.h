#pragma once

#include "metal2vulkan/sampler_state.h"

namespace metal2vulkan::air {

using SamplerState = metal2vulkan::SamplerState;

/// Fills `state` from AIR's two words. False when a field has a value with no known meaning.
bool decodeSampler(uint64_t first, uint64_t second, SamplerState& state);

} // namespace metal2vulkan::air
