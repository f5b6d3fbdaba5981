#include "lower/bit_functions.h"
#include "lower/lanewise.h"

namespace metal2vulkan::lower {
namespace {

using Id = air::IntrinsicId;

struct Checked {
  Expr wrapped;
  Expr overflows;
};

/// The operations whose meaning depends on the sign.
struct Arithmetic {
  bool isSigned = false;

  Expr least(Expr x, Expr y) const {
    return isSigned && x.type().isInt() ? x.apply(Op::SMin, y) : min(x, y);
  }
  Expr greatest(Expr x, Expr y) const {
    return isSigned && x.type().isInt() ? x.apply(Op::SMax, y) : max(x, y);
  }
  Expr bounded(Expr x, Expr low, Expr high) const { return least(greatest(x, low), high); }
  Expr isLess(Expr x, Expr y) const { return x.apply(isSigned ? Op::SLt : Op::ULt, y); }
  Expr halved(Expr x) const { return x.apply(isSigned ? Op::AShr : Op::LShr, 1); }
  /// What the upper half of a number of twice the width is, when it fits in the lower one.
  Expr extension(Expr x) const { return isSigned ? signMask(x) : x.with(0); }
  /// The end of the range on the side of this number.
  Expr limitToward(Expr x) const {
    return isSigned ? signMask(x) ^ (x.type().mask() >> 1U) : x.with(-1);
  }

  Checked add(Expr x, Expr y) const {
    const Expr sum = x + y;
    return {sum, isSigned ? isNegative((sum ^ x) & (sum ^ y)) : sum < x};
  }
  Checked subtract(Expr x, Expr y) const {
    const Expr difference = x - y;
    return {difference, isSigned ? isNegative((x ^ y) & (x ^ difference)) : x < y};
  }
  Checked multiply(Expr x, Expr y) const {
    const Expr product = x * y;
    return {product, multiplyHigh(x, y, isSigned) != extension(product)};
  }

