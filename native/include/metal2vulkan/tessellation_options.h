#pragma once

#include <cstdint>
#include <optional>

namespace metal2vulkan {

/// The state of Metal's tessellator, with Metal's defaults.
struct TessellationOptions {
  enum class Partition : uint8_t { Pow2, Integer, FractionalOdd, FractionalEven };
  enum class Winding : uint8_t { Clockwise, CounterClockwise };
  enum class FactorStep : uint8_t { Constant, PerPatch, PerInstance, PerPatchAndPerInstance };

  Partition partition = Partition::Pow2;
  Winding winding = Winding::Clockwise;
  FactorStep factorStep = FactorStep::Constant;
  uint32_t maxFactor = 16;
  bool factorScale = false;
  /// Whether the draw has a patch index buffer.
  bool patchIndices = false;
  /// For a function that does not declare their number.
  std::optional<uint32_t> controlPoints;
};

} // namespace metal2vulkan
