#pragma once

#include "ir/module.h"

namespace metal2vulkan::passes {

/// How a kernel's threadgroup lies in Vulkan's workgroup.
struct Dispatch {
  /// The threadgroup size that the host asks for, as constants or overrides.
  std::array<ir::Value, 3> size{};
  /// How many invocations the workgroup has.
  ir::Value invocations = nullptr;
  /// Whether threads are numbered first and their positions derived, which keeps each SIMD-group's
  /// lanes together in a threadgroup that differs from the workgroup.
  bool byLinearIndex = false;
  bool hasSurplusThreads = false;
};

/// Sets the module's workgroup size, and the subgroup size that it requires.
Dispatch planDispatch(ir::Module& module, const Options& options);

/// Replaces Metal's built-ins with what Vulkan's and the hidden values give.
void deriveThreadPositions(ir::Module& module, const Dispatch& dispatch, const Options& options);

} // namespace metal2vulkan::passes
