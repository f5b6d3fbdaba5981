#pragma once

#include "metal2vulkan/options.h"
#include "reflect/requirements.h"
#include "spirv/writer.h"

namespace metal2vulkan::spirv {

/// Declares the entry point and its execution modes, once all the code is printed.
void printEntryPoint(Writer& writer, const ir::Module& module, Id function, const Options& options,
                     reflect::Requirements& requirements);

/// Declares a `main` with the global variables that were made since the last one.
void declareEntryPoint(Writer& writer, spv::ExecutionModel model, Id function);

} // namespace metal2vulkan::spirv
