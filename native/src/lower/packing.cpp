#include "lower/packing.h"

#include "lower/float_parts.h"

namespace metal2vulkan::lower {
namespace {

enum class Encoding : uint8_t { Unorm, Snorm, SmallFloat, SharedExponent };

struct Format {
  llvm::StringRef name;
  Encoding encoding;
  uint8_t channels;
  /// From the lowest bits up.
  std::array<uint8_t, ir::kMaxLanes> widths;
};

constexpr std::array kFormats{
    Format{"unorm4x8", Encoding::Unorm, 4, {8, 8, 8, 8}},
    Format{"snorm4x8", Encoding::Snorm, 4, {8, 8, 8, 8}},
    Format{"unorm2x16", Encoding::Unorm, 2, {16, 16}},
    Format{"snorm2x16", Encoding::Snorm, 2, {16, 16}},
    Format{"rgb10a2", Encoding::Unorm, 4, {10, 10, 10, 2}},
    Format{"rgb565", Encoding::Unorm, 3, {5, 6, 5}},
    Format{"rg11b10f", Encoding::SmallFloat, 3, {11, 11, 10}},
    Format{"rgb9e5", Encoding::SharedExponent, 3, {9, 9, 9}},
};

// Both float encodings have the exponent of a half.
constexpr unsigned kSmallExponentBits = 5;
constexpr unsigned kSmallBias = 15;
constexpr uint32_t kRebias = (kExponentBias - kSmallBias) << kFractionBits;
constexpr unsigned kSharedFractionBits = 9;
constexpr unsigned kSharedExponentOffset = 27;

/// Converts between a vector of floats and a word.
class Packer {
public:
  Packer(ir::Builder& builder, const Format& format, Encoding encoding)
      : builder_(builder), format_(format), encoding_(encoding) {}

  Expr pack(Expr color) const {
    switch (encoding_) {
    case Encoding::Unorm:
      return join(
          toNearest(clamp(color, 0, 1) * reals([&](unsigned width) { return one(width); })));
    case Encoding::Snorm: {
      const Expr bounded = clamp(select(isNan(color), 0, color), -1, 1);
      return join(toNearest(bounded * reals([&](unsigned width) { return one(width); })) & masks());
    }
    case Encoding::SmallFloat:
      return join(toSmallFloats(color));
    default:
      return toSharedExponent(color);
    }
  }

  Expr unpack(Expr word) const {
    const Expr shifted = splat(word) >> offsets();
    // For each width in use, the greatest field times the rounded step is exactly 1.
    const Expr steps = reals([&](unsigned width) { return 1 / one(width); });
    switch (encoding_) {
    case Encoding::Unorm:
      return fromInteger(shifted & masks()) * steps;
    case Encoding::Snorm: {
      const Expr unused = words([](unsigned width) { return 32 - width; });
      return max(fromInteger((shifted << unused).apply(Op::AShr, unused)) * steps, -1);
    }
    case Encoding::SmallFloat:
      return fromSmallFloats(shifted & masks());
    default:
      return fromInteger(shifted & masks()) * splat(powerOfTwo((word >> kSharedExponentOffset) -
                                                               (kSmallBias + kSharedFractionBits)));
    }
  }

private:
  static Expr toNearest(Expr x) { return toInteger(x.apply(Op::RoundToEven)); }
  static unsigned fractionBits(unsigned width) { return width - kSmallExponentBits; }
  /// How many of a small float's least steps make 1.
  static double stepsInOne(unsigned width) { return 1U << (kSmallBias - 1 + fractionBits(width)); }
  /// The field that stands for 1.
  double one(unsigned width) const { return (1U << (width - (encoding_ == Encoding::Snorm))) - 1; }

  Expr byChannel(llvm::function_ref<ir::Value(unsigned)> ofWidth) const {
    ir::Values lanes;
    for (unsigned channel = 0; channel < format_.channels; ++channel)
      lanes.push_back(ofWidth(format_.widths[channel]));
    return {builder_, builder_.construct(lanes)};
  }
  Expr words(llvm::function_ref<uint32_t(unsigned)> ofWidth) const {
    return byChannel([&](unsigned width) { return builder_.word(ofWidth(width)); });
  }
  Expr reals(llvm::function_ref<double(unsigned)> ofWidth) const {
    return byChannel([&](unsigned width) { return builder_.real(ir::kF32, ofWidth(width)); });
  }
  Expr splat(Expr scalar) const { return scalar.with(builder_.splat(scalar, format_.channels)); }
  Expr masks() const {
    return words([](unsigned width) { return (1U << width) - 1; });
  }
  Expr offsets() const {
    return words([end = 0U](unsigned width) mutable { return std::exchange(end, end + width); });
  }
  Expr droppedBits() const {
    return words([](unsigned width) { return kFractionBits - fractionBits(width); });
  }
  Expr smallInfinity() const {
    return words([](unsigned width) { return 31U << fractionBits(width); });
  }

