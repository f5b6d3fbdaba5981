#include "lower/elementary.h"

namespace metal2vulkan::lower {
namespace {

/// A power of two beyond which every result is zero or infinite.
constexpr double kMostOctaves = 160;

/// A power as `2^octaves * e^rest`, with `rest` at most half of ln 2.
struct Reduced {
  Expr octaves;
  Expr rest;
};

/// A NaN is lost.
Reduced reduce(Expr x, double base) {
  const double octave = kBase2 / base;
  const Expr bounded = clamp(x, -kMostOctaves * octave, kMostOctaves * octave);
  if (base == kBase2) {
    const Expr octaves = bounded.apply(Op::RoundToEven);
    return {toInteger(octaves), (bounded - octaves) * base};
  }
  const Expr octaves = (bounded * (1 / octave)).apply(Op::RoundToEven);
  const Expr roughRest = multiplyAdd(octaves, x.with(-upperHalf(octave)), bounded);
  const Expr rest = multiplyAdd(octaves, x.with(upperHalf(octave) - octave), roughRest);
  return {toInteger(octaves), base == kBaseE ? rest : rest * base};
}

Expr evaluate(const Reduced& power) {
  const Expr rest = power.rest;
  const Expr tail =
      polynomial(rest, {1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040});
  return timesPowerOfTwo(multiplyAdd(rest * rest, tail, rest) + 1, power.octaves);
}

/// `(e^|x| + sign * e^-|x|) / 2`, by the sum formulas, which cancel nothing near zero.
Expr hyperbolic(Expr x, int sign) {
  const auto [octaves, rest] = reduce(abs(x), kBaseE);
  const Expr square = rest * rest;
  const Expr sine = oddSeries(rest, {1.0 / 6, 1.0 / 120, 1.0 / 5040});
  const Expr cosineTail = square * polynomial(square, {1.0 / 2, 1.0 / 24, 1.0 / 720});
  // The falling half vanishes before this, and the rest of the rising one is applied last.
  const Expr near = min(octaves, 40);
  const Expr rising = powerOfTwo(near - 1);
  const Expr falling = powerOfTwo(~near);
  const Expr same = sign > 0 ? rising + falling : rising - falling;
  const Expr other = sign > 0 ? rising - falling : rising + falling;
  const Expr sum = same + multiplyAdd(other, sine, same * cosineTail);
  return select(isNan(x), x, sum * powerOfTwo(octaves - near));
}

} // namespace

Expr exponential(Expr x, double base) { return select(isNan(x), x, evaluate(reduce(x, base))); }

Expr exponentialOfSum(Expr high, Expr low) {
  const Expr octaves = clamp(high + low, -kMostOctaves, kMostOctaves).apply(Op::RoundToEven);
  return evaluate({toInteger(octaves), clamp((high - octaves) + low, -1, 1) * kBase2});
}

Expr hyperbolicSine(Expr x) { return copySign(hyperbolic(x, -1), x); }

Expr hyperbolicCosine(Expr x) { return hyperbolic(x, 1); }

Expr hyperbolicTangent(Expr x) {
  const Expr magnitude = abs(x);
  // A minimax fit of the relative error on [0, 1].
  const Expr small = oddSeries(magnitude, {-0.333332956, 0.133323446, -0.0538798012, 0.0214866567,
                                           -0.00794610661, 0.00230136467, -0.000358452031});
  // From 1 on, the subtraction hides the errors of the native operations.
  const Expr large = 1 - 2 / ((min(magnitude, 16) * 2).apply(Op::Exp) + 1);
  return flipSign(select(magnitude >= 1, large, small), x);
}

} // namespace metal2vulkan::lower
