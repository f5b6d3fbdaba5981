// Each formula is rewritten for a device with no optional type, and compared with LLVM's
// arithmetic.

#include "ir/expr.h"
#include "ir/verifier.h"
#include "passes/number_types.h"
#include "support/word_machine.h"

#include <gtest/gtest.h>
#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>

#include <random>

namespace metal2vulkan::tests {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;
using llvm::APFloat;
using llvm::APInt;

constexpr passes::Features kBare{.float16 = false, .int8 = false, .int16 = false, .int64 = false};

/// A function of the bits of two numbers, computed in the last lane of `type`.
class Formula {
public:
  Formula(Type type, llvm::function_ref<Expr(Expr, Expr)> build) {
    ir::Builder builder(module_, &module_.addFunction("main").body);
    const auto word = [&](uint64_t index) {
      return Expr(builder, builder.emit(Op::Hidden, ir::kI32, {}, index)).resized(64);
    };
    const auto argument = [&](uint64_t first) {
      ir::Values lanes(type.lanes, builder.constant(type.scalar(), 1));
      lanes.back() =
          (word(first) | word(first + 1) << 32).resized(type.bits).cast(Op::Bitcast, type);
      return Expr(builder, builder.get(builder.declare(builder.construct(lanes))));
    };
    const Expr result = build(argument(0), argument(2))[type.lanes - 1];
    const Expr bits = (result.type().isFloat() ? result.bits() : result).resized(64);
    ir::Port& port = module_.addPort(ir::kI32, true);
    for (const Expr part : {bits, bits >> 32})
      builder.emit(Op::Output, ir::kVoid, {part.resized(32)}, 0, &port);

    passes::widenFloats(module_, kBare);
    passes::widenIntegers(module_, kBare);
    passes::splitLongIntegers(module_, kBare);
    EXPECT_EQ(ir::verify(module_), std::nullopt);
  }

  uint64_t operator()(uint64_t a, uint64_t b = 0) const {
    const auto words =
        runOnWords(module_, {llvm::Lo_32(a), llvm::Hi_32(a), llvm::Lo_32(b), llvm::Hi_32(b)});
    return llvm::Make_64(words[1], words[0]);
  }