  Expr join(Expr fields) const {
    const Expr placed = fields << offsets();
    Expr word = placed[0];
    for (unsigned channel = 1; channel < format_.channels; ++channel)
      word = word | placed[channel];
    return word;
  }

  /// Rounds to even. Only infinity itself becomes infinite.
  Expr toSmallFloats(Expr color) const {
    const Expr x = max(color, 0);
    const Expr rebiased = x.bits() - kRebias;
    const Expr dropped = droppedBits();
    const Expr belowHalf = (rebiased.with(1) << (dropped - 1)) - 1;
    const Expr normal = (rebiased + belowHalf + ((rebiased >> dropped) & 1)) >> dropped;
    const Expr denormal = toNearest(min(x, 1) * reals(stepsInOne));
    const Expr finite = select(x < 0x1p-14, denormal, min(normal, smallInfinity() - 1));
    const Expr quietNan = smallInfinity() | (smallInfinity() >> 1);
    return select(isNan(color), quietNan, select(x == kInfinity, smallInfinity(), finite));
  }

  Expr fromSmallFloats(Expr fields) const {
    const Expr aligned = fields << droppedBits();
    const Expr rebiased =
        select(fields < smallInfinity(), aligned + kRebias, aligned + 2 * kRebias);
    return select(aligned < kImplicitBit,
                  fromInteger(fields) * reals([](unsigned width) { return 1 / stepsInOne(width); }),
                  rebiased.asFloat());
  }

  Expr toSharedExponent(Expr color) const {
    constexpr double kGreatest = 511 * 128;
    const Expr x = clamp(color, 0, kGreatest);
    // Half a step is added to the greatest channel first, as its rounding may carry.
    const Expr greatest = max(max(x[0], x[1]), x[2]).bits() + (kImplicitBit >> kSharedFractionBits);
    constexpr unsigned kLeastExponent = kExponentBias - kSmallBias - 1;
    const Expr exponent = max(greatest >> kFractionBits, kLeastExponent) - kLeastExponent;
    const Expr halfSteps = x * splat(powerOfTwo(kSmallBias + kSharedFractionBits + 1 - exponent));
    return join((toInteger(halfSteps) + 1) >> 1) | (exponent << kSharedExponentOffset);
  }

  ir::Builder& builder_;
  const Format& format_;
  Encoding encoding_;
};

Expr linearToSrgb(Expr color) {
  const Expr x = clamp(color, 0, 1);
  return select(x < 0.0031308, x * 12.92, x.apply(Op::Pow, 1 / 2.4) * 1.055 - 0.055);
}

Expr srgbToLinear(Expr x) {
  const Expr curved = ((x + 0.055) * (1 / 1.055)).apply(Op::Pow, 2.4);
  return select(x <= 0.04045, x * (1 / 12.92), select(x == 1, x, curved));
}

/// Alpha is always linear.
Expr mapColor(Expr color, Expr (*transfer)(Expr)) {
  ir::Builder& builder = color.builder();
  ir::Values lanes = builder.lanesOf(transfer(color.with(builder.firstLanes(color, 3))));
  lanes.push_back(color[3]);
  return color.with(builder.construct(lanes));
}

} // namespace

ir::Values lowerPacking(const IntrinsicCall& call) {
  Context& context = call.context;
  const air::Intrinsic& intrinsic = call.intrinsic;
  const bool packs = intrinsic.id == air::IntrinsicId::Pack;
  const llvm::Type* operandType = call.operand(0)->getType();
  const llvm::Type* resultType = call.instruction.getType();
  const llvm::Type* colorType = packs ? operandType : resultType;
  const auto format =
      llvm::find_if(kFormats, [&](const Format& known) { return intrinsic.has(known.name); });
  const bool isSrgb = intrinsic.has("srgb");
  if (format == kFormats.end() || !colorType->isFPOrFPVectorTy() ||
      context.keptLanes(colorType) != format->channels || (isSrgb && format != kFormats.begin()) ||
      !(packs ? resultType : operandType)->isIntegerTy())
    return call.refuseForm();

  const PreciseScope precise(context.builder);
  const Packer packer(context.builder, *format,
                      intrinsic.has("snorm") ? Encoding::Snorm : format->encoding);
  const ir::Type to = context.scalarType(resultType);
  if (packs) {
    const Expr color = call[0].toFloat();
    return {packer.pack(isSrgb ? mapColor(color, linearToSrgb) : color).resized(to.bits)};
  }
  const Expr color = packer.unpack(call[0].resized(32));
  return {(isSrgb ? mapColor(color, srgbToLinear) : color).toFloat(to)};
}

} // namespace metal2vulkan::lower
