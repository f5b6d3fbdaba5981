#pragma once

#include "ir/module.h"
#include "support/errors.h"

namespace metal2vulkan::passes {

/// Reads off the final code how each resource, port and hidden value is used.
void recordUses(ir::Module& module);

/// Then finds the buffers that a write through another slot may change, and those read after one.
void recordAliasing(ir::Module& module);

const BindingLayout& layoutFor(Stage stage, const Options& options);

/// Gives the used resources their sets and bindings, and the hidden values their offsets.
Failure assignBindings(ir::Module& module, const Options& options);

} // namespace metal2vulkan::passes
