#include "lower/intrinsics.h"

namespace metal2vulkan::lower {
namespace {

using air::IntrinsicId;

ir::Values lowerDerivative(const IntrinsicCall& call) {
  const Expr operand = call[0];
  if (!operand.type().isFloat())
    return call.refuseForm();
  // Vulkan has derivatives of 32-bit floats only.
  const Expr wide = operand.toFloat();
  const auto narrowed = [&](Expr result) { return ir::Values{result.toFloat(operand.type())}; };
  if (call.intrinsic.id == IntrinsicId::DerivativeX)
    return narrowed(wide.apply(Op::DerivativeX));
  if (call.intrinsic.id == IntrinsicId::DerivativeY)
    return narrowed(wide.apply(Op::DerivativeY));
  return narrowed(abs(wide.apply(Op::DerivativeX)) + abs(wide.apply(Op::DerivativeY)));
}

} // namespace

ir::Values lowerFragmentFunction(const IntrinsicCall& call) {
  Context& context = call.context;
  if (context.entry.stage != Stage::Fragment) {
    context.refuse(code::kUnsupportedIntrinsic, "only a fragment function can call '" +
                                                    call.instruction.getCalledOperand()->getName() +
                                                    "'");
    return context.zeros(call.instruction.getType());
  }
  if (call.intrinsic.id != IntrinsicId::Discard)
    return lowerDerivative(call);
  context.builder.emit(Op::Discard, ir::kVoid, {});
  return {};
}

} // namespace metal2vulkan::lower
