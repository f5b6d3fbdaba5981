#pragma once

#include "ir/builder.h"

namespace metal2vulkan::passes {

/// Holds the values of some types in other types, lane for lane.
struct Retyping {
  /// Gives back the types that stay.
  llvm::function_ref<ir::Type(ir::Type)> holderOf;
  /// The holder's bits for a scalar constant.
  llvm::function_ref<uint64_t(ir::Type, uint64_t)> constantBits;
  /// Rebuilds an operation whose operands are in their holders already. `from` is their former
  /// type.
  llvm::function_ref<ir::Value(ir::Builder&, const ir::Instruction&, ir::Type from)> compute;
};

/// Deals with constants, variables and whatever only moves lanes, and leaves the rest to `compute`.
void retype(ir::Module& module, const Retyping& retyping);

} // namespace metal2vulkan::passes
