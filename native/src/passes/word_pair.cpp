#include "passes/word_pair.h"

namespace metal2vulkan::passes {
namespace {

using ir::Expr;
using ir::Op;

/// The bits that a shift by `amount`, below 32, pushes out of a word, placed for its neighbour.
/// `back` is the shift in the other direction.
Expr shiftedOut(Expr word, Expr amount, Op back) {
  if (const auto known = ir::Value{amount}->splatBits())
    return *known == 0 ? word.with(0) : word.apply(back, 32 - *known);
  // One shift by 32 would be undefined.
  return word.apply(back, 1).apply(back, 31 - amount);
}

} // namespace

WordPair extendToPair(Expr word, bool isSigned) {
  return {word, isSigned ? word.apply(Op::AShr, 31) : word.with(0)};
}

WordPair choose(Expr condition, WordPair whenTrue, WordPair whenFalse) {
  return {select(condition, whenTrue.low, whenFalse.low),
          select(condition, whenTrue.high, whenFalse.high)};
}

WordPair add(WordPair left, WordPair right) {
  const Expr low = left.low + right.low;
  return {low, left.high + right.high + (low < right.low).resized(32)};
}

WordPair subtract(WordPair left, WordPair right) {
  return {left.low - right.low, left.high - right.high - (left.low < right.low).resized(32)};
}

WordPair multiply(WordPair left, WordPair right) {
  return {left.low * right.low,
          left.low.apply(Op::UMulHigh, right.low) + left.low * right.high + left.high * right.low};
}

WordPair negateIf(Expr condition, WordPair value) {
  return choose(condition, subtract(extendToPair(value.low.with(0), false), value), value);
}

WordPair magnitudeOf(WordPair value) { return negateIf(isNegative(value.high), value); }

WordPair shiftLeft(WordPair value, Expr amount) {
  const Expr within = amount & 31;
  const Expr low = value.low << within;
  const Expr high = (value.high << within) | shiftedOut(value.low, within, Op::LShr);
  return choose(amount < 32, {low, high}, {low.with(0), low});
}

WordPair shiftRight(WordPair value, Expr amount, bool isSigned) {
  const Expr within = amount & 31;
  const Expr low = (value.low >> within) | shiftedOut(value.high, within, Op::Shl);
  const Expr high = value.high.apply(isSigned ? Op::AShr : Op::LShr, within);
  return choose(amount < 32, {low, high}, extendToPair(high, isSigned));
}

Expr compare(Op op, WordPair left, WordPair right) {
  if (op == Op::Eq)
    return (left.low == right.low) & (left.high == right.high);
  if (op == Op::Ne)
    return (left.low != right.low) | (left.high != right.high);
  const bool isStrict = op == Op::ULt || op == Op::SLt;
  return select(left.high == right.high, left.low.apply(isStrict ? Op::ULt : Op::ULe, right.low),
                left.high.apply(op, right.high));
}

Expr pairToFloat(WordPair value, bool isSigned) {
  const WordPair magnitude = isSigned ? magnitudeOf(value) : value;
  // The top 32 bits decide the rounding, once their lowest says whether any bit was cut off.
  const Expr excess = magnitude.high.apply(Op::HighestBit) + 1;
  const WordPair aligned = shiftLeft(magnitude, 32 - excess);
  const Expr top = aligned.high | min(aligned.low, 1);
  const Expr real = top.cast(Op::UToF, ir::kF32) * ((excess + 127) << 23).asFloat();
  return isSigned ? select(isNegative(value.high), -real, real) : real;
}

WordPair floatToPair(Expr value, bool isSigned) {
  const Expr magnitude = abs(value);
  const Expr high = (magnitude * 0x1p-32).apply(Op::Floor);
  const WordPair pair{(magnitude - high * 0x1p32).cast(Op::FToU, ir::kI32),
                      high.cast(Op::FToU, ir::kI32)};
  return isSigned ? negateIf(value < 0, pair) : pair;
}

} // namespace metal2vulkan::passes
