#pragma once

#include "ir/module.h"

#include <optional>
#include <string>

namespace metal2vulkan::ir {

/// Whether the operands and the result have the types that the operation takes.
bool isWellTyped(const Instruction& instruction);

/// Checks types, scopes and the places of breaks. Describes the first fault, if there is one.
std::optional<std::string> verify(const Module& module);

} // namespace metal2vulkan::ir
