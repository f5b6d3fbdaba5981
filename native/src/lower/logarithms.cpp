// With s = f / (2 + f), ln(1 + f) = 2 * (s + s^3 / 3 + s^5 / 5 + ...).

#include "lower/elementary.h"

#include "ir/floats.h"

namespace metal2vulkan::lower {
namespace {

/// A positive normal float as `2^octaves * (1 + offset)`, with the second factor between the roots
/// of one half and of two.
struct Reduced {
  Expr octaves;
  Expr offset;
};

Reduced reduce(Expr x) {
  const uint64_t rootOfHalf = ir::toFloatBits(ir::kF32, 1 / std::numbers::sqrt2);
  const Expr distance = x.bits() - rootOfHalf;
  return {fromInteger(distance.apply(Op::AShr, kFractionBits)),
          ((distance & kFractionMask) + rootOfHalf).asFloat() - 1};
}

/// ln(1 + offset), arranged so that the quotient's error touches a small term only.
Expr logarithmNearOne(Expr offset) {
  const Expr ratio = offset / (offset + 2);
  const Expr square = ratio * ratio;
  const Expr tail = polynomial(square, {2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9});
  return multiplyAdd(ratio, multiplyAdd(square, tail, -offset), offset);
}

Expr addOctaves(Expr octaves, Expr logarithm, double base) {
  if (base == kBase2)
    return multiplyAdd(logarithm, octaves.with(1 / base), octaves);
  const double octave = kBase2 / base;
  const Expr low = multiplyAdd(octaves, octaves.with(octave - upperHalf(octave)),
                               base == kBaseE ? logarithm : logarithm * (1 / base));
  return multiplyAdd(octaves, octaves.with(upperHalf(octave)), low);
}

/// ln(1 + x) for a finite x that is not negative, doubled inside the logarithm where `doubles`
/// holds.
Expr logarithmOfOnePlus(Expr x, std::optional<Expr> doubles = std::nullopt) {
  const Expr sum = x + 1;
  const auto [octaves, offset] = reduce(sum);
  const Expr lost = (x - (sum - 1)) / min(sum, 0x1p64);
  return addOctaves(doubles ? select(*doubles, octaves + 1, octaves) : octaves,
                    logarithmNearOne(offset) + lost, kBaseE);
}

/// ln(1 + nearOne), which is ln(2 * x) to the last bit where x is large.
Expr areaFunction(Expr x, Expr nearOne) {
  const Expr isLarge = x > 0x1p26;
  return select(x < kInfinity, logarithmOfOnePlus(select(isLarge, x, nearOne), isLarge), x);
}

/// The binary logarithm to about 28 bits: twelve of them, and the rest.
std::pair<Expr, Expr> wideLogarithm(Expr x) {
  constexpr double kScale = 2 / kBase2;
  const auto [octaves, offset] = reduce(x);
  const Expr inverse = 1 / (offset + 2);
  const Expr ratioHigh = upperHalf(offset * inverse);
  const Expr offsetHigh = upperHalf(offset);
  const Expr ratioLow =
      (((offset - ratioHigh * 2) - ratioHigh * offsetHigh) - ratioHigh * (offset - offsetHigh)) *
      inverse;
  const Expr ratio = ratioHigh + ratioLow;
  const Expr square = ratio * ratio;
  const Expr tail = polynomial(square, {1.0 / 3, 1.0 / 5, 1.0 / 7, 1.0 / 9, 1.0 / 11});
  const Expr exact = ratioHigh * upperHalf(kScale);
  const Expr small = multiplyAdd(multiplyAdd(ratio * square, tail, ratioLow), x.with(kScale),
                                 ratioHigh * (kScale - upperHalf(kScale)));
  const Expr high = upperHalf(octaves + (exact + small));
  return {high, ((octaves - high) + exact) + small};
}

/// For a base that is not negative. A zero exponent needs a finite base other than zero.
Expr magnitudeOfPower(Expr base, Expr exponent) {
  const auto [high, low] = wideLogarithm(base);
  // Beyond this bound every base but 1 gives zero or infinity.
  const Expr bounded = clamp(exponent, -0x1p40, 0x1p40);
  const Expr boundedHigh = upperHalf(bounded);
  const Expr finite =
      exponentialOfSum(boundedHigh * high, multiplyAdd(bounded - boundedHigh, high, bounded * low));
  const Expr limit = select((base < 1) ^ (exponent < 0), 0, base.with(kInfinity));
  return select(isNan(base) | isNan(exponent), kNan,
                select((base < kLeastNormal) | (base == kInfinity), limit, finite));
}

/// The cases that a constant exponent leaves open need no tests at run time.
Expr fastConstantPower(Expr base, double exponent) {
  if (exponent == 0)
    return base.with(1);
  if (exponent == 1 || exponent == 2)
    return exponent == 1 ? base : base * base;
  const bool isSmall = exponent > -0x1p24 && exponent < 0x1p24;
  const int32_t whole = isSmall ? static_cast<int32_t>(exponent) : 0;
  if (isSmall && whole != exponent)
    return base.apply(Op::Pow, exponent);
  const Expr magnitude = abs(base).apply(Op::Pow, exponent);
  return whole % 2 == 0 ? magnitude : flipSign(magnitude, base);
}

} // namespace

Expr logarithm(Expr x, double base) {
  const auto [octaves, offset] = reduce(x);
  const Expr finite = addOctaves(octaves, logarithmNearOne(offset), base);
  return select(x < kLeastNormal, select(x > -kLeastNormal, x.with(-kInfinity), kNan),
                select(x < kInfinity, finite, x));
}

Expr power(Expr base, Expr exponent, Precision precision) {
  const bool isFast = precision == Precision::Fast;
  if (const auto bits = ir::Value{exponent}->splatBits(); bits && isFast)
    return fastConstantPower(base, ir::fromFloatBits(ir::kF32, *bits));
  const Expr magnitude =
      isFast ? abs(base).apply(Op::Pow, exponent) : magnitudeOfPower(abs(base), exponent);
  const Expr half = abs(exponent) * 0.5;
  const Expr isOdd = half - half.apply(Op::Floor) == 0.5;
  Expr isComplex = (base < 0) & (exponent.apply(Op::Floor) != exponent);
  Expr isOne = exponent == 0;
  if (!isFast) {
    isComplex = isComplex & (base > -kInfinity);
    isOne = isOne | (base == 1);
  }
  const Expr real = select(isOdd, flipSign(magnitude, base), magnitude);
  return select(isOne, 1, select(isComplex, kNan, real));
}

Expr powerOfPositive(Expr base, Expr exponent) {
  const Expr isAtEnd = (base < kLeastNormal) | (base == kInfinity);
  const Expr isUndefined =
      (base < 0) | (isAtEnd & (exponent == 0)) | ((base == 1) & (abs(exponent) == kInfinity));
  return select(isUndefined, kNan, magnitudeOfPower(abs(base), exponent));
}

Expr inverseHyperbolicSine(Expr x) {
  const Expr magnitude = abs(x);
  const Expr square = magnitude * magnitude;
  return flipSign(areaFunction(magnitude, magnitude + square / (squareRoot(square + 1) + 1)), x);
}

Expr inverseHyperbolicCosine(Expr x) {
  const Expr above = x - 1;
  return select(x < 1, kNan, areaFunction(x, above + squareRoot(above * (x + 1))));
}

Expr inverseHyperbolicTangent(Expr x) {
  const Expr magnitude = abs(x);
  const Expr twice = magnitude * 2;
  const Expr inside = logarithmOfOnePlus(twice + twice * magnitude / (1 - magnitude)) * 0.5;
  return flipSign(select(magnitude < 1, inside, select(magnitude == 1, x.with(kInfinity), kNan)),
                  x);
}

} // namespace metal2vulkan::lower
