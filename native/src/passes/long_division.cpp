#include "passes/long_division.h"

namespace metal2vulkan::passes {
namespace {

using ir::Expr;
using ir::Op;

Expr highestBit(WordPair value) {
  return select(value.high != 0, value.high.apply(Op::HighestBit) + 32,
                value.low.apply(Op::HighestBit));
}

} // namespace

WordPair LongDivision::PairVariable::get(ir::Builder& builder) const {
  return {{builder, builder.get(*low)}, {builder, builder.get(*high)}};
}

void LongDivision::PairVariable::set(WordPair value) const {
  value.low.builder().set(*low, value.low);
  value.low.builder().set(*high, value.high);
}

WordPair LongDivision::apply(Op op, WordPair dividend, WordPair divisor) {
  if (op == Op::UDiv || op == Op::URem)
    return divideUnsigned(dividend, divisor, op == Op::URem);
  const Expr sign = op == Op::SRem ? dividend.high : dividend.high ^ divisor.high;
  return negateIf(isNegative(sign),
                  divideUnsigned(magnitudeOf(dividend), magnitudeOf(divisor), op == Op::SRem));
}

WordPair LongDivision::divideUnsigned(WordPair dividend, WordPair divisor, bool wantsRemainder) {
  if (ir::Value{dividend.high}->is(0) && ir::Value{divisor.high}->is(0))
    return extendToPair(dividend.low.apply(wantsRemainder ? Op::URem : Op::UDiv, divisor.low),
                        false);
  ir::Builder& builder = dividend.low.builder();
  if (!routine_)
    addRoutine(builder.module());
  ir::Values lows;
  ir::Values highs;
  for (unsigned lane = 0; lane < dividend.low.type().lanes; ++lane) {
    remainder_.set({dividend.low[lane], dividend.high[lane]});
    divisor_.set({divisor.low[lane], divisor.high[lane]});
    builder.emit(Op::Call, ir::kVoid, {}, 0, routine_);
    const WordPair result = (wantsRemainder ? remainder_ : quotient_).get(builder);
    lows.push_back(result.low);
    highs.push_back(result.high);
  }
  return {{builder, builder.construct(lows)}, {builder, builder.construct(highs)}};
}

void LongDivision::addRoutine(ir::Module& module) {
  for (PairVariable* pair : {&remainder_, &divisor_, &quotient_})
    *pair = {&module.addVariable(ir::kI32), &module.addVariable(ir::kI32)};
  routine_ = &module.addFunction("divide64");
  ir::Builder builder(module, &routine_->body);
  const WordPair dividend = remainder_.get(builder);
  const WordPair divisor = divisor_.get(builder);
  builder.ifElse((dividend.high | divisor.high) == 0,
                 [&] {
                   quotient_.set(extendToPair(dividend.low / divisor.low, false));
                   remainder_.set(extendToPair(dividend.low % divisor.low, false));
                 },
                 [&] { shiftAndSubtract(builder); });
}

/// One round for each bit that the quotient can have.
void LongDivision::shiftAndSubtract(ir::Builder& builder) const {
  const WordPair divisor = divisor_.get(builder);
  const Expr lead = highestBit(remainder_.get(builder)) - highestBit(divisor);
  const Expr one = lead.with(1);
  divisor_.set(shiftLeft(divisor, lead));
  quotient_.set(extendToPair(lead.with(0), false));
  builder.forRange(lead.with(0), (lead + 1).apply(Op::SMax, 0), one, [&](ir::Value) {
    const WordPair rest = remainder_.get(builder);
    const WordPair step = divisor_.get(builder);
    const Expr fits = compare(Op::ULe, step, rest);
    const WordPair doubled = shiftLeft(quotient_.get(builder), one);
    remainder_.set(choose(fits, subtract(rest, step), rest));
    quotient_.set({doubled.low | fits.resized(32), doubled.high});
    divisor_.set(shiftRight(step, one));
  });
}

} // namespace metal2vulkan::passes
