#include "passes/offsets.h"

#include "ir/expr.h"
#include "passes/memory.h"

#include <bit>

namespace metal2vulkan::passes {
namespace {

using ir::Op;
using ir::Value;

/// A SIMD-group matrix of floats, at 256 bytes, is the largest thing that is asked about.
constexpr unsigned kMaxZeros = 8;

/// Whether the offset is built from terms that can each be divided without a remainder.
bool dividesByTerms(Value offset, uint32_t bytes, unsigned depth) {
  if (offset->op == Op::Constant)
    return offset->literal % bytes == 0;
  if (!offset->flags.addressing || depth == 0)
    return false;
  if (offset->op == Op::Mul)
    return offset->operands[1]->op == Op::Constant && offset->operands[1]->literal % bytes == 0;
  return offset->op == Op::Add && dividesByTerms(offset->operands[0], bytes, depth - 1) &&
         dividesByTerms(offset->operands[1], bytes, depth - 1);
}

Value divideTerms(ir::Builder& builder, Value offset, uint32_t bytes) {
  if (offset->op == Op::Constant)
    return builder.word(static_cast<int32_t>(offset->literal) / static_cast<int32_t>(bytes));
  Value left = offset->operands[0];
  if (offset->op == Op::Add)
    left = divideTerms(builder, left, bytes);
  return builder.binary(offset->op, left, divideTerms(builder, offset->operands[1], bytes));
}

} // namespace

SplitOffset splitOffset(Value offset) {
  if (offset->op == Op::Constant)
    return {nullptr, static_cast<int32_t>(offset->literal)};
  if (offset->op == Op::Add && offset->operands[1]->op == Op::Constant)
    return {offset->operands[0], static_cast<int32_t>(offset->operands[1]->literal)};
  return {offset, 0};
}

Value elementIndex(ir::Builder& builder, Value offset, uint32_t bytes) {
  constexpr unsigned kMaxTerms = 4;
  if (bytes > 1 && offset->op != Op::Constant && dividesByTerms(offset, bytes, kMaxTerms))
    return divideTerms(builder, offset, bytes);
  return ir::Expr(builder, offset) / bytes;
}

KnownMultiples::KnownMultiples(const ir::Module& module, Strides strides)
    : strides_(strides), instructions_(module.instructionCount()),
      variables_(module.variables.size(), kMaxZeros) {
  // Real shaders settle in a few rounds; giving up on contrived ones keeps the time linear.
  constexpr unsigned kMaxRounds = 64;
  bool changed = true;
  for (unsigned round = 1; std::exchange(changed, false); ++round) {
    if (round == kMaxRounds)
      std::ranges::fill(variables_, 0);
    std::vector<bool> wasRead(variables_.size());
    ir::walk(module, [&](const ir::Instruction& instruction) {
      if (instruction.op == Op::Set) {
        const uint32_t variable = instruction.variable().id;
        const unsigned zeros = zerosOf(instruction.operands[0]);
        changed = changed || (zeros < variables_[variable] && wasRead[variable]);
        variables_[variable] = std::min<unsigned>(variables_[variable], zeros);
      } else if (instruction.type.isInt() && !instruction.type.isVector()) {
        instructions_[instruction.id] = std::min(compute(instruction), kMaxZeros);
        if (instruction.op == Op::Get)
          wasRead[instruction.variable().id] = true;
      }
    });
  }
}

unsigned KnownMultiples::zerosOf(Value value) const {
  if (value->op == Op::Constant)
    return std::min<unsigned>(std::countr_zero(value->literal), kMaxZeros);
  return value->id < instructions_.size() ? instructions_[value->id] : 0;
}

unsigned KnownMultiples::compute(const ir::Instruction& instruction) const {
  const auto zeros = [&](size_t operand) { return zerosOf(instruction.operands[operand]); };
  switch (instruction.op) {
  case Op::Get:
    return variables_[instruction.variable().id];
  case Op::Add:
  case Op::Sub:
  case Op::Or:
  case Op::Xor:
  case Op::UMin:
  case Op::UMax:
  case Op::SMin:
  case Op::SMax:
    return std::min(zeros(0), zeros(1));
  case Op::Select:
    return std::min(zeros(1), zeros(2));
  case Op::And:
    return std::max(zeros(0), zeros(1));
  case Op::Mul:
    if (strides_ == Strides::Round && !instruction.operands[1]->isConstant())
      return std::max(zeros(0) + zeros(1), 4U);
    return zeros(0) + zeros(1);
  case Op::Shl:
    return zeros(0) +
           std::min<uint64_t>(instruction.operands[1]->splatBits().value_or(0), kMaxZeros);
  case Op::Trunc:
  case Op::ZExt:
  case Op::SExt:
    return zeros(0);
  default:
    return 0;
  }
}

void inferAlignment(ir::Module& module) {
  const KnownMultiples multiples(module);
  ir::walk(module, [&](ir::Instruction& access) {
    // Metal honours a declared alignment only up to a word: a float4 works at any multiple of 4.
    if (access.op == Op::Load || access.op == Op::Store)
      access.literal = std::max<uint64_t>(std::min<uint64_t>(access.literal, 4),
                                          multiples.of(access.operands[0]));
  });
}

} // namespace metal2vulkan::passes
