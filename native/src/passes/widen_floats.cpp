#include "passes/number_types.h"
#include "passes/retype.h"
#include "passes/short_floats.h"

namespace metal2vulkan::passes {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

constexpr uint32_t kSign = 0x80000000;
constexpr uint32_t kInfinity = 0x7F800000;
constexpr uint32_t kQuietBit = 0x00400000;

/// Whether the result is a value of the operands' format as it is.
bool isExact(Op op) {
  return op == Op::FMin || op == Op::FMax || op == Op::Floor || op == Op::Ceil ||
         op == Op::RoundToZero || op == Op::RoundToEven;
}

/// A float that rounds to the same bfloat as the integer does. A plain conversion would round
/// twice, so the bits that a float has no room for are first gathered in one, below bfloat's
/// rounding bit.
Expr toFloatRoundedToOdd(Expr integer, bool isSigned) {
  constexpr unsigned kFloatDigits = 24;
  constexpr unsigned kKeptDigits = 9;
  Expr magnitude = isSigned ? select(isNegative(integer), -integer, integer) : integer;
  for (unsigned top = kFloatDigits; top < integer.type().bits; top += kFloatDigits - kKeptDigits) {
    const uint64_t dropped = (uint64_t{1} << (top - kKeptDigits)) - 1;
    const Expr gathered = (((magnitude & dropped) + dropped) | magnitude) & ~dropped;
    magnitude = select((magnitude >> top) != 0, gathered, magnitude);
  }
  const Expr real = magnitude.cast(Op::UToF, ir::kF32);
  return isSigned ? select(isNegative(integer), -real, real) : real;
}

class FloatWidening {
public:
  explicit FloatWidening(const Features& features) : hasHalf_(features.float16) {}

  bool isEmulated(Type type) const {
    return type.isFloat() && type.bits == 16 && (type.kind == ir::Kind::BFloat || !hasHalf_);
  }

  ir::Value compute(ir::Builder& builder, const ir::Instruction& instruction, Type from) const {
    const Op op = instruction.op;
    const Type to = instruction.type;
    const Expr first(builder, instruction.operands[0]);
    if (op == Op::Bitcast) {
      const Expr bits = isEmulated(from) ? packShortFloat(first, from) : first.bits();
      return isEmulated(to) ? expandShortFloat(bits, to) : bits.cast(op, to);
    }
    // A conversion quiets a NaN, which a mere move does not.
    if (op == Op::FConvert && isHalf(from) && isEmulated(from) && to.bits == 32)
      return select((first & ~kSign) > kInfinity, first | kQuietBit, first).asFloat();
    if (op == Op::FNeg)
      return first ^ kSign;
    if (op == Op::FAbs)
      return first & ~kSign;
    // Every integer that a float cannot hold is an infinity as a half.
    if ((op == Op::SToF || op == Op::UToF) && to.kind == ir::Kind::BFloat && from.bits > 24)
      return roundToShortFloat(toFloatRoundedToOdd(first, op == Op::SToF), to);

    ir::Values operands(instruction.operands);
    if (isEmulated(from))
      for (ir::Value& operand : operands)
        operand = first.with(operand).asFloat();
    if (!isEmulated(to))
      return builder.make(op, to, operands);
    const Expr result = first.with(builder.make(op, to.of(ir::kF32), operands));
    return isExact(op) ? result.bits() : roundToShortFloat(result, to);
  }

private:
  bool hasHalf_;
};

} // namespace

void widenFloats(ir::Module& module, const Features& features) {
  if (!module.mayHave(ir::kBF16) && (features.float16 || !module.mayHave(ir::kF16)))
    return;
  const FloatWidening widening(features);
  retype(module, {[&](Type type) { return widening.isEmulated(type) ? type.of(ir::kI32) : type; },
                  [](Type type, uint64_t bits) -> uint64_t {
                    return expandShortFloat(static_cast<uint16_t>(bits), type);
                  },
                  [&](ir::Builder& builder, const ir::Instruction& instruction, Type from) {
                    return widening.compute(builder, instruction, from);
                  }});
}

} // namespace metal2vulkan::passes
