#pragma once

// Functions of 32-bit floats, built from operations whose precision Vulkan guarantees. They have
// the error bounds and special values of Metal's precise functions, and need a `PreciseScope`.
// Those that take a `Precision` also serve as the fast function.

#include "lower/float_parts.h"

#include <numbers>

namespace metal2vulkan::lower {

enum class Precision : uint8_t { Fast, Precise };

// The base of an exponential or a logarithm, as its natural logarithm.
constexpr double kBaseE = 1;
constexpr double kBase2 = std::numbers::ln2;
constexpr double kBase10 = std::numbers::ln10;

/// C's `fmod`.
Expr exactRemainder(Expr dividend, Expr divisor);
/// Rounded correctly, unless an operand or the result is a denormal.
Expr roundedQuotient(Expr dividend, Expr divisor);
Expr squareRoot(Expr x, Precision precision = Precision::Precise);
Expr inverseSquareRoot(Expr x);

Expr exponential(Expr x, double base);
/// Two to the power of `high + low`, where `low` is much the smaller.
Expr exponentialOfSum(Expr high, Expr low);
Expr hyperbolicSine(Expr x);
Expr hyperbolicCosine(Expr x);
Expr hyperbolicTangent(Expr x);

Expr logarithm(Expr x, double base);
Expr power(Expr base, Expr exponent, Precision precision);
/// Metal's `powr`, which has no negative bases.
Expr powerOfPositive(Expr base, Expr exponent);
Expr inverseHyperbolicSine(Expr x);
Expr inverseHyperbolicCosine(Expr x);
Expr inverseHyperbolicTangent(Expr x);

/// An angle whose magnitude is `quadrant` right angles and `rest` radians, at most one.
struct Angle {
  Expr original;
  Expr quadrant;
  Expr rest;

  static Angle ofRadians(Expr x);
  static Angle ofHalfTurns(Expr x);
  std::pair<Expr, Expr> sineAndCosine() const;
  Expr tangent() const;
};

Expr arcSine(Expr x, Precision precision);
Expr arcCosine(Expr x, Precision precision);
Expr arcTangent(Expr x);
Expr arcTangent(Expr y, Expr x, Precision precision);

} // namespace metal2vulkan::lower
