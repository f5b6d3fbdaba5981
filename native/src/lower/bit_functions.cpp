#include "lower/bit_functions.h"

namespace metal2vulkan::lower {
namespace {

unsigned widthOf(Expr x) { return x.type().bits; }
bool isLong(Expr x) { return widthOf(x) > 32; }
Expr lowWord(Expr x) { return x.resized(32); }
Expr highWord(Expr x) { return (x >> 32).resized(32); }

Expr multiplyHighLong(Expr x, Expr y) {
  const auto product = [](Expr left, Expr right) { return left.resized(64) * right.resized(64); };
  const Expr lowest = lowWord(x).apply(Op::UMulHigh, lowWord(y)).resized(64);
  const Expr first = product(highWord(x), lowWord(y)) + lowest;
  const Expr second = product(lowWord(x), highWord(y)) + (first & UINT32_MAX);
  return product(highWord(x), highWord(y)) + (first >> 32) + (second >> 32);
}

/// Shifts by the width less `amount`, which may be the whole width.
Expr shiftByRest(Op shift, Expr x, Expr amount) {
  const auto constant = ir::Value{amount}->splatBits();
  if (constant && *constant != 0)
    return x.apply(shift, widthOf(x) - *constant);
  return x.apply(shift, 1).apply(shift, widthOf(x) - 1 - amount);
}

} // namespace

Expr significantBits(Expr x) {
  const Expr inLowWord = lowWord(x).apply(Op::HighestBit) + 1;
  if (!isLong(x))
    return inLowWord;
  const Expr high = highWord(x);
  return select(high == 0, inLowWord, high.apply(Op::HighestBit) + 33);
}

Expr leadingZeros(Expr x) { return (widthOf(x) - significantBits(x)).resized(widthOf(x)); }

Expr trailingZeros(Expr x) { return populationCount((x - 1) & ~x); }

Expr populationCount(Expr x) {
  const Expr count = lowWord(x).apply(Op::BitCount);
  return (isLong(x) ? count + highWord(x).apply(Op::BitCount) : count).resized(widthOf(x));
}

Expr reverseBits(Expr x) {
  const unsigned width = widthOf(x);
  const Expr low = lowWord(x).apply(Op::BitReverse);
  if (!isLong(x))
    return (low >> (32 - width)).resized(width);
  const Expr high = highWord(x).apply(Op::BitReverse);
  return (low.resized(width) << (width - 32)) | (high >> (64 - width)).resized(width);
}

Expr swapBytes(Expr x) {
  // The form that the builder knows to keep from NVIDIA's driver.
  if (widthOf(x) == 16)
    return (x << 8) | (x >> 8);
  Expr swapped = x.with(0);
  for (unsigned offset = 0; offset + 8 <= widthOf(x); offset += 8)
    swapped = swapped | (((x >> offset) & 0xFF) << (widthOf(x) - 8 - offset));
  return swapped;
}

Expr funnelLeft(Expr high, Expr low, Expr amount) {
  const Expr bounded = amount % widthOf(high);
  return (high << bounded) | shiftByRest(Op::LShr, low, bounded);
}

Expr funnelRight(Expr high, Expr low, Expr amount) {
  const Expr bounded = amount % widthOf(high);
  return (low >> bounded) | shiftByRest(Op::Shl, high, bounded);
}

Expr extractBits(Expr x, Expr offset, Expr width, bool isSigned) {
  const Expr unused = widthOf(x) - width;
  return select(width == 0, 0,
                (x << (unused - offset)).apply(isSigned ? Op::AShr : Op::LShr, unused));
}

Expr insertBits(Expr base, Expr field, Expr offset, Expr width) {
  const Expr mask = select(width == 0, 0, base.with(-1) >> (widthOf(base) - width) << offset);
  return (base & ~mask) | ((field << offset) & mask);
}

Expr multiplyHigh(Expr x, Expr y, bool isSigned) {
  const unsigned width = widthOf(x);
  if (width <= 16)
    return ((x.resized(32, isSigned) * y.resized(32, isSigned)) >> width).resized(width);
  const unsigned whole = isLong(x) ? 64 : 32;
  const Expr left = x.resized(whole) << (whole - width);
  const Expr right = y.resized(whole);
  const Expr high =
      (isLong(x) ? multiplyHighLong(left, right) : left.apply(Op::UMulHigh, right)).resized(width);
  return isSigned ? high - (signMask(x) & y) - (signMask(y) & x) : high;
}

Expr signMask(Expr x) { return x.apply(Op::AShr, widthOf(x) - 1); }

} // namespace metal2vulkan::lower