  size_t functionCount() const { return module_.functions.size(); }

private:
  ir::Module module_;
};

/// The ends of the range, then sparse and dense numbers of every length.
std::vector<APInt> samples(unsigned bits, size_t count) {
  std::vector values{APInt(bits, 0), APInt(bits, 1), APInt::getAllOnes(bits),
                     APInt::getSignedMinValue(bits), APInt::getSignedMaxValue(bits)};
  std::mt19937_64 random(bits);
  while (values.size() < count) {
    uint64_t pattern = random();
    for (uint64_t rounds = random() % 5; rounds > 0; --rounds)
      pattern &= random();
    const APInt value = APInt(64, pattern).trunc(bits).lshr(random() % bits);
    values.push_back(random() % 4 == 0 ? -value : value);
  }
  return values;
}

bool isShift(Op op) { return op == Op::Shl || op == Op::LShr || op == Op::AShr; }

std::optional<APInt> expectedInteger(Op op, const APInt& a, const APInt& b) {
  const bool divides = op == Op::UDiv || op == Op::URem || op == Op::SDiv || op == Op::SRem;
  if (divides && (b.isZero() || (a.isMinSignedValue() && b.isAllOnes())))
    return std::nullopt;
  // clang-format off
  switch (op) {
  case Op::Add: return a + b;
  case Op::Sub: return a - b;
  case Op::Mul: return a * b;
  case Op::UDiv: return a.udiv(b);
  case Op::SDiv: return a.sdiv(b);
  case Op::URem: return a.urem(b);
  case Op::SRem: return a.srem(b);
  case Op::Shl: return a.shl(b);
  case Op::LShr: return a.lshr(b);
  case Op::AShr: return a.ashr(b);
  case Op::UMin: return llvm::APIntOps::umin(a, b);
  case Op::UMax: return llvm::APIntOps::umax(a, b);
  case Op::SMin: return llvm::APIntOps::smin(a, b);
  case Op::SMax: return llvm::APIntOps::smax(a, b);
  case Op::And: return a & b;
  case Op::Or: return a | b;
  case Op::Xor: return a ^ b;
  case Op::Eq: return APInt(1, a.eq(b));
  case Op::Ne: return APInt(1, a.ne(b));
  case Op::ULt: return APInt(1, a.ult(b));
  case Op::ULe: return APInt(1, a.ule(b));
  case Op::SLt: return APInt(1, a.slt(b));
  default: return APInt(1, a.sle(b));
  }
  // clang-format on
}

const llvm::fltSemantics& semanticsOf(Type type) {
  if (type.bits == 32)
    return APFloat::IEEEsingle();
  return type.kind == ir::Kind::BFloat ? APFloat::BFloat() : APFloat::IEEEhalf();
}

APFloat floatOf(Type type, uint64_t bits) { return {semanticsOf(type), APInt(type.bits, bits)}; }

APFloat converted(APFloat value, Type to) {
  bool inexact = false;
  value.convert(semanticsOf(to), APFloat::rmNearestTiesToEven, &inexact);
  return value;
}

testing::AssertionResult isFloat(Type type, uint64_t bits, const APFloat& expected) {
  const uint64_t expectedBits = expected.bitcastToAPInt().getZExtValue();
  if (expected.isNaN() ? floatOf(type, bits).isNaN() : bits == expectedBits)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the bits are " << bits << ", not " << expectedBits;
}

class IntegerWidth : public testing::TestWithParam<unsigned> {};

TEST_P(IntegerWidth, ComputesEveryOperation) {
  const unsigned bits = GetParam();
  for (const Op op : {Op::Add,  Op::Sub,  Op::Mul,  Op::UDiv, Op::SDiv, Op::URem, Op::SRem, Op::Shl,
                      Op::LShr, Op::AShr, Op::UMin, Op::UMax, Op::SMin, Op::SMax, Op::And,  Op::Or,
                      Op::Xor,  Op::Eq,   Op::Ne,   Op::ULt,  Op::ULe,  Op::SLt,  Op::SLe}) {
    SCOPED_TRACE(ir::infoOf(op).name);
    const auto values = samples(bits, 60);
    for (const auto [index, sample] : llvm::enumerate(values)) {
      const APInt b = isShift(op) ? APInt(bits, (index + 8) % bits) : sample;
      const Type type = ir::intType(bits).withLanes(1 + index % 3);
      const Formula variable(type, [&](Expr x, Expr y) { return x.apply(op, y); });
      const Formula constant(type, [&](Expr x, Expr) { return x.apply(op, b.getZExtValue()); });
      for (const APInt& a : values) {
        const auto expected = expectedInteger(op, a, b);
        if (!expected)
          continue;
        const uint64_t x = a.getZExtValue();
        const uint64_t y = b.getZExtValue();
        ASSERT_EQ(variable(x, y), expected->getZExtValue()) << x << ", " << y;
        ASSERT_EQ(constant(x), expected->getZExtValue()) << x << ", constant " << y;
      }
    }
  }
}

TEST_P(IntegerWidth, Resizes) {
  for (const unsigned to : {2, 8, 16, 24, 32, 40, 64}) {
    for (const bool isSigned : {false, true}) {
      const Formula resize(ir::intType(GetParam()).withLanes(2),
                           [&](Expr x, Expr) { return x.resized(to, isSigned); });
      for (const APInt& value : samples(GetParam(), 50))
        ASSERT_EQ(resize(value.getZExtValue()),
                  llvm::APSInt(value, !isSigned).extOrTrunc(to).getZExtValue());
    }
  }
}

TEST_P(IntegerWidth, ConvertsToAndFromFloats) {
  const Type integer = ir::intType(GetParam());
  for (const Type real : {ir::kF32, ir::kF16, ir::kBF16}) {
    for (const bool isSigned : {false, true}) {
      const Formula toFloat(
          integer, [&](Expr x, Expr) { return x.cast(isSigned ? Op::SToF : Op::UToF, real); });
      const Formula fromFloat(
          real, [&](Expr x, Expr) { return x.cast(isSigned ? Op::FToS : Op::FToU, integer); });
      for (const APInt& value : samples(integer.bits, 3000)) {
        APFloat nearest(semanticsOf(real));
        nearest.convertFromAPInt(value, isSigned, APFloat::rmNearestTiesToEven);
        ASSERT_TRUE(isFloat(real, toFloat(value.getZExtValue()), nearest)) << value.getZExtValue();

        const APFloat fraction = nearest * APFloat(semanticsOf(real), "0.75");
        llvm::APSInt whole(integer.bits, !isSigned);
        bool exact = false;
        if (fraction.convertToInteger(whole, APFloat::rmTowardZero, &exact) != APFloat::opInvalidOp)
          ASSERT_EQ(fromFloat(fraction.bitcastToAPInt().getZExtValue()), whole.getZExtValue());
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(NumberTypes, IntegerWidth, testing::Values(2, 8, 16, 24, 32, 40, 64));

TEST(NumberTypes, LongDivisionsShareOneFunction) {
  const Formula formula(ir::kI64, [](Expr x, Expr y) { return x / y + x % y; });
  EXPECT_EQ(formula(10'000'000'000'123, 1000), 10'000'000'123U);
  EXPECT_EQ(formula.functionCount(), 2U);
}

class ShortFloat : public testing::TestWithParam<Type> {};

TEST_P(ShortFloat, KeepsEveryBitPattern) {
  const Type type = GetParam();
  const Formula move(type.withLanes(2), [](Expr x, Expr y) { return select(y.bits() == 0, x, y); });
  const Formula negate(type, [](Expr x, Expr) { return -x; });
  const Formula widen(type, [](Expr x, Expr) { return x.toFloat(); });
  for (uint64_t bits = 0; bits <= 0xFFFF; ++bits) {
    ASSERT_EQ(move(bits), bits);
    ASSERT_EQ(negate(bits), bits ^ 0x8000U);
    ASSERT_TRUE(isFloat(ir::kF32, widen(bits), converted(floatOf(type, bits), ir::kF32))) << bits;
  }
}

TEST_P(ShortFloat, KeepsTheBitsOfConstants) {
  for (const uint64_t bits : {0x0001, 0x8000, 0x3C00, 0x7C00, 0x7C01, 0x7F81, 0xFFFF}) {
    const Formula formula(GetParam().withLanes(2), [&](Expr x, Expr) {
      ir::Builder& builder = x.builder();
      ir::Value lanes =
          builder.construct({builder.zero(GetParam()), builder.constant(GetParam(), bits)});
      return select(x.bits() == 0, x.with(lanes), x);
    });
    EXPECT_EQ(formula(0), bits);
  }
}

TEST_P(ShortFloat, RoundsOnEachSideOfEveryTie) {
  const Type type = GetParam();
  const Formula narrow(ir::kF32, [&](Expr x, Expr) { return x.toFloat(type); });
  const auto check = [&](uint64_t word) {
    return isFloat(type, narrow(word), converted(floatOf(ir::kF32, word), type)) << " for " << word;
  };
  // A half's ties lie on multiples of 2^12, in the bits of a float.
  for (uint64_t word = 0; word < 0x80000000; word += 0x1000)
    for (const uint64_t near : {word, word + 1, word + 0x80000FFF})
      ASSERT_TRUE(check(near));
}

TEST_P(ShortFloat, RoundsAfterEachOperation) {
  const Type type = GetParam();
  const Formula formula(type.withLanes(3), [](Expr x, Expr y) { return (x * y + x) / y; });
  std::mt19937 random(1);
  for (int round = 0; round < 20000; ++round) {
    const uint64_t a = random() & 0xFFFFU;
    const uint64_t b = random() & 0xFFFFU;
    const APFloat x = floatOf(type, a);
    const APFloat y = floatOf(type, b);
    const std::array steps{x, y, x * y, x * y + x, (x * y + x) / y};
    // A denormal bfloat is a denormal float, which a device may flush.
    if (type == ir::kBF16 && llvm::any_of(steps, [](const APFloat& step) {
          return step.isDenormal() || step.isSmallestNormalized();
        }))
      continue;
    ASSERT_TRUE(isFloat(type, formula(a, b), steps.back())) << a << ", " << b;
  }
}

INSTANTIATE_TEST_SUITE_P(NumberTypes, ShortFloat, testing::Values(ir::kF16, ir::kBF16),
                         [](const auto& test) {
                           return test.param == ir::kF16 ? "Half" : "Bfloat";
                         });

} // namespace
} // namespace metal2vulkan::tests
