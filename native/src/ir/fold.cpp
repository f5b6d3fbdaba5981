#include "ir/fold.h"

#include "ir/expr.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <bit>

namespace metal2vulkan::ir {
namespace {

std::optional<uint64_t> evaluate(Op op, unsigned bits, uint64_t left, uint64_t right) {
  const int64_t signedLeft = llvm::SignExtend64(left, bits);
  const int64_t signedRight = llvm::SignExtend64(right, bits);
  switch (op) {
  case Op::Add:
    return left + right;
  case Op::Sub:
    return left - right;
  case Op::Mul:
    return left * right;
  case Op::UMulHigh:
    return (left * right) >> 32U;
  case Op::UDiv:
    return right != 0 ? left / right : 0;
  case Op::URem:
    return right != 0 ? left % right : 0;
  case Op::Shl:
    return right < bits ? left << right : 0;
  case Op::LShr:
    return right < bits ? left >> right : 0;
  case Op::AShr:
    return right < bits ? signedLeft >> right : 0;
  case Op::UMin:
    return std::min(left, right);
  case Op::UMax:
    return std::max(left, right);
  case Op::And:
    return left & right;
  case Op::Or:
    return left | right;
  case Op::Xor:
    return left ^ right;
  case Op::Eq:
    return left == right;
  case Op::Ne:
    return left != right;
  case Op::ULt:
    return left < right;
  case Op::ULe:
    return left <= right;
  case Op::SLt:
    return signedLeft < signedRight;
  case Op::SLe:
    return signedLeft <= signedRight;
  default:
    return std::nullopt;
  }
}

bool commutes(Op op) {
  return op == Op::Add || op == Op::Mul || op == Op::UMulHigh || op == Op::And || op == Op::Or ||
         op == Op::Xor || op == Op::Eq || op == Op::Ne;
}

/// `(c ? a : b) == k` for constants a, b and k: tags and widened booleans give these.
Value foldSelectComparison(Builder& builder, Op op, Value select, uint64_t constant) {
  const auto whenTrue = select->operands[1]->splatBits();
  const auto whenFalse = select->operands[2]->splatBits();
  if (!whenTrue || !whenFalse)
    return nullptr;
  const Type type = select->operands[0]->type;
  const auto outcome = [&](uint64_t bits) {
    return builder.constant(type, (bits == constant) == (op == Op::Eq) ? 1 : 0);
  };
  return builder.select(select->operands[0], outcome(*whenTrue), outcome(*whenFalse));
}

/// LLVM writes `sext(trunc(x)) << n` as two 64-bit shifts, which hides that 32 bits are enough.
Value foldShiftPair(Builder& builder, Op op, Value shifted, uint64_t amount) {
  if (shifted->type.bits != 64 || amount > 32 || shifted->op != Op::Shl ||
      !shifted->operands[1]->is(32))
    return nullptr;
  Value low = builder.resize(shifted->operands[0], 32);
  return builder.binary(Op::Shl, builder.resize(low, 64, op == Op::AShr),
                        builder.constant(shifted->type, 32 - amount));
}

Value foldWithConstant(Builder& builder, Op op, Value left, Value right, uint64_t constant) {
  const Type type = left->type;
  switch (op) {
  case Op::Add:
    if (left->op == Op::Add && left->operands[1]->op == Op::Constant &&
        left->flags.addressing == builder.flags.addressing)
      return builder.binary(op, left->operands[0],
                            builder.constant(type, left->operands[1]->literal + constant));
    [[fallthrough]];
  case Op::Sub:
  case Op::Shl:
    return constant == 0 ? left : nullptr;
  case Op::LShr:
  case Op::AShr:
    return constant == 0 ? left : foldShiftPair(builder, op, left, constant);
  case Op::Mul:
    if (constant == 0)
      return right;
    return constant == 1 ? left : nullptr;
  case Op::UMulHigh:
    return constant <= 1 ? builder.zero(type) : nullptr;
  case Op::UDiv:
    if (!std::has_single_bit(constant))
      return nullptr;
    return builder.binary(Op::LShr, left, builder.constant(type, std::countr_zero(constant)));
  case Op::URem:
    if (!std::has_single_bit(constant))
      return nullptr;
    return builder.binary(Op::And, left, builder.constant(type, constant - 1));
  case Op::And:
    if (constant == 0)
      return right;
    return constant == type.mask() ? left : nullptr;
  case Op::Or:
    if (constant == 0)
      return left;
    return constant == type.mask() ? right : nullptr;
  case Op::Xor:
    if (constant == 0)
      return left;
    return type.isBool() ? builder.unary(Op::Not, left) : nullptr;
  case Op::ULt:
    return constant == 0 ? builder.zero(type.of(kBool)) : nullptr;
  case Op::Eq:
  case Op::Ne:
    return left->op == Op::Select ? foldSelectComparison(builder, op, left, constant) : nullptr;
  default:
    return nullptr;
  }
}

/// NVIDIA's driver gives 0 where two shifts swap the bytes of 16 bits.
Value foldByteSwap(Builder& builder, Value left, Value right) {
  if (left->op == Op::LShr)
    std::swap(left, right);
  if (left->op != Op::Shl || right->op != Op::LShr || left->operands[0] != right->operands[0] ||
      !left->operands[1]->is(8) || !right->operands[1]->is(8))
    return nullptr;
  return ((Expr(builder, left->operands[0]).resized(32) * 0x10001) >> 8).resized(16);
}

Value foldBinary(Builder& builder, Op op, Type type, Value left, Value right) {
  const auto leftBits = left->splatBits();
  const auto rightBits = right->splatBits();
  if (leftBits && rightBits) {
    if (const auto bits = evaluate(op, left->type.bits, *leftBits, *rightBits))
      return builder.constant(type, *bits);
    return nullptr;
  }
  if (rightBits)
    return foldWithConstant(builder, op, left, right, *rightBits);
  if (leftBits && commutes(op))
    return builder.binary(op, right, left);
  if (leftBits == 0 && (op == Op::Shl || op == Op::LShr))
    return left;
  if (type.bits == 16 && (op == Op::Or || op == Op::Xor || op == Op::Add))
    return foldByteSwap(builder, left, right);
  if (left == right && (op == Op::Eq || op == Op::Ne || op == Op::ULt))
    return builder.constant(type, op == Op::Eq ? 1 : 0);
  return nullptr;
}

Value foldCast(Builder& builder, Op op, Type type, Value operand) {
  if (operand->type == type)
    return operand;
  const bool resizes = isResize(op);
  if (!resizes && op != Op::Bitcast)
    return nullptr;
  if (operand->op == Op::Constant) {
    const uint64_t bits = operand->literal;
    return builder.constant(type,
                            op == Op::SExt ? llvm::SignExtend64(bits, operand->type.bits) : bits);
  }
  if (operand->op == Op::ConstantVector) {
    Values lanes;
    for (Value lane : operand->operands)
      lanes.push_back(builder.cast(op, type, lane));
    return builder.construct(lanes);
  }
  if (operand->op == op)
    return builder.cast(op, type, operand->operands[0]);
  if (op == Op::Trunc && (operand->op == Op::ZExt || operand->op == Op::SExt))
    return builder.resize(operand->operands[0], type.bits, operand->op == Op::SExt);
  if (op == Op::ZExt && operand->op == Op::Trunc && operand->operands[0]->type == type)
    return builder.binary(Op::And, operand->operands[0],
                          builder.constant(type, operand->type.mask()));
  if (resizes && operand->op == Op::Select && operand->operands[1]->isConstant() &&
      operand->operands[2]->isConstant())
    return builder.select(operand->operands[0], builder.cast(op, type, operand->operands[1]),
                          builder.cast(op, type, operand->operands[2]));
  return nullptr;
}

Value foldSelect(Builder& builder, Value condition, Value whenTrue, Value whenFalse) {
  if (const auto bits = condition->splatBits())
    return *bits != 0 ? whenTrue : whenFalse;
  if (whenTrue == whenFalse)
    return whenTrue;
  if (!whenTrue->type.isBool())
    return nullptr;
  if (whenFalse->is(0))
    return builder.binary(Op::And, condition, whenTrue);
  if (whenTrue->is(1))
    return builder.binary(Op::Or, condition, whenFalse);
  if (whenTrue->is(0) && whenFalse->is(1))
    return builder.unary(Op::Not, condition);
  return nullptr;
}

Value foldNot(Builder& builder, Value operand) {
  if (const auto bits = operand->splatBits())
    return builder.constant(operand->type, *bits ^ 1U);
  const auto& inner = operand->operands;
  switch (operand->op) {
  case Op::Not:
    return inner[0];
  case Op::Eq:
    return builder.binary(Op::Ne, inner[0], inner[1]);
  case Op::Ne:
    return builder.binary(Op::Eq, inner[0], inner[1]);
  case Op::ULt:
    return builder.binary(Op::ULe, inner[1], inner[0]);
  case Op::SLt:
    return builder.binary(Op::SLe, inner[1], inner[0]);
  default:
    return nullptr;
  }
}

} // namespace

Value fold(Builder& builder, Op op, Type type, llvm::ArrayRef<Value> operands) {
  switch (infoOf(op).signature) {
  case Signature::IntBinary:
  case Signature::BitBinary:
  case Signature::WordBinary:
  case Signature::IntCompare:
    return foldBinary(builder, op, type, operands[0], operands[1]);
  case Signature::Cast:
    return foldCast(builder, op, type, operands[0]);
  case Signature::BoolUnary:
    return foldNot(builder, operands[0]);
  default:
    return op == Op::Select ? foldSelect(builder, operands[0], operands[1], operands[2]) : nullptr;
  }
}

} // namespace metal2vulkan::ir
