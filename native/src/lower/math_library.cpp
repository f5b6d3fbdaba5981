#include "lower/math_library.h"

#include <llvm/Support/ErrorHandling.h>

namespace metal2vulkan::lower {
namespace {

using Id = air::IntrinsicId;

Expr fastRemainder(Expr x, Expr y) {
  const Expr rest = x - y * (x / y).apply(Op::RoundToZero);
  // The quotient of a multiple may come out just under the whole number.
  return select(abs(rest) >= abs(y), 0, rest);
}

Expr fastTangent(Expr x) { return x.apply(Op::Sin) / x.apply(Op::Cos); }

/// Within the range in which Vulkan bounds the error of the sine.
Expr halfTurnsToRadians(Expr x) {
  const Expr turns = x * 0.5;
  return (turns - turns.apply(Op::RoundToEven)) * (2 * std::numbers::pi);
}

Expr fastHyperbolicTangent(Expr x) {
  // Without the bound, large operands would give infinity over infinity.
  const Expr growth = (min(x, 16) * (2 / kBase2)).apply(Op::Exp2);
  return (growth - 1) / (growth + 1);
}

/// Where Metal's specification defines a fast function by a formula, it is that formula. Gives
/// nothing for a function whose two forms share their code.
std::optional<Expr> fastFunction(Id id, Expr x, Expr y) {
  switch (id) {
  case Id::Acosh:
    return (x + (x * x - 1).apply(Op::Sqrt)).apply(Op::Log);
  case Id::Asinh:
    return flipSign((abs(x) + (x * x + 1).apply(Op::Sqrt)).apply(Op::Log), x);
  case Id::Atanh:
    return ((1 + x) / (1 - x)).apply(Op::Log) * 0.5;
  case Id::Cos:
    return x.apply(Op::Cos);
  case Id::Cosh:
    return (x.apply(Op::Exp) + (-x).apply(Op::Exp)) * 0.5;
  case Id::CosPi:
    return halfTurnsToRadians(x).apply(Op::Cos);
  case Id::Divide:
    return x / y;
  case Id::Exp:
    return x.apply(Op::Exp);
  case Id::Exp2:
    return x.apply(Op::Exp2);
  case Id::Exp10:
    return (x * (kBase10 / kBase2)).apply(Op::Exp2);
  case Id::FMod:
    return fastRemainder(x, y);
  case Id::Log:
    return x.apply(Op::Log);
  case Id::Log2:
    return x.apply(Op::Log2);
  case Id::Log10:
    return x.apply(Op::Log2) * (kBase2 / kBase10);
  case Id::PowR:
    return x.apply(Op::Pow, y);
  case Id::Rsqrt:
    return x.apply(Op::InverseSqrt);
  case Id::Sin:
    return x.apply(Op::Sin);
  case Id::Sinh:
    return (x.apply(Op::Exp) - (-x).apply(Op::Exp)) * 0.5;
  case Id::SinPi:
    return halfTurnsToRadians(x).apply(Op::Sin);
  case Id::Tan:
    return fastTangent(x);
  case Id::Tanh:
    return fastHyperbolicTangent(x);
  case Id::TanPi:
    return fastTangent(halfTurnsToRadians(x));
  default:
    return std::nullopt;
  }
}

Expr ownFunction(Id id, Precision precision, Expr x, Expr y) {
  switch (id) {
  case Id::Acos:
    return arcCosine(x, precision);
  case Id::Acosh:
    return inverseHyperbolicCosine(x);
  case Id::Asin:
    return arcSine(x, precision);
  case Id::Asinh:
    return inverseHyperbolicSine(x);
  case Id::Atan:
    return arcTangent(x);
  case Id::Atan2:
    return arcTangent(x, y, precision);
  case Id::Atanh:
    return inverseHyperbolicTangent(x);
  case Id::Cos:
    return Angle::ofRadians(x).sineAndCosine().second;
  case Id::Cosh:
    return hyperbolicCosine(x);
  case Id::CosPi:
    return Angle::ofHalfTurns(x).sineAndCosine().second;
  case Id::Divide:
    return roundedQuotient(x, y);
  case Id::Exp:
    return exponential(x, kBaseE);
  case Id::Exp2:
    return exponential(x, kBase2);
  case Id::Exp10:
    return exponential(x, kBase10);
  case Id::FMod:
    return exactRemainder(x, y);
  case Id::Log:
    return logarithm(x, kBaseE);
  case Id::Log2:
    return logarithm(x, kBase2);
  case Id::Log10:
    return logarithm(x, kBase10);
  case Id::Pow:
    return power(x, y, precision);
  case Id::PowR:
    return powerOfPositive(x, y);
  case Id::Rsqrt:
    return inverseSquareRoot(x);
  case Id::Sin:
    return Angle::ofRadians(x).sineAndCosine().first;
  case Id::Sinh:
    return hyperbolicSine(x);
  case Id::SinPi:
    return Angle::ofHalfTurns(x).sineAndCosine().first;
  case Id::Sqrt:
    return squareRoot(x, precision);
  case Id::Tan:
    return Angle::ofRadians(x).tangent();
  case Id::Tanh:
    return hyperbolicTangent(x);
  case Id::TanPi:
    return Angle::ofHalfTurns(x).tangent();
  default:
    llvm_unreachable("not a library function");
  }
}

} // namespace

Expr libraryFunction(Id id, Precision precision, Expr x, Expr y) {
  if (precision == Precision::Fast) {
    const std::optional<Expr> fast = fastFunction(id, x, y);
    return fast ? *fast : ownFunction(id, precision, x, y);
  }
  const PreciseScope precise(x.builder());
  return ownFunction(id, precision, x, y);
}

} // namespace metal2vulkan::lower
