// The float functions, each computed in double precision and then given the error that the Metal
// Shading Language Specification allows it, under "Numerical Compliance".

#include "machine.h"

#include <algorithm>
#include <numbers>

namespace metal2vulkan::reference {
namespace {

using std::numbers::pi;

/// The operations in which a function is written. Each rounds to the format.
struct Evaluator {
  const Rounding& rounding;
  Scalar format;
  /// Fast math: less accurate, and undefined for more inputs.
  bool fast;
  double garbage;

  [[nodiscard]] double exact(double value) const { return rounding.exact(format, value); }
  /// A library function with this error in single precision; the narrow formats allow one unit.
  [[nodiscard]] double within(double ulps, double value, double absolute = 0) const {
    return rounding.approximate(format, value, format == Scalar::Float ? ulps : 1, absolute);
  }
  [[nodiscard]] double add(double x, double y) const { return exact(x + y); }
  [[nodiscard]] double multiply(double x, double y) const { return exact(x * y); }

  [[nodiscard]] double divide(double x, double y) const {
    int exponent = 0;
    // A reciprocal is exact only for a power of two.
    return fast && std::fabs(std::frexp(y, &exponent)) != 0.5 ? within(2.5, x / y) : exact(x / y);
  }

  /// Vulkan need not fuse even where Metal does, so half of the varied runs round the product.
  [[nodiscard]] double multiplyAdd(double x, double y, double z) const {
    if (rounding.varies() && rounding.seed() % 4 != 3)
      return add(multiply(x, y), z);
    if (format == Scalar::Float && !rounding.varies())
      return std::fmaf(static_cast<float>(x), static_cast<float>(y), static_cast<float>(z));
    return exact(std::fma(x, y, z));
  }

  [[nodiscard]] double exp(double x) const {
    return within(fast ? 3 + std::floor(std::fabs(2 * x)) : 4, std::exp(x));
  }
  [[nodiscard]] double exp2(double x) const {
    return within(fast ? 3 + std::floor(std::fabs(2 * x)) : 4, std::exp2(x));
  }

  [[nodiscard]] double logarithm(double x, double value) const {
    if (!fast)
      return within(4, value);
    if (!(x > 0))
      return garbage;
    return x >= 0.5 && x <= 2 ? within(0, value, 0x1p-21) : within(3, value);
  }
  [[nodiscard]] double log(double x) const { return logarithm(x, std::log(x)); }
  [[nodiscard]] double log2(double x) const { return logarithm(x, std::log2(x)); }

  /// The bound holds up to pi and is "larger otherwise": here it grows in proportion.
  [[nodiscard]] double wave(double angle, double value) const {
    return fast ? within(0, value, 0x1p-13 * std::max(1.0, std::fabs(angle) / pi))
                : within(4, value);
  }
  [[nodiscard]] double sin(double x) const { return wave(x, std::sin(x)); }
  [[nodiscard]] double cos(double x) const { return wave(x, std::cos(x)); }
  [[nodiscard]] double sqrt(double x) const {
    return fast ? within(3, std::sqrt(x)) : exact(std::sqrt(x));
  }

  [[nodiscard]] double pow(double x, double y) const {
    if (!fast)
      return within(16, std::pow(x, y));
    if (x == 0 && y > 0)
      return 0;
    if (!(x > 0))
      return garbage;
    return rounding.varies() ? exp2(multiply(y, log2(x))) : exact(std::pow(x, y));
  }

