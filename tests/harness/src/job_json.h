#pragma once

#include "json.h"

namespace metal2vulkan::harness {

/// The JSON has the fields of `job.h` under the same names. Bytes are an index into `blobs`, a map
/// by index is an object, and a 64-bit lane of a constant may be a decimal string.
Resources readResources(const Json& json, const std::vector<Bytes>& blobs);
Dispatch readDispatch(const Json& json, const std::vector<Bytes>& blobs);
Draw readDraw(const Json& json, const std::vector<Bytes>& blobs);

} // namespace metal2vulkan::harness
