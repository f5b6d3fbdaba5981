#pragma once

// What the formulas on 32-bit floats are made of. Everything works lane by lane.

#include "ir/expr.h"

#include <limits>

namespace metal2vulkan::lower {

using ir::Expr;
using ir::Op;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kLeastNormal = 0x1p-126;
constexpr unsigned kFractionBits = 23;
constexpr unsigned kExponentBias = 127;
constexpr uint32_t kSignBit = 0x80000000;
constexpr uint32_t kImplicitBit = 1U << kFractionBits;
constexpr uint32_t kFractionMask = kImplicitBit - 1;

/// While it lives, the driver may not fuse or rearrange the arithmetic that is built.
class PreciseScope {
public:
  explicit PreciseScope(ir::Builder& builder) : builder_(builder), outer_(builder.flags) {
    builder.flags.precise = true;
  }
  PreciseScope(const PreciseScope&) = delete;
  PreciseScope& operator=(const PreciseScope&) = delete;
  ~PreciseScope() { builder_.flags = outer_; }

private:
  ir::Builder& builder_;
  ir::Flags outer_;
};

/// May round the product.
Expr multiplyAdd(Expr left, Expr right, Expr addend);
/// The constant term comes first.
Expr polynomial(Expr x, llvm::ArrayRef<double> coefficients);
/// `x + x^3 * polynomial(x^2)`.
Expr oddSeries(Expr x, llvm::ArrayRef<double> coefficients);

/// The first twelve significant bits. The product of two such numbers is exact, and so is that with
/// the rest of a float.
Expr upperHalf(Expr x);
double upperHalf(double x);

/// Negates `x` where `sign` has its sign bit set.
Expr flipSign(Expr x, Expr sign);
Expr copySign(Expr magnitude, Expr sign);
Expr toInteger(Expr wholeNumber);
Expr fromInteger(Expr signedInteger);

/// The exponent field of a float without its sign bit.
Expr biasedExponent(Expr magnitude);
/// For an integer from -126 to 127.
Expr powerOfTwo(Expr exponent);
/// For an integer from -252 to 254.
Expr timesPowerOfTwo(Expr x, Expr exponent);

struct FractionAndExponent {
  Expr fraction;
  Expr exponent;
};

// As in C, but a denormal is zero.
FractionAndExponent splitExponent(Expr x);
Expr addToExponent(Expr x, Expr amount);
Expr exponentOf(Expr x);

/// C's `nextafter`, for any float type.
Expr nextAfter(Expr from, Expr toward);

} // namespace metal2vulkan::lower
