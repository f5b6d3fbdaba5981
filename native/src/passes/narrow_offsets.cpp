#include "ir/rewrite.h"
#include "passes/memory.h"

namespace metal2vulkan::passes {
namespace {

using ir::Op;
using ir::Value;

/// Whether the low half of the result follows from the low halves of the operands.
bool isNarrowable(const ir::Instruction& instruction) {
  if (instruction.type != ir::kI64)
    return false;
  switch (instruction.op) {
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
  case Op::And:
  case Op::Or:
  case Op::Xor:
  case Op::Select:
  case Op::ZExt:
  case Op::SExt:
  case Op::Get:
  case Op::Load:
    return true;
  case Op::Shl:
    return instruction.operands[1]->splatBits().value_or(32) < 32;
  default:
    return false;
  }
}

/// Finds the values and variables whose high half something reads.
class HighHalves {
public:
  explicit HighHalves(const ir::Module& module)
      : isRead_(module.instructionCount()), accesses_(module.variables.size()) {
    ir::walk(module, [&](ir::Instruction& instruction) {
      const bool isVariableAccess = instruction.op == Op::Get || instruction.op == Op::Set;
      if (isVariableAccess && instruction.variable().type == ir::kI64)
        accesses_[instruction.variable().id].push_back(&instruction);
      else if (instruction.op == Op::Load ||
               (!isNarrowable(instruction) && !takesLowHalf(instruction)))
        readOperands(instruction);
    });
    while (!pending_.empty()) {
      Value value = pending_.pop_back_val();
      if (value->op != Op::Get)
        readOperands(*value);
      else
        for (Value access : std::exchange(accesses_[value->variable().id], {}))
          read(access);
    }
  }

  bool isUnread(const ir::Instruction& instruction) const { return !isRead_[instruction.id]; }

  static bool takesLowHalf(const ir::Instruction& instruction) {
    return instruction.op == Op::Trunc && instruction.type.bits <= 32;
  }

private:
  void read(Value value) {
    if (!isRead_[value->id]) {
      isRead_[value->id] = true;
      pending_.push_back(value);
    }
  }

  void readOperands(const ir::Instruction& instruction) {
    for (Value operand : instruction.operands)
      if (operand->type == ir::kI64)
        read(operand);
  }

  std::vector<bool> isRead_;
  std::vector<ir::Values> accesses_;
  ir::Values pending_;
};

} // namespace

void narrowOffsets(ir::Module& module) {
  if (!module.mayHaveInt(64))
    return;
  const HighHalves highHalves(module);
  ir::Rewriter rewriter(module);
  ir::Builder& builder = rewriter.builder();
  rewriter.run([&](ir::Instruction& instruction) -> Value {
    const auto operands = instruction.operands;
    if (HighHalves::takesLowHalf(instruction) && rewriter.formerType(0) == ir::kI64)
      return builder.resize(operands[0], instruction.type.bits);
    const bool isSet = instruction.op == Op::Set && rewriter.formerType(0) == ir::kI64;
    if ((!isSet && !isNarrowable(instruction)) || !highHalves.isUnread(instruction))
      return &instruction;
    switch (instruction.op) {
    case Op::Set:
      instruction.variable().type = ir::kI32;
      operands[0] = builder.resize(operands[0], 32);
      return &instruction;
    case Op::Get:
      instruction.variable().type = ir::kI32;
      return builder.get(instruction.variable());
    case Op::Load:
      return builder.load(ir::kI32, instruction.resource(), operands[0], instruction.literal);
    case Op::ZExt:
    case Op::SExt:
      return builder.resize(operands[0], 32, instruction.op == Op::SExt);
    case Op::Select:
      return builder.select(operands[0], builder.resize(operands[1], 32),
                            builder.resize(operands[2], 32));
    default:
      return builder.binary(instruction.op, builder.resize(operands[0], 32),
                            builder.resize(operands[1], 32));
    }
  });
}

} // namespace metal2vulkan::passes
