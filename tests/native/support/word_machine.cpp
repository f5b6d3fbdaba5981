#include "word_machine.h"

#include "ir/text.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace metal2vulkan::tests {
namespace {

using ir::Op;
using Lanes = std::array<uint32_t, ir::kMaxLanes>;

constexpr uint32_t kRubbish = 0xDEADBEEF;

float flush(float value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value;
}

uint32_t bitsOf(float value) { return std::bit_cast<uint32_t>(flush(value)); }

std::optional<uint32_t> computeFloat(Op op, float x, float y) {
  // clang-format off
  switch (op) {
  case Op::FAdd: return bitsOf(x + y);
  case Op::FSub: return bitsOf(x - y);
  case Op::FMul: return bitsOf(x * y);
  case Op::FDiv: return bitsOf(x / y);
  case Op::FNeg: return bitsOf(-x);
  case Op::FAbs: return bitsOf(std::abs(x));
  case Op::Floor: return bitsOf(std::floor(x));
  case Op::RoundToEven: return bitsOf(std::nearbyint(x));
  case Op::FLt: return x < y;
  case Op::FToU: return x > -1 && x < 0x1p32F ? static_cast<uint32_t>(x) : kRubbish;
  case Op::FToS: return x >= -0x1p31F && x < 0x1p31F ? static_cast<int32_t>(x) : kRubbish;
  default: return std::nullopt;
  }
  // clang-format on
}

std::optional<uint32_t> compute(Op op, uint32_t a, uint32_t b, uint32_t c) {
  const auto signedA = static_cast<int64_t>(static_cast<int32_t>(a));
  const auto signedB = static_cast<int64_t>(static_cast<int32_t>(b));
  // clang-format off
  switch (op) {
  case Op::Add: return a + b;
  case Op::Sub: return a - b;
  case Op::Mul: return a * b;
  case Op::UMulHigh: return (uint64_t{a} * b) >> 32U;
  case Op::UDiv: return b != 0 ? a / b : kRubbish;
  case Op::URem: return b != 0 ? a % b : kRubbish;
  case Op::SDiv: return b != 0 ? signedA / signedB : kRubbish;
  case Op::SRem: return b != 0 ? signedA % signedB : kRubbish;
  case Op::Shl: return b < 32 ? a << b : kRubbish;
  case Op::LShr: return b < 32 ? a >> b : kRubbish;
  case Op::AShr: return b < 32 ? signedA >> b : kRubbish;
  case Op::UMin: return std::min(a, b);
  case Op::UMax: return std::max(a, b);
  case Op::SMin: return std::min(signedA, signedB);
  case Op::SMax: return std::max(signedA, signedB);
  case Op::HighestBit: return 31 - std::countl_zero(a);
  case Op::And: return a & b;
  case Op::Or: return a | b;
  case Op::Xor: return a ^ b;
  case Op::Not: return a ^ 1U;
  case Op::Eq: return a == b;
  case Op::Ne: return a != b;
  case Op::ULt: return a < b;
  case Op::ULe: return a <= b;
  case Op::SLt: return signedA < signedB;
  case Op::SLe: return signedA <= signedB;
  case Op::Select: return a != 0 ? b : c;
  case Op::Bitcast: return a;
  case Op::UToF: return bitsOf(static_cast<float>(a));
  case Op::SToF: return bitsOf(static_cast<float>(signedA));
  default: return computeFloat(op, flush(std::bit_cast<float>(a)), flush(std::bit_cast<float>(b)));
  }
  // clang-format on
}

class Machine {
public:
  Machine(const ir::Module& module, llvm::ArrayRef<uint32_t> inputs)
      : inputs_(inputs), values_(module.instructionCount()), variables_(module.variables.size()) {}

  std::vector<uint32_t> outputs;

  /// False after a break.
  bool run(const ir::Region& region) {
    for (const ir::Instruction* instruction : region) {
      if (instruction->op == Op::Break)
        return false;
      if (instruction->op != Op::If)
        values_[instruction->id] = execute(*instruction);
      else if (!run(instruction->regions()[operand(*instruction, 0)[0] != 0 ? 0 : 1]))
        return false;
    }
    return true;
  }

private:
  Lanes operand(const ir::Instruction& instruction, size_t index) {
    if (index >= instruction.operands.size())
      return {};
    const ir::Instruction& value = *instruction.operands[index];
    return value.isConstant() ? execute(value) : values_[value.id];
  }

  uint32_t lane(const ir::Instruction& instruction, unsigned index) {
    if (instruction.op == Op::Construct || instruction.op == Op::ConstantVector)
      return operand(instruction, index)[0];
    if (instruction.op == Op::Extract || instruction.op == Op::Swizzle)
      return operand(instruction, 0)[(instruction.literal >> (8 * index)) & 0xFFU];
    const auto result = compute(instruction.op, operand(instruction, 0)[index],
                                operand(instruction, 1)[index], operand(instruction, 2)[index]);
    if (!result)
      ADD_FAILURE() << "cannot run " << ir::toText(instruction);
    return result.value_or(kRubbish);
  }

  Lanes execute(const ir::Instruction& instruction) {
    if (instruction.type.bits > 1 && instruction.type.bits != 32)
      ADD_FAILURE() << "a type is left in " << ir::toText(instruction);
    Lanes result{};
    switch (instruction.op) {
    case Op::Constant:
      return {static_cast<uint32_t>(instruction.literal)};
    case Op::Hidden:
      return {inputs_[instruction.literal]};
    case Op::Get:
      return variables_[instruction.variable().id];
    case Op::Set:
      variables_[instruction.variable().id] = operand(instruction, 0);
      break;
    case Op::Output:
      outputs.push_back(operand(instruction, 0)[0]);
      break;
    case Op::Call:
      run(instruction.callee().body);
      break;
    case Op::Loop:
      while (run(instruction.regions()[0])) {
      }
      break;
    default:
      for (unsigned index = 0; index < instruction.type.lanes; ++index)
        result[index] = lane(instruction, index);
    }
    return result;
  }

  llvm::ArrayRef<uint32_t> inputs_;
  std::vector<Lanes> values_;
  std::vector<Lanes> variables_;
};

} // namespace

std::vector<uint32_t> runOnWords(const ir::Module& module, llvm::ArrayRef<uint32_t> inputs) {
  Machine machine(module, inputs);
  machine.run(module.functions.front().body);
  return machine.outputs;
}

} // namespace metal2vulkan::tests
