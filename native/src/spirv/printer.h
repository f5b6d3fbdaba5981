#pragma once

#include "ir/module.h"
#include "metal2vulkan/options.h"
#include "reflect/requirements.h"

namespace metal2vulkan::spirv {

struct Printed {
  std::vector<uint32_t> words;
  reflect::Requirements requirements;
  /// When lines are mapped, the AIR line of each word of the functions, which end the module.
  std::vector<uint32_t> airLines;
};

/// Prints a module that `adaptToVulkan` has finished, as SPIR-V 1.5.
Result<Printed> print(const ir::Module& module, const Options& options);

} // namespace metal2vulkan::spirv
