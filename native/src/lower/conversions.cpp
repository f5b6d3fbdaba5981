#include "lower/conversions.h"

#include "lower/bit_functions.h"
#include "lower/float_parts.h"
#include "lower/lanewise.h"
#include "lower/packing.h"

namespace metal2vulkan::lower {
namespace {

using Id = air::IntrinsicId;

constexpr unsigned kSignificandBits = kFractionBits + 1;

enum class Rounding : uint8_t { ToEven, TowardZero, Up, Down };

struct Conversion {
  bool fromSigned = false;
  ir::Type to;
  bool toSigned = false;
  /// Unset for the usual one: toward zero for integers, to even for floats.
  std::optional<Rounding> rounding;
  /// Of integers; floats always saturate.
  bool saturates = false;

  bool isDirected() const { return rounding && *rounding != Rounding::ToEven; }
  uint64_t greatest() const { return to.mask() >> (toSigned ? 1U : 0U); }
};

Op wholeNumberOp(Rounding rounding) {
  constexpr std::array kByRounding{Op::RoundToEven, Op::RoundToZero, Op::Ceil, Op::Floor};
  return kByRounding[static_cast<size_t>(rounding)];
}

Expr floatToInteger(Expr value, const Conversion& how) {
  const uint64_t greatest = how.greatest();
  // The greatest integer that fits and that a float holds.
  const uint64_t held = greatest & ~(greatest >> kSignificandBits);
  const double beyond = static_cast<double>((greatest >> 1U) + 1) * 2;
  const Expr x =
      how.rounding ? value.toFloat().apply(wholeNumberOp(*how.rounding)) : value.toFloat();
  // The lower bound also replaces a NaN.
  const Expr bounded = clamp(x, how.toSigned ? -beyond : 0, held);
  Expr result =
      bounded.cast(how.toSigned ? Op::FToS : Op::FToU, how.to.bits > 32 ? ir::kI64 : ir::kI32);
  if (held != greatest)
    result = select(x >= beyond, greatest, result);
  if (how.toSigned)
    result = select(isNan(x), 0, result);
  return result.resized(how.to.bits);
}

/// Where a directed rounding leads away from zero.
Expr roundsOutward(Expr isBelowZero, Rounding rounding) {
  if (rounding == Rounding::TowardZero)
    return isBelowZero.with(0);
  return rounding == Rounding::Down ? isBelowZero : !isBelowZero;
}

Expr floatToFloat(Expr value, const Conversion& how) {
  if (value.type().scalar() == how.to)
    return value;
  const Expr x = value.toFloat();
  const Expr nearest = x.toFloat(how.to);
  if (!how.isDirected() || how.to == ir::kF32)
    return nearest;
  const Expr outward = roundsOutward(x < 0, *how.rounding);
  const Expr magnitude = abs(nearest.toFloat());
  const Expr grows = outward & (magnitude < abs(x));
  const Expr shrinks = (!outward) & (magnitude > abs(x));
  return (nearest.bits() + grows.resized(16) - shrinks.resized(16)).cast(Op::Bitcast, how.to);
}

/// Cuts the integer to the bits that a float holds, so that only the last step rounds.
Expr longIntegerToFloat(Expr integer, const Conversion& how) {
  const Expr isBelowZero = how.fromSigned ? isNegative(integer) : integer != integer;
  const Expr magnitude = select(isBelowZero, -integer, integer);
  const Expr excess = max(significantBits(magnitude), kSignificandBits) - kSignificandBits;
  const Expr kept = magnitude & (integer.with(-1) << excess.resized(integer.type().bits));
  const Expr isInexact = kept != magnitude;
  const Expr bits = kept.cast(Op::UToF, ir::kF32).bits();
  // On the way to a narrower type, an odd last bit stands for all that was cut.
  const Expr rounded =
      how.to == ir::kF32
          ? bits + (isInexact & roundsOutward(isBelowZero, *how.rounding)).resized(32)
          : bits | isInexact.resized(32);
  return floatToFloat(select(isBelowZero, -rounded.asFloat(), rounded.asFloat()), how);
}

Expr integerToFloat(Expr value, const Conversion& how) {
  const unsigned bits = value.type().bits;
  if (value.type().isBool()) {
    const Expr zero = value.with(value.builder().zero(value.type().of(how.to)));
    return select(value, how.fromSigned ? -1 : 1, zero);
  }
  const Expr integer = value.resized(bits > 32 ? 64 : 32, how.fromSigned);
  // An integer that a float rounds is infinite as a half, so that never rounds twice.
  if (bits > kSignificandBits && (how.isDirected() || how.to == ir::kBF16))
    return longIntegerToFloat(integer, how);
  return floatToFloat(integer.cast(how.fromSigned ? Op::SToF : Op::UToF, ir::kF32), how);
}

Expr integerToInteger(Expr value, const Conversion& how) {
  if (how.saturates && value.type().isInt()) {
    const uint64_t greatest = value.type().mask() >> (how.fromSigned ? 1U : 0U);
    const bool narrows = how.greatest() < greatest;
    if (how.fromSigned && (narrows || !how.toSigned))
      value = value.apply(Op::SMax, how.toSigned ? ~how.greatest() : 0);
    if (narrows)
      value = value.apply(how.fromSigned ? Op::SMin : Op::UMin, how.greatest());
  }
  return value.resized(how.to.bits, how.fromSigned);
}

Expr convert(Expr value, const Conversion& how) {
  const PreciseScope precise(value.builder());
  if (how.to.isBool())
    return value.type().isBool() ? value : value != 0;
  if (value.type().isFloat())
    return how.to.isFloat() ? floatToFloat(value, how) : floatToInteger(value, how);
  return how.to.isFloat() ? integerToFloat(value, how) : integerToInteger(value, how);
}

/// The suffixes are the kind and type of the result, those of the operand, and then the modes.
bool readSuffixes(llvm::ArrayRef<llvm::StringRef> suffixes, Conversion& how) {
  constexpr std::array<llvm::StringRef, 4> kRoundings{"rte", "rtz", "rtp", "rtn"};
  if (suffixes.size() < 4)
    return false;
  how.toSigned = suffixes[0] == "s";
  how.fromSigned = suffixes[2] == "s";
  for (const llvm::StringRef mode : suffixes.drop_front(4)) {
    if (const auto found = llvm::find(kRoundings, mode); found != kRoundings.end())
      how.rounding = static_cast<Rounding>(found - kRoundings.begin());
    else if (mode == "sat")
      how.saturates = true;
    else
      return false;
  }
  return true;
}

} // namespace

Expr convertNumber(Expr value, bool fromSigned, ir::Type to, bool toSigned) {
  return convert(value, {.fromSigned = fromSigned, .to = to.scalar(), .toSigned = toSigned});
}

ir::Values lowerConversion(const IntrinsicCall& call) {
  const Id id = call.intrinsic.id;
  if (id == Id::Pack || id == Id::Unpack)
    return lowerPacking(call);
  Conversion how{.to = call.context.scalarType(call.instruction.getType()),
                 .toSigned = id == Id::FloatToSigned};
  if (id == Id::Convert && !readSuffixes(call.intrinsic.suffixes, how))
    return call.refuseForm();
  return mapOperands(call, 1, [&](Operands operands) { return convert(operands[0], how); });
}

} // namespace metal2vulkan::lower
