// An integer of a missing width is held zero-extended in a wider one.

#include "ir/expr.h"
#include "passes/number_types.h"
#include "passes/retype.h"

#include <llvm/ADT/Sequence.h>

namespace metal2vulkan::passes {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

bool readsSign(Op op) {
  return op == Op::SDiv || op == Op::SRem || op == Op::AShr || op == Op::SMin || op == Op::SMax ||
         op == Op::SLt || op == Op::SLe || op == Op::SExt || op == Op::SToF;
}

bool keepsHighBitsClear(Op op) {
  return op == Op::And || op == Op::Or || op == Op::Xor || op == Op::LShr || op == Op::UMin ||
         op == Op::UMax || op == Op::ZExt;
}

Expr extendSign(Expr value, unsigned bits) {
  const unsigned spare = value.type().bits - bits;
  return (value << spare).apply(Op::AShr, spare);
}

ir::Value compute(ir::Builder& builder, const ir::Instruction& instruction, Type from,
                  Type holder) {
  const Op op = instruction.op;
  builder.flags.addressing = false;
  ir::Values operands(instruction.operands);
  if (readsSign(op))
    for (ir::Value& operand : operands)
      operand = extendSign({builder, operand}, from.bits);
  const bool resizes = isResize(op);
  const Expr result(builder, resizes ? builder.resize(operands[0], holder.bits, op == Op::SExt)
                                     : builder.make(op, holder, operands));
  if (holder == instruction.type || keepsHighBitsClear(op))
    return result;
  return result & instruction.type.mask();
}

} // namespace

void widenIntegers(ir::Module& module, const Features& features) {
  const auto isMissing = [&](unsigned bits) { return bits < 64 && !features.hasInt(bits); };
  if (llvm::none_of(llvm::seq(2U, 64U),
                    [&](unsigned bits) { return module.mayHaveInt(bits) && isMissing(bits); }))
    return;
  const auto holderOf = [&](Type type) {
    if (!type.isInt() || !isMissing(type.bits))
      return type;
    return type.of(type.bits < 32 ? ir::kI32 : ir::kI64);
  };
  retype(module, {holderOf, [](Type, uint64_t bits) { return bits; },
                  [&](ir::Builder& builder, const ir::Instruction& instruction, Type from) {
                    return compute(builder, instruction, from, holderOf(instruction.type));
                  }});
}

} // namespace metal2vulkan::passes
