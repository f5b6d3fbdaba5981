#pragma once

#include "lower/context.h"

namespace metal2vulkan::lower {

/// A call of a known intrinsic, with at least as many operands as intrinsics.def asks for. Their
/// types are unchecked; `lowerExternalCall` refuses the call if what is built from them is
/// ill-typed.
struct IntrinsicCall {
  Context& context;
  const llvm::CallInst& instruction;
  const air::Intrinsic& intrinsic;

  size_t size() const { return instruction.arg_size(); }
  const llvm::Value* operand(size_t index) const { return instruction.getArgOperand(index); }
  /// For an operand of one leaf.
  Expr operator[](size_t index) const { return context.value(operand(index)); }
  std::optional<uint64_t> constant(size_t index) const;

  /// Refuses operands that this intrinsic is not known to take. Gives zeros for the result.
  ir::Values refuseForm() const;
  /// Refuses, and gives false, in any other stage.
  bool requireFragmentStage() const;
};

/// Lowers a call of a function that the module does not define.
ir::Values lowerExternalCall(Context& context, const llvm::CallInst& call);

// One for each family of intrinsics.def.
ir::Values lowerRayFunction(const IntrinsicCall& call);
ir::Values lowerCommand(const IntrinsicCall& call);
ir::Values lowerFloatFunction(const IntrinsicCall& call);
ir::Values lowerIntegerFunction(const IntrinsicCall& call);
ir::Values lowerConversion(const IntrinsicCall& call);
ir::Values lowerMemoryFunction(const IntrinsicCall& call);
ir::Values lowerAtomic(const IntrinsicCall& call);
ir::Values lowerBarrier(const IntrinsicCall& call);
ir::Values lowerSimdFunction(const IntrinsicCall& call);
ir::Values lowerMatrixFunction(const IntrinsicCall& call);
ir::Values lowerAsyncCopy(const IntrinsicCall& call);
ir::Values lowerTextureFunction(const IntrinsicCall& call);
ir::Values lowerFragmentFunction(const IntrinsicCall& call);
ir::Values lowerTileFunction(const IntrinsicCall& call);
ir::Values lowerMeshFunction(const IntrinsicCall& call);

} // namespace metal2vulkan::lower
