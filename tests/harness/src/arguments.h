#pragma once

// Finds what the job binds for one element of a binding.

#include "reflection.h"

namespace metal2vulkan::harness {

/// The descriptors of a binding. An unbounded one reaches to the last element that the job binds.
uint32_t descriptorCount(const Function& function, const Reflection::Binding& binding);

/// Each gives null where nothing is bound.
const BufferView* bufferAt(const Function& function, const Reflection::Binding& binding);
const size_t* textureAt(const Function& function, const Reflection::Binding& binding,
                        uint32_t element);
const Sampler* samplerAt(const Function& function, const Reflection::Binding& binding,
                         uint32_t element);

} // namespace metal2vulkan::harness
