#pragma once

#include "reference/signature.h"

namespace metal2vulkan::differential {

/// The scalar of a buffer in which a byte lies.
struct Field {
  /// Such as `params.size`, without indices.
  std::string path;
  std::string typeName;
  /// Counts the scalars of this path through all arrays and vectors.
  uint64_t index = 0;
  uint32_t start = 0;
  reference::Scalar scalar = reference::Scalar::None;
  /// What a hint's number means. It differs from `scalar` for an integer that is read as a float.
  reference::Scalar declared = reference::Scalar::None;
  bool isBool = false;
};

/// `readAs` stands where the declaration says nothing, as for `char*`, and wherever it is a float.
Field findField(const reference::Member& element, uint32_t offset, reference::Scalar readAs);

} // namespace metal2vulkan::differential
