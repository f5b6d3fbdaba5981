#pragma once

#include "spirv/writer.h"

namespace metal2vulkan::spirv {

/// Prints the steps of the module's one ray query, and declares that when it is first used.
class RayQueryPrinter {
public:
  explicit RayQueryPrinter(Writer& writer) : writer_(writer) {}

  /// Gives zero for a step without a result.
  Id print(const ir::Instruction& step);

private:
  Id query();
  Id printGet(const ir::Instruction& get);

  Writer& writer_;
  Id query_ = 0;
};

} // namespace metal2vulkan::spirv
