#include "passes/loop_gradients.h"

#include "ir/texture_access.h"

namespace metal2vulkan::passes {
namespace {

using ir::Op;
using ir::Value;

/// Works along one axis of the picture. Every method gives null where it cannot be exact.
class Differentiator {
public:
  Differentiator(const ActiveUniformity& uniformity, const ir::Instruction& loop, Op derivative,
                 ir::Builder& before, ir::Builder& inside)
      : uniformity_(uniformity), loop_(loop), derivative_(derivative), before_(before),
        inside_(inside) {}

  Value slopeOf(Value value) {
    if (isFlat(value))
      return inside_.zero(value->type.of(ir::kF32));
    if (const auto known = slopes_.find(value); known != slopes_.end() || !mayGoOn())
      return known != slopes_.end() ? known->second : nullptr;
    Value start = value->op == Op::Get && onlyShifts(*value) ? before_.get(value->variable())
                                                             : hoisted(value);
    Value slope = start ? before_.unary(derivative_, before_.convertFloat(start, ir::kF32))
                        : ofLinear(*value);
    return slopes_[value] = slope;
  }

private:
  /// Bounds the recursion.
  bool mayGoOn() {
    constexpr unsigned kMaxSteps = 1024;
    return ++steps_ < kMaxSteps;
  }

  bool isFlat(Value value) const { return uniformity_.of(*value) >= Uniform::Quad; }
  bool isInside(const ir::Instruction* value) const { return uniformity_.holds(loop_, *value); }
  /// The loop may call any other function.
  bool mayRunInside(Value set) const {
    return isInside(set) || !uniformity_.isIn(&inside_.module().entry().body, *set);
  }

  /// The same value, computed before the loop.
  Value hoisted(Value value) {
    if (!isInside(value))
      return value;
    if (const auto known = hoisted_.find(value); known != hoisted_.end())
      return known->second;
    const bool isFixed =
        value->op == Op::Get
            ? llvm::none_of(uniformity_.assignmentsOf(value->variable()),
                            [&](Value set) { return mayRunInside(set); })
            : infoOf(value->op).effect == ir::Effect::Pure && !ir::takesTexture(*value);
    ir::Values operands;
    for (Value operand : value->operands)
      operands.push_back(isFixed && mayGoOn() ? hoisted(operand) : nullptr);
    before_.flags = value->flags;
    return hoisted_[value] =
               isFixed && !llvm::is_contained(operands, nullptr)
                   ? before_.emit(value->op, value->type, operands, value->literal, value->subject)
                   : nullptr;
  }

  /// Whether the loop only adds to the variable, and the same for the whole quad.
  bool onlyShifts(const ir::Instruction& get) const {
    const auto isSelf = [&](Value operand) {
      return operand->op == Op::Get && &operand->variable() == &get.variable() && isInside(operand);
    };
    return isInside(&get) &&
           llvm::all_of(uniformity_.assignmentsOf(get.variable()), [&](Value set) {
             if (!isInside(set))
               return !mayRunInside(set);
             const ir::Instruction& sum = *set->operands[0];
             const auto shifts = [&](size_t self) {
               return isSelf(sum.operands[self]) && isFlat(sum.operands[1 - self]);
             };
             return uniformity_.ofAssignment(*set, get) >= Uniform::Quad &&
                    ((sum.op == Op::FAdd && (shifts(0) || shifts(1))) ||
                     (sum.op == Op::FSub && shifts(0)));
           });
  }

  Value ofScaled(Op op, Value varying, Value factor) {
    Value slope = isFlat(factor) ? slopeOf(varying) : nullptr;
    return slope ? inside_.binary(op, slope, inside_.convertFloat(factor, ir::kF32)) : nullptr;
  }

  Value ofProduct(Value left, Value right) {
    if (isFlat(left) && isFlat(right))
      return slopeOf(left);
    return isFlat(left) ? ofScaled(Op::FMul, right, left) : ofScaled(Op::FMul, left, right);
  }

  Value ofLinear(const ir::Instruction& value) {
    const auto operands = value.operands;
    ir::Values slopes;
    switch (value.op) {
    case Op::FConvert:
      return slopeOf(operands[0]);
    case Op::FMul:
      return ofProduct(operands[0], operands[1]);
    case Op::FDiv:
      return ofScaled(Op::FDiv, operands[0], operands[1]);
    case Op::Fma:
      slopes = {ofProduct(operands[0], operands[1]), slopeOf(operands[2])};
      break;
    case Op::FAdd:
    case Op::FSub:
    case Op::FNeg:
    case Op::Extract:
    case Op::Construct:
    case Op::Swizzle:
      for (Value operand : operands)
        slopes.push_back(slopeOf(operand));
      break;
    default:
      return nullptr;
    }
    if (llvm::is_contained(slopes, nullptr))
      return nullptr;
    return inside_.make(value.op == Op::Fma ? Op::FAdd : value.op, value.type.of(ir::kF32), slopes,
                        value.literal);
  }

  const ActiveUniformity& uniformity_;
  const ir::Instruction& loop_;
  Op derivative_;
  ir::Builder& before_;
  ir::Builder& inside_;
  llvm::DenseMap<Value, Value> slopes_;
  llvm::DenseMap<Value, Value> hoisted_;
  unsigned steps_ = 0;
};

} // namespace

ir::Gradients gradientsInLoop(const ActiveUniformity& uniformity, const ir::Instruction& loop,
                              const ir::Instruction& sample, ir::Builder& before,
                              ir::Builder& inside) {
  const bool hasLayer = sample.operands[0]->resource().shape.arrayed;
  Value coordinate = sample.operands[2];
  const auto gradient = [&](Op derivative) -> Value {
    Differentiator along(uniformity, loop, derivative, before, inside);
    if (!hasLayer || coordinate->op != Op::Construct) {
      Value slope = along.slopeOf(coordinate);
      return slope && hasLayer ? inside.firstLanes(slope, slope->type.lanes - 1) : slope;
    }
    // The layer may be anything.
    ir::Values lanes;
    for (Value lane : coordinate->operands.drop_back())
      lanes.push_back(along.slopeOf(lane));
    return llvm::is_contained(lanes, nullptr) ? nullptr : inside.construct(lanes);
  };
  return {gradient(Op::DerivativeX), gradient(Op::DerivativeY)};
}

} // namespace metal2vulkan::passes
