#pragma once

#include "ir/module.h"

#include <string>

namespace metal2vulkan::ir {

/// The module for people to read. Values are numbered in the order in which they appear.
std::string toText(const Module& module);

/// One instruction, without the regions that it holds.
std::string toText(const Instruction& instruction);

} // namespace metal2vulkan::ir
