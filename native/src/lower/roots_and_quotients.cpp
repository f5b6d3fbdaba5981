// Vulkan's division and roots may be several units off. They give a first guess here, which its
// remainder corrects. That is small, so the low 32 bits of each product are enough to find it.

#include "lower/elementary.h"

namespace metal2vulkan::lower {
namespace {

/// A positive normal float as `scaled * 4^(halfExponent - 64)`, with `scaled` in [1, 4).
struct EvenSplit {
  Expr scaled;
  Expr halfExponent;
};

EvenSplit splitEvenly(Expr x) {
  const Expr half = (biasedExponent(x) + 1) >> 1;
  return {(x.bits() - ((half - 64) << (kFractionBits + 1))).asFloat(), half};
}

Expr isPositiveNormal(Expr x) { return x.bits() - kImplicitBit < 2 * kExponentBias * kImplicitBit; }

Expr floorOfRatio(Expr integer, Expr divisor) {
  return toInteger((fromInteger(integer) / divisor).apply(Op::Floor));
}

/// A finite magnitude as `significand * 2^(exponent - 150)`.
struct Significand {
  Expr significand;
  Expr exponent;
};

Significand significandOf(Expr magnitudeBits) {
  const Expr exponent = max(magnitudeBits >> kFractionBits, 1);
  return {magnitudeBits - ((exponent - 1) << kFractionBits), exponent};
}

/// `(value << shift) % modulus`, for numbers of 24 bits and any shift.
Expr shiftedRemainder(Expr value, Expr shift, Expr modulus) {
  ir::Builder& builder = value.builder();
  ir::Variable& remainder = builder.declare(value);
  ir::Variable& pending = builder.declare(shift);
  builder.loop([&] {
    const Expr before = value.with(builder.get(pending));
    const Expr step = min(before, 8);
    builder.set(remainder, (value.with(builder.get(remainder)) << step) % modulus);
    builder.set(pending, before - step);
    builder.breakIf((before == step).apply(Op::All));
  });
  return value.with(builder.get(remainder));
}

} // namespace

Expr exactRemainder(Expr dividend, Expr divisor) {
  constexpr uint32_t kInfinityBits = 0x7F800000;
  const Expr top = dividend.bits() & ~kSignBit;
  const Expr bottom = divisor.bits() & ~kSignBit;
  const auto [value, valueExponent] = significandOf(top);
  const auto [modulus, exponent] = significandOf(bottom);
  const Expr remainder =
      shiftedRemainder(value, max(valueExponent, exponent) - exponent, max(modulus, 1));
  const Expr magnitude =
      timesPowerOfTwo(fromInteger(remainder), exponent - (kExponentBias + kFractionBits));
  const Expr isUndefined = (top >= kInfinityBits) | (bottom - 1 >= kInfinityBits);
  return select(isUndefined, kNan, select(top < bottom, dividend, flipSign(magnitude, dividend)));
}

Expr roundedQuotient(Expr dividend, Expr divisor) {
  const Expr topBits = dividend.bits() & ~kSignBit;
  const Expr bottomBits = divisor.bits() & ~kSignBit;
  const Expr top = (topBits & kFractionMask) | kImplicitBit;
  const Expr bottom = (bottomBits & kFractionMask) | kImplicitBit;
  const Expr isLess = top < bottom;
  const Expr aligned = select(isLess, top + top, top);
  const Expr realBottom = fromInteger(bottom);
  const Expr guess = toInteger(fromInteger(aligned) * kImplicitBit / realBottom);
  const Expr whole = aligned << kFractionBits;
  const Expr below = guess + floorOfRatio(whole - guess * bottom, realBottom);
  const Expr rounded = below + bottom.apply(Op::SLt, (whole - below * bottom) << 1).resized(32);
  const Expr exponent = (topBits >> kFractionBits) - (bottomBits >> kFractionBits) -
                        isLess.resized(32) - kFractionBits;
  const Expr magnitude = timesPowerOfTwo(fromInteger(rounded), exponent.apply(Op::SMax, -200));
  const Expr areNormal =
      isPositiveNormal(topBits.asFloat()) & isPositiveNormal(bottomBits.asFloat());
  // Vulkan's division is not defined for the largest divisors, whose size does not matter here.
  const Expr special = dividend / select(abs(divisor) > 0x1p126, divisor * 0.25, divisor);
  return select(areNormal, flipSign(magnitude, dividend.bits() ^ divisor.bits()), special);
}

Expr squareRoot(Expr x, Precision precision) {
  const Expr native = x.apply(Op::Sqrt);
  if (precision == Precision::Fast)
    return native;
  const auto [scaled, halfExponent] = splitEvenly(x);
  // What a result's bits hold besides its significand.
  const Expr exponentBits = (halfExponent + 62) << kFractionBits;
  const Expr whole = toInteger(scaled * kImplicitBit) << kFractionBits;
  const Expr guess = native.bits() - exponentBits;
  const Expr below = guess + floorOfRatio(whole - guess * guess, fromInteger(guess + guess));
  const Expr rounded = below + below.apply(Op::SLt, whole - below * below).resized(32);
  return select(isPositiveNormal(x), (rounded + exponentBits).asFloat(),
                select(x < 0, kNan, native));
}

Expr inverseSquareRoot(Expr x) {
  const auto [scaled, halfExponent] = splitEvenly(x);
  const Expr guess = upperHalf(scaled.apply(Op::InverseSqrt));
  const Expr high = upperHalf(scaled);
  // 1 - scaled * guess^2, from products that are exact where it matters.
  const Expr product = high * guess;
  const Expr productHigh = upperHalf(product);
  const Expr defect =
      (1 - productHigh * guess) - multiplyAdd(scaled - high, guess, product - productHigh) * guess;
  const Expr refined = multiplyAdd(guess * defect, polynomial(defect, {0.5, 0.375, 0.3125}), guess);
  const Expr atEnds = select(x == kInfinity, x.with(0), kNan);
  return select(isPositiveNormal(x), refined * powerOfTwo(64 - halfExponent),
                select(abs(x) < kLeastNormal, flipSign(x.with(kInfinity), x), atEnds));
}

} // namespace metal2vulkan::lower
