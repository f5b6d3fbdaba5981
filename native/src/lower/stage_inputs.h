#pragma once

#include "lower/context.h"
#include "reflect/varying_locations.h"

namespace metal2vulkan::lower {

/// Defines the entry point's parameters. One that is never used is ignored, whatever it is.
void lowerStageInputs(Context& context, const reflect::VaryingLocations& locations);

/// The product of a size built-in's three lanes.
Expr threadCount(Context& context, ir::Builtin size);

/// Framebuffer fetch. Gives four lanes of `type`.
ir::Value readColor(Context& context, const air::Argument& argument, ir::Type type);

/// Gives the same port for the same location.
ir::Port& addInputPort(Context& context, const air::Argument& argument, ir::Type type,
                       uint32_t location);

/// The 32-bit type that carries a value between stages, or void if none can.
ir::Type portTypeOf(Context& context, const llvm::Type* type);

} // namespace metal2vulkan::lower