  /// Fast math defines some functions by a formula, whose errors they inherit.
  template <typename Formula>
  [[nodiscard]] double derived(double ulps, double value, Formula formula) const {
    return fast && rounding.varies() ? formula() : within(ulps, value);
  }
};

double sinPi(double x) {
  const double reduced = std::remainder(x, 2);
  return reduced == std::trunc(reduced) ? std::copysign(0.0, x) : std::sin(pi * reduced);
}

double cosPi(double x) {
  const double reduced = std::fabs(std::remainder(x, 2));
  return std::sin(pi * (0.5 - reduced));
}

double median(double x, double y, double z) {
  return std::fmax(std::fmin(x, y), std::fmin(std::fmax(x, y), z));
}

double powr(const Evaluator& e, double x, double y) {
  const bool isIndeterminate = (y == 0 && (x == 0 || std::isinf(x))) || (x == 1 && std::isinf(y));
  if (x < 0 || std::isnan(x) || std::isnan(y) || isIndeterminate)
    return e.fast ? e.garbage : NAN;
  return e.pow(std::fabs(x), y);
}

double fract(const Evaluator& e, double x) {
  if (std::isinf(x))
    return e.garbage;
  const double belowOne = 1 - unitInLastPlace(e.format, 0.5);
  return std::isnan(x) ? x : std::fmin(e.exact(x - std::floor(x)), belowOne);
}

double fmod(const Evaluator& e, double x, double y) {
  if (!e.fast || !e.rounding.varies())
    return std::fmod(x, y);
  return e.add(x, -e.multiply(y, std::trunc(e.divide(x, y))));
}

double nextAfter(const Evaluator& e, double x, double y) {
  if (x == y || std::isunordered(x, y))
    return x == y ? y : NAN;
  const uint64_t bits =
      encodeReal(e.format, std::fabs(x)) + (x == 0 || (y > x) == (x > 0) ? 1 : -1);
  return e.exact(std::copysign(decodeReal(e.format, bits), x == 0 ? y : x));
}

double fastTanh(const Evaluator& e, double x) {
  const double t = e.exp(2 * x);
  return e.divide(e.add(t, -1), e.add(t, 1));
}

using Function = double (*)(const Evaluator& e, double x, double y, double z);

#define FUNCTION(name, expression)                                                                 \
  {name,                                                                                           \
   []([[maybe_unused]] const Evaluator& e, double x, [[maybe_unused]] double y,                    \
      [[maybe_unused]] double z) -> double { return expression; }}

const std::map<std::string_view, Function> kFunctions = {
    FUNCTION("fadd", e.add(x, y)),
    FUNCTION("fsub", e.add(x, -y)),
    FUNCTION("fmul", e.multiply(x, y)),
    FUNCTION("fdiv", e.divide(x, y)),
    FUNCTION("divide", e.divide(x, y)),
    FUNCTION("frem", fmod(e, x, y)),
    FUNCTION("fmod", fmod(e, x, y)),
    FUNCTION("fma", e.multiplyAdd(x, y, z)),
    FUNCTION("fmuladd", e.multiplyAdd(x, y, z)),
    FUNCTION("mix", e.multiplyAdd(e.add(y, -x), z, x)),
    FUNCTION("fdim", x > y || std::isunordered(x, y) ? e.add(x, -y) : 0),
    FUNCTION("fabs", std::fabs(x)),
    FUNCTION("copysign", std::copysign(x, y)),
    FUNCTION("sign", std::isnan(x) ? 0 : (x == 0 ? x : std::copysign(1.0, x))),
    FUNCTION("nextafter", nextAfter(e, x, y)),
    FUNCTION("floor", std::floor(x)),
    FUNCTION("ceil", std::ceil(x)),
    FUNCTION("trunc", std::trunc(x)),
    FUNCTION("round", std::round(x)),
    FUNCTION("rint", std::nearbyint(x)),
    FUNCTION("nearbyint", std::nearbyint(x)),
    FUNCTION("roundeven", std::nearbyint(x)),
    FUNCTION("fract", fract(e, x)),
    FUNCTION("fmin", std::fmin(x, y)),
    FUNCTION("fmax", std::fmax(x, y)),
    FUNCTION("minnum", std::fmin(x, y)),
    FUNCTION("maxnum", std::fmax(x, y)),
    FUNCTION("minimum", std::isunordered(x, y) ? NAN : std::fmin(x, y)),
    FUNCTION("maximum", std::isunordered(x, y) ? NAN : std::fmax(x, y)),
    FUNCTION("fmin3", std::fmin(x, std::fmin(y, z))),
    FUNCTION("fmax3", std::fmax(x, std::fmax(y, z))),
    FUNCTION("fmedian3", std::isunordered(x, y) || std::isnan(z) ? e.garbage : median(x, y, z)),
    FUNCTION("clamp", y > z ? e.garbage : std::fmin(std::fmax(x, y), z)),
    FUNCTION("saturate", std::fmin(std::fmax(x, 0), 1)),
    FUNCTION("sqrt", e.sqrt(x)),
    // Metal rounds the precise one correctly, which no Vulkan device promises.
    FUNCTION("rsqrt", e.within(2, 1 / std::sqrt(x))),
    FUNCTION("exp", e.exp(x)),
    FUNCTION("exp2", e.exp2(x)),
    FUNCTION("exp10",
             e.derived(4, std::pow(10, x), [&] { return e.exp2(e.multiply(x, std::log2(10.0))); })),
    FUNCTION("log", e.log(x)),
    FUNCTION("log2", e.log2(x)),
    FUNCTION("log10", e.logarithm(x, std::log10(x))),
    FUNCTION("pow", e.pow(x, y)),
    FUNCTION("powr", powr(e, x, y)),
    FUNCTION("sin", e.sin(x)),
    FUNCTION("cos", e.cos(x)),
    FUNCTION("tan", e.derived(6, std::tan(x), [&] { return e.divide(e.sin(x), e.cos(x)); })),
    FUNCTION("sinpi", e.wave(pi* x, sinPi(x))),
    FUNCTION("cospi", e.wave(pi* x, cosPi(x))),
    FUNCTION("tanpi", cosPi(x) == 0
                          ? e.garbage
                          : e.derived(6, sinPi(x) / cosPi(x),
                                      [&] { return e.divide(e.sin(pi * x), e.cos(pi * x)); })),
    FUNCTION("asin",
             e.fast&& std::fabs(x) > 1 ? e.garbage : e.within(e.fast ? 5 : 4, std::asin(x))),
    FUNCTION("acos",
             e.fast&& std::fabs(x) > 1 ? e.garbage : e.within(e.fast ? 5 : 4, std::acos(x))),
    FUNCTION("atan", e.within(5, std::atan(x))),
    FUNCTION("atan2",
             e.fast && (x == 0 || y == 0) ? e.garbage : e.within(e.fast ? 8 : 6, std::atan2(x, y))),
    FUNCTION("sinh", e.derived(4, std::sinh(x), [&] { return e.add(e.exp(x), -e.exp(-x)) / 2; })),
    FUNCTION("cosh", e.derived(4, std::cosh(x), [&] { return e.add(e.exp(x), e.exp(-x)) / 2; })),
    FUNCTION("tanh", e.derived(5, std::tanh(x), [&] { return fastTanh(e, x); })),
    FUNCTION("asinh", e.derived(4, std::asinh(x),
                                [&] { return e.log(e.add(x, e.sqrt(e.multiplyAdd(x, x, 1)))); })),
    FUNCTION("acosh", e.fast&& x < 1
                          ? e.garbage
                          : e.derived(
                                4, std::acosh(x),
                                [&] { return e.log(e.add(x, e.sqrt(e.multiplyAdd(x, x, -1)))); })),
    FUNCTION("atanh",
             e.fast&& std::fabs(x) >= 1
                 ? e.garbage
                 : e.derived(5, std::atanh(x),
                             [&] { return e.log(e.divide(e.add(1, x), e.add(1, -x))) / 2; })),
};

#undef FUNCTION

Evaluator evaluatorFor(const Machine& machine, Scalar format, bool fast) {
  return {machine.rounding, format, fast,
          decodeReal(format, machine.garbage() & lowBits(8 * byteSize(format)))};
}

Handler laneByLane(Function function, bool fast) {
  return [=](Machine& machine, const Call& call) {
    const Value result = call.result();
    const Evaluator evaluator = evaluatorFor(machine, result.scalar(), fast);
    for (uint32_t lane = 0; lane < result.lanes(); ++lane) {
      double operands[3] = {};
      for (size_t index = 0; index < std::min<size_t>(call.size(), 3); ++index)
        operands[index] = machine.rounding.flush(result.scalar(), call[index].real(lane));
      result.setReal(lane, function(evaluator, operands[0], operands[1], operands[2]));
    }
  };
}

/// A function that gives one result and stores another through its last operand.
using TwoResults = std::pair<double, uint64_t> (*)(const Evaluator& e, double x);

Handler withStoredResult(TwoResults function, bool fast, bool storesInteger) {
  return [=](Machine& machine, const Call& call) {
    const Value result = call.result();
    const Scalar stored = storesInteger ? Scalar::Int32 : result.scalar();
    for (uint32_t lane = 0; lane < result.lanes(); ++lane) {
      const auto [first, second] =
          function(evaluatorFor(machine, result.scalar(), fast),
                   machine.rounding.flush(result.scalar(), call[0].real(lane)));
      result.setReal(lane, first);
      machine.memory.store(call[1].bits() + (uint64_t{lane} * byteSize(stored)), stored, second);
    }
  };
}

std::pair<double, uint64_t> sincos(const Evaluator& e, double x) {
  return {e.sin(x), encodeReal(e.format, e.cos(x))};
}

std::pair<double, uint64_t> modf(const Evaluator& e, double x) {
  double whole = 0;
  const double fraction = std::modf(x, &whole);
  return {fraction, encodeReal(e.format, whole)};
}

std::pair<double, uint64_t> frexp(const Evaluator& /*e*/, double x) {
  int exponent = 0;
  const double fraction = std::frexp(x, &exponent);
  return {fraction, std::isfinite(x) ? exponent : 0};
}

void ldexp(Machine& machine, const Call& call) {
  const Value result = call.result();
  for (uint32_t lane = 0; lane < result.lanes(); ++lane) {
    const double x = machine.rounding.flush(result.scalar(), call[0].real(lane));
    const auto exponent = static_cast<int>(std::clamp<int64_t>(call[1].integer(lane), -600, 600));
    result.setReal(lane, machine.rounding.exact(result.scalar(), std::ldexp(x, exponent)));
  }
}

void ilogb(Machine& machine, const Call& call) {
  for (uint32_t lane = 0; lane < call[0].lanes(); ++lane) {
    const double x = machine.rounding.flush(call[0].scalar(), call[0].real(lane));
    call.result().setBits(lane, std::isnormal(x) ? std::ilogb(x) : machine.garbage());
  }
}

void dot(Machine& machine, const Call& call) {
  const Evaluator evaluator = evaluatorFor(machine, call.result().scalar(), false);
  double sum = 0;
  for (uint32_t step = 0; step < call[0].lanes(); ++step) {
    const uint32_t lane = (step + machine.rounding.seed()) % call[0].lanes();
    const double x = call[0].real(lane);
    const double y = call[1].real(lane);
    sum = step == 0 ? evaluator.multiply(x, y) : evaluator.multiplyAdd(x, y, sum);
  }
  call.result().setReal(0, sum);
}

} // namespace

Handler bindMath(const Callee& callee, const Name& name) {
  if (name[0].starts_with("___metal_frexp"))
    return withStoredResult(frexp, false, true);
  if (name[0].starts_with("___metal_ilogb"))
    return ilogb;
  std::string_view stem = name[1];
  const bool isDivision = stem == "fdiv" || stem == "frem";
  const bool fast = stem.starts_with("fast_") || (isDivision && callee.fast);
  if (stem.starts_with("fast_"))
    stem.remove_prefix(5);
  if (stem == "ilogb")
    return ilogb;
  if (!isReal(callee.result.type.scalar))
    return {};
  if (stem == "dot")
    return dot;
  if (stem == "ldexp")
    return ldexp;
  if (stem == "sincos" || stem == "modf")
    return withStoredResult(stem == "modf" ? modf : sincos, fast, false);
  if (stem == "frexp")
    return withStoredResult(frexp, fast, true);
  const auto found = kFunctions.find(stem);
  // Apple's compiler has no `fast_` names for half: there the call's flags say it.
  const bool fastHalf = callee.fast && callee.result.type.scalar != Scalar::Float;
  return found == kFunctions.end() ? Handler() : laneByLane(found->second, fast || fastHalf);
}

} // namespace metal2vulkan::reference