  Expr saturate(const Checked& result, Expr side) const {
    return select(result.overflows, limitToward(side), result.wrapped);
  }
  Expr multiplyAddSaturated(Expr x, Expr y, Expr addend) const {
    const Expr low = x * y + addend;
    const Expr high =
        multiplyHigh(x, y, isSigned) + extension(addend) + (low < addend).resized(x.type().bits);
    return saturate({low, high != extension(low)}, high);
  }
};

/// These take floats too.
std::optional<Expr> orderFunction(Id id, Arithmetic numbers, Operands operands) {
  const Expr x = operands.front();
  const bool ofThree = operands.size() > 2;
  switch (id) {
  case Id::Abs:
    if (x.type().isFloat())
      return abs(x);
    return numbers.isSigned ? numbers.greatest(x, -x) : x;
  case Id::Clamp:
    return numbers.bounded(x, operands[1], operands[2]);
  case Id::Max:
    return numbers.greatest(ofThree ? numbers.greatest(x, operands[1]) : x, operands.back());
  case Id::Median:
    return numbers.bounded(operands[2], numbers.least(x, operands[1]),
                           numbers.greatest(x, operands[1]));
  case Id::Min:
    return numbers.least(ofThree ? numbers.least(x, operands[1]) : x, operands.back());
  default:
    return std::nullopt;
  }
}

std::optional<Expr> integerFunction(Id id, Arithmetic numbers, Operands operands) {
  const Expr x = operands.front();
  const Expr y = operands[operands.size() > 1 ? 1 : 0];
  const Expr z = operands.back();
  switch (id) {
  case Id::AbsDiff:
    return numbers.greatest(x, y) - numbers.least(x, y);
  case Id::AddSat:
    return numbers.saturate(numbers.add(x, y), x);
  case Id::ByteSwap:
    return swapBytes(x);
  case Id::Clz:
    return leadingZeros(x);
  case Id::Ctz:
    return trailingZeros(x);
  case Id::FunnelLeft:
    return funnelLeft(x, y, z);
  case Id::FunnelRight:
    return funnelRight(x, y, z);
  case Id::HalfAdd:
    return (x & y) + numbers.halved(x ^ y);
  case Id::Mad24:
    return x * y + z;
  case Id::MadHigh:
    return multiplyHigh(x, y, numbers.isSigned) + z;
  case Id::MadSat:
    return numbers.multiplyAddSaturated(x, y, z);
  case Id::Mul24:
    return x * y;
  case Id::MulHigh:
    return multiplyHigh(x, y, numbers.isSigned);
  case Id::PopCount:
    return populationCount(x);
  case Id::ReverseBits:
    return reverseBits(x);
  case Id::RoundedHalfAdd:
    return (x | y) - numbers.halved(x ^ y);
  case Id::Rotate:
    return funnelLeft(x, x, y);
  case Id::SubSat:
    return numbers.isSigned ? numbers.saturate(numbers.subtract(x, y), x) : max(x, y) - y;
  default:
    return std::nullopt;
  }
}

ir::Values lowerVote(const IntrinsicCall& call) {
  if (!call.operand(0)->getType()->isIntOrIntVectorTy(1))
    return call.refuseForm();
  const bool needsAll = call.intrinsic.id == Id::All;
  Expr result = call.context.expr(call.context.builder.boolean(needsAll));
  for (ir::Value leaf : call.context.leaves(call.operand(0)))
    result = result.apply(needsAll ? Op::And : Op::Or,
                          result.with(leaf).apply(needsAll ? Op::All : Op::Any));
  return {result};
}

/// The offset and the width come last, as 32-bit integers.
ir::Values lowerBitField(const IntrinsicCall& call) {
  const size_t count = call.intrinsic.leastOperands;
  return mapOperands(call, count, [&](Operands operands) {
    const unsigned bits = operands[0].type().bits;
    const Expr offset = operands[count - 2].resized(bits);
    const Expr width = operands[count - 1].resized(bits);
    return call.intrinsic.id == Id::ExtractBits
               ? extractBits(operands[0], offset, width, call.intrinsic.isSigned)
               : insertBits(operands[0], operands[1], offset, width);
  });
}

ir::Values lowerWithOverflow(const IntrinsicCall& call, Arithmetic numbers) {
  const Id id = call.intrinsic.id;
  ir::Values flags;
  ir::Values results = mapOperands(call, 2, [&](Operands operands) {
    const Checked result = id == Id::AddOverflow   ? numbers.add(operands[0], operands[1])
                           : id == Id::SubOverflow ? numbers.subtract(operands[0], operands[1])
                                                   : numbers.multiply(operands[0], operands[1]);
    flags.push_back(result.overflows);
    return result.wrapped;
  });
  results.append(flags);
  return results;
}

ir::Values lowerThreeWayCompare(const IntrinsicCall& call, Arithmetic numbers) {
  const unsigned bits = call.context.scalarType(call.instruction.getType()).bits;
  return mapOperands(call, 2, [&](Operands operands) {
    return numbers.isLess(operands[1], operands[0]).resized(bits) -
           numbers.isLess(operands[0], operands[1]).resized(bits);
  });
}

} // namespace

ir::Values lowerIntegerFunction(const IntrinsicCall& call) {
  const Id id = call.intrinsic.id;
  const Arithmetic numbers{call.intrinsic.isSigned};
  if (id == Id::ExtractBits || id == Id::InsertBits)
    return lowerBitField(call);
  if (!haveOneLaneType(call, call.intrinsic.leastOperands))
    return call.refuseForm();
  if (id == Id::All || id == Id::Any)
    return lowerVote(call);
  if (id == Id::AddOverflow || id == Id::SubOverflow || id == Id::MulOverflow)
    return lowerWithOverflow(call, numbers);
  if (id == Id::ThreeWayCompare)
    return lowerThreeWayCompare(call, numbers);
  return mapOperands(call, call.intrinsic.leastOperands, [&](Operands operands) {
    std::optional<Expr> result = orderFunction(id, numbers, operands);
    if (!result && operands.front().type().isInt())
      result = integerFunction(id, numbers, operands);
    if (!result)
      call.refuseForm();
    return result.value_or(operands.front());
  });
}

} // namespace metal2vulkan::lower
