#include "lower/float_parts.h"

#include <bit>

namespace metal2vulkan::lower {
namespace {

Expr clampSigned(Expr integer, int low, int high) {
  return integer.apply(Op::SMax, low).apply(Op::SMin, high);
}

/// The same sign and fraction in another binade.
Expr withExponent(Expr x, int exponent) {
  const uint32_t field = static_cast<uint32_t>(exponent + int{kExponentBias}) << kFractionBits;
  return ((x.bits() & (kSignBit | kFractionMask)) | field).asFloat();
}

Expr isNormal(Expr magnitude) { return biasedExponent(magnitude) - 1 < 2 * kExponentBias; }

Expr flushDenormal(Expr x) {
  return select(abs(x) < kLeastNormal, (x.bits() & kSignBit).asFloat(), x);
}

} // namespace

Expr multiplyAdd(Expr left, Expr right, Expr addend) {
  return left.with(left.builder().make(Op::Fma, left.type(), {left, right, addend}));
}

Expr polynomial(Expr x, llvm::ArrayRef<double> coefficients) {
  Expr sum = x.with(coefficients.back());
  for (const double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = multiplyAdd(sum, x, x.with(coefficient));
  return sum;
}

Expr oddSeries(Expr x, llvm::ArrayRef<double> coefficients) {
  const Expr square = x * x;
  return multiplyAdd(polynomial(square, coefficients) * square, x, x);
}

Expr upperHalf(Expr x) { return (x.bits() & ~0xFFFU).asFloat(); }

double upperHalf(double x) {
  return std::bit_cast<float>(std::bit_cast<uint32_t>(static_cast<float>(x)) & ~0xFFFU);
}

Expr flipSign(Expr x, Expr sign) { return (x.bits() ^ (sign.bits() & kSignBit)).asFloat(); }

Expr copySign(Expr magnitude, Expr sign) {
  return ((magnitude.bits() & ~kSignBit) | (sign.bits() & kSignBit)).asFloat();
}

Expr toInteger(Expr wholeNumber) { return wholeNumber.cast(Op::FToS, ir::kI32); }

Expr fromInteger(Expr signedInteger) { return signedInteger.cast(Op::SToF, ir::kF32); }

Expr biasedExponent(Expr magnitude) { return magnitude.bits() >> kFractionBits; }

Expr powerOfTwo(Expr exponent) { return ((exponent + kExponentBias) << kFractionBits).asFloat(); }

Expr timesPowerOfTwo(Expr x, Expr exponent) {
  const PreciseScope precise(x.builder());
  const Expr half = exponent.apply(Op::AShr, 1);
  return x * powerOfTwo(half) * powerOfTwo(exponent - half);
}

FractionAndExponent splitExponent(Expr x) {
  const Expr magnitude = abs(x);
  const Expr normal = isNormal(magnitude);
  return {select(normal, withExponent(x, -1), flushDenormal(x)),
          select(normal, biasedExponent(magnitude) - (kExponentBias - 1), 0)};
}

Expr addToExponent(Expr x, Expr amount) {
  const auto [fraction, exponent] = splitExponent(x);
  // The first bound keeps the sum from wrapping; both are far beyond zero and infinity.
  return timesPowerOfTwo(fraction,
                         clampSigned(clampSigned(amount, -512, 512) + exponent, -200, 200));
}

Expr exponentOf(Expr x) {
  const Expr magnitude = abs(x);
  const Expr exponent = biasedExponent(magnitude) - kExponentBias;
  return select(isNormal(magnitude), exponent,
                select(magnitude == kInfinity, exponent.with(INT32_MAX), INT32_MIN));
}

Expr nextAfter(Expr from, Expr toward) {
  // Integers are compared, because a device may take denormals for zero.
  const uint64_t magnitudeMask = from.type().mask() >> 1U;
  const Expr bits = from.bits();
  const Expr target = toward.bits();
  const Expr magnitude = bits & magnitudeMask;
  const Expr shrinks = isNegative(bits ^ target) | ((target & magnitudeMask) < magnitude);
  const Expr next = select(magnitude == 0, (target & ~magnitudeMask) | 1,
                           bits + select(shrinks, bits.with(-1), 1));
  const Expr arrived = (bits == target) | (((bits | target) & magnitudeMask) == 0);
  return select(isNan(from) | isNan(toward), kNan,
                select(arrived, target, next).cast(Op::Bitcast, from.type()));
}

} // namespace metal2vulkan::lower
