#include "passes/lane_counts.h"

#include "passes/offsets.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace metal2vulkan::passes {
namespace {

using ir::Builtin;
using ir::Op;
using ir::Value;

constexpr int64_t kLanes = 32;

Value beforeResizes(Value value) {
  while (value && isResize(value->op))
    value = value->operands[0];
  return value;
}

LaneCount combined(LaneCount left, LaneCount right, bool isSum) {
  return {.differs = left.differs || right.differs,
          .followsRow = left.followsRow || right.followsRow,
          .stride = isSum && left.differs != right.differs ? left.stride + right.stride : 0,
          .step = left.differs || right.differs ? 0 : (left.step != 0 ? left.step : right.step),
          .overtakes = left.overtakes || right.overtakes || left.isLanesApart(right.step) ||
                       right.isLanesApart(left.step)};
}

LaneCount scaled(LaneCount count, uint64_t factor) {
  count.stride *= static_cast<uint32_t>(factor);
  count.step = static_cast<int32_t>(count.step * factor);
  return count;
}

/// What the assignment adds to its variable; zero if it does anything else.
int32_t stepOf(const ir::Instruction& set) {
  Value sum = beforeResizes(set.operands[0]);
  const auto [base, step] = splitOffset(sum);
  Value old = beforeResizes(base);
  if (!old || old->op != Op::Get || &old->variable() != &set.variable())
    return 0;
  return static_cast<int32_t>(llvm::SignExtend64(step, sum->type.bits));
}

} // namespace

bool countsLanes(Builtin builtin) {
  return llvm::is_contained(
      {Builtin::ThreadIndex, Builtin::ThreadInThreadgroup, Builtin::ThreadInGrid}, builtin);
}

bool LaneCount::isLanesApart(int64_t distance) const {
  return stride != 0 && distance != 0 && distance % stride == 0 &&
         std::abs(distance) < kLanes * stride;
}

LaneCounts::LaneCounts(const ir::Module& module)
    : values_(module.instructionCount()), variables_(module.variables.size()) {
  // The first round finds the steps of the loops.
  for (unsigned round = 0; round < 2; ++round)
    ir::walk(module, [&](const ir::Instruction& instruction) {
      if (instruction.op == Op::Set)
        noteSet(instruction);
      else
        values_[instruction.id] = compute(instruction);
    });
  hasRows_ = llvm::any_of(values_, [](LaneCount count) { return count.followsRow; });
}

void LaneCounts::noteSet(const ir::Instruction& set) {
  LaneCount& known = variables_[set.variable().id];
  const int32_t step = stepOf(set);
  if (known.differs) {
    known.overtakes |= known.isLanesApart(step);
    return;
  }
  const int32_t knownStep = step != 0 ? step : known.step;
  known = of(set.operands[0]);
  if (!known.differs && knownStep != 0)
    known.step = knownStep;
}

LaneCount LaneCounts::compute(const ir::Instruction& instruction) const {
  const auto operand = [&](size_t index) { return of(instruction.operands[index]); };
  const auto constant = [&] { return instruction.operands[1]->splatBits(); };
  switch (instruction.op) {
  case Op::Input:
    if (const Builtin builtin = instruction.port().builtin; countsLanes(builtin))
      return {.differs = true, .followsRow = builtin == Builtin::ThreadIndex, .stride = 1};
    return {};
  case Op::Get:
    return variables_[instruction.variable().id];
  case Op::Extract:
    return instruction.literal == 0 ? operand(0) : LaneCount{.followsRow = operand(0).differs};
  case Op::Swizzle:
    return {.followsRow = operand(0).differs};
  case Op::And:
    return (~constant().value_or(0) & (kLanes - 1)) == 0 ? operand(0) : LaneCount{};
  case Op::Shl:
    return scaled(operand(0), constant() ? uint64_t{1} << (*constant() % 64) : 0);
  case Op::Mul:
    return constant() ? scaled(operand(0), *constant()) : combined(operand(0), operand(1), false);
  case Op::Add:
  case Op::Sub:
  case Op::Or:
  case Op::Xor:
    return combined(operand(0), operand(1), instruction.op != Op::Xor);
  default:
    return isResize(instruction.op) ? operand(0) : LaneCount{};
  }
}

} // namespace metal2vulkan::passes
