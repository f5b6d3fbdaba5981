#pragma once

// Operators for writing formulas that build instructions. Integers count as unsigned.

#include "ir/builder.h"

#include <concepts>

namespace metal2vulkan::ir {

template <typename T>
concept Number = std::is_arithmetic_v<T>;

class Expr {
public:
  Expr(Builder& builder, Value value) : builder_(&builder), value_(value) {}

  operator Value() const { return value_; }
  Builder& builder() const { return *builder_; }
  Type type() const { return value_->type; }

  /// Another value of the same builder; a number becomes a constant of this value's type.
  Expr with(Value other) const { return {*builder_, other}; }
  template <Number N> Expr with(N number) const {
    if (type().isFloat())
      return with(builder_->real(type(), static_cast<double>(number)));
    return with(builder_->constant(type(), static_cast<uint64_t>(number)));
  }

  Expr apply(Op op) const { return with(builder_->unary(op, value_)); }
  template <typename Other> Expr apply(Op op, Other other) const {
    return with(builder_->binary(op, value_, with(other)));
  }
  Expr cast(Op op, Type to) const { return with(builder_->cast(op, to, value_)); }
  Expr resized(unsigned bits, bool isSigned = false) const {
    return with(builder_->resize(value_, bits, isSigned));
  }
  Expr toFloat(Type to = kF32) const { return with(builder_->convertFloat(value_, to)); }
  Expr bits() const { return cast(Op::Bitcast, type().asInt()); }
  Expr asFloat() const { return cast(Op::Bitcast, kF32); }
  Expr operator[](unsigned lane) const { return with(builder_->extract(value_, lane)); }
  Expr operator!() const { return apply(Op::Not); }
  Expr operator~() const { return apply(Op::Xor, type().mask()); }
  Expr operator-() const {
    return type().isFloat() ? apply(Op::FNeg) : with(0).apply(Op::Sub, *this);
  }

private:
  Builder* builder_;
  Value value_;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator's name.
#define M2V_OPERATOR(symbol, intOp, floatOp, first, second)                                        \
  inline Expr operator symbol(Expr left, Expr right) {                                             \
    return first.apply(left.type().isFloat() ? Op::floatOp : Op::intOp, second);                   \
  }                                                                                                \
  inline Expr operator symbol(Expr left, Value right) { return left symbol left.with(right); }     \
  template <Number N> Expr operator symbol(Expr left, N right) {                                   \
    return left symbol left.with(right);                                                           \
  }                                                                                                \
  template <Number N> Expr operator symbol(N left, Expr right) {                                   \
    return right.with(left) symbol right;                                                          \
  }
M2V_OPERATOR(+, Add, FAdd, left, right)
M2V_OPERATOR(-, Sub, FSub, left, right)
M2V_OPERATOR(*, Mul, FMul, left, right)
M2V_OPERATOR(/, UDiv, FDiv, left, right)
M2V_OPERATOR(%, URem, URem, left, right)
M2V_OPERATOR(&, And, And, left, right)
M2V_OPERATOR(|, Or, Or, left, right)
M2V_OPERATOR(^, Xor, Xor, left, right)
M2V_OPERATOR(<<, Shl, Shl, left, right)
M2V_OPERATOR(>>, LShr, LShr, left, right)
M2V_OPERATOR(==, Eq, FEq, left, right)
M2V_OPERATOR(!=, Ne, FNe, left, right)
M2V_OPERATOR(<, ULt, FLt, left, right)
M2V_OPERATOR(<=, ULe, FLe, left, right)
M2V_OPERATOR(>, ULt, FLt, right, left)
M2V_OPERATOR(>=, ULe, FLe, right, left)
#undef M2V_OPERATOR
// NOLINTEND(bugprone-macro-parentheses)

/// At least one of the two choices is an `Expr`, which gives a number its type.
template <typename A, typename B> Expr select(Expr condition, A whenTrue, B whenFalse) {
  if constexpr (std::same_as<A, Expr>) {
    return condition.with(
        condition.builder().select(condition, whenTrue, whenTrue.with(whenFalse)));
  } else {
    return select(condition, whenFalse.with(whenTrue), whenFalse);
  }
}

template <typename Other> Expr min(Expr left, Other right) {
  return left.apply(left.type().isFloat() ? Op::FMin : Op::UMin, right);
}
template <typename Other> Expr max(Expr left, Other right) {
  return left.apply(left.type().isFloat() ? Op::FMax : Op::UMax, right);
}
template <typename Low, typename High> Expr clamp(Expr value, Low low, High high) {
  return min(max(value, low), high);
}
inline Expr abs(Expr value) { return value.apply(Op::FAbs); }
inline Expr isNan(Expr value) { return value.apply(Op::IsNan); }
inline Expr isNegative(Expr integer) { return integer.apply(Op::SLt, 0); }

} // namespace metal2vulkan::ir
