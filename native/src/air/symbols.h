#pragma once

#include "air/container.h"

namespace metal2vulkan::air {

/// A function that an entry point may call although another module holds it.
struct Symbol {
  FunctionInfo info;
  const ModuleSource* module = nullptr;
};

/// Whether functions of this stage are called, and not run by a pipeline.
constexpr bool isCallable(Stage stage) {
  return stage == Stage::Export || stage == Stage::Visible || stage == Stage::Extern ||
         stage == Stage::Intersection;
}

} // namespace metal2vulkan::air
