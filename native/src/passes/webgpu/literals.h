#pragma once

#include "ir/interface.h"

namespace metal2vulkan::passes::webgpu {

/// WGSL has no literal for a NaN or an infinity, may flush a denormal one, and may drop the sign
/// of a zero.
inline bool hasLiteral(ir::Type lane, uint64_t bits) {
  if (!lane.isFloat())
    return true;
  const uint64_t magnitude = bits & (lane.mask() >> 1U);
  const uint64_t infinity = lane.bits == 16 ? 0x7C00 : 0x7F800000;
  return bits == 0 || (magnitude < infinity && (magnitude & infinity) != 0);
}

/// The lane at a byte offset of a table, which is zero beyond its end.
inline uint64_t bitsAt(const ir::Resource& table, size_t offset, ir::Type lane) {
  uint64_t bits = 0;
  for (size_t byte = 0; byte < lane.bytes() && offset + byte < table.contents.size(); ++byte)
    bits |= uint64_t{table.contents[offset + byte]} << (8 * byte);
  return bits;
}

} // namespace metal2vulkan::passes::webgpu
