#include "ir/rewrite.h"
#include "passes/webgpu/literals.h"
#include "passes/webgpu/passes.h"

#include <llvm/ADT/DenseSet.h>

namespace metal2vulkan::passes::webgpu {
namespace {

using ir::Op;
using ir::Value;

class Hider {
public:
  explicit Hider(ir::Module& module)
      : rewriter_(module), builder_(rewriter_.builder()),
        overrides_(module.overrides.begin(), module.overrides.end()) {}

  void run() {
    rewriter_.run([&](ir::Instruction& instruction) {
      for (Value& operand : instruction.operands)
        if (operand->isConstant() && !allLanes(operand, [&](uint64_t bits) {
              return hasLiteral(operand->type.scalar(), bits);
            }))
          operand = fromBits(operand);
      if (Value* operand = riskyOperand(instruction))
        *operand = hide(*operand);
      return &instruction;
    });
  }

private:
  bool isEarly(Value value) const { return value->isConstant() || overrides_.contains(value); }

  /// False for what is no constant.
  bool allLanes(Value value, llvm::function_ref<bool(uint64_t)> test) {
    return value->isConstant() &&
           llvm::all_of(builder_.lanesOf(value), [&](Value lane) { return test(lane->literal); });
  }

  Value hide(Value value) { return builder_.emit(Op::Copy, value->type, {value}); }

  Value fromBits(Value constant) {
    ir::Values words = builder_.lanesOf(constant);
    for (Value& word : words)
      word = builder_.constant(ir::kI32, word->literal);
    return builder_.emit(constant->type.bits == 16 ? Op::WordToHalf : Op::Bitcast, constant->type,
                         {hide(builder_.construct(words))});
  }

  Value* unless(Value& operand, llvm::function_ref<bool(uint64_t)> isSafe) {
    return isEarly(operand) && !allLanes(operand, isSafe) ? &operand : nullptr;
  }

  Value* riskyIndex(const ir::Instruction& access) {
    const ir::Resource& memory = access.resource();
    // An element of a table would itself be a constant.
    if (memory.kind == ir::ResourceKind::Table)
      return unless(access.operands[0], [](uint64_t) { return false; });
    const bool isUnbounded = memory.kind == ir::ResourceKind::Buffer && !memory.uniformBuffer;
    const uint64_t count = isUnbounded ? 1U << 27U : memory.elementCount->splatBits().value_or(1);
    return unless(access.operands[0], [&](uint64_t index) { return index < count; });
  }

  Value* riskyOperand(const ir::Instruction& instruction) {
    const auto operands = instruction.operands;
    Value* risky = nullptr;
    switch (instruction.op) {
    case Op::Copy:
      return nullptr;
    case Op::LoadElement:
    case Op::StoreElement:
    case Op::AtomicElement:
      return riskyIndex(instruction);
    case Op::UDiv:
    case Op::SDiv:
    case Op::URem:
    case Op::SRem:
      risky = unless(operands[1], [](uint64_t divisor) { return divisor != 0; });
      break;
    case Op::Shl:
    case Op::LShr:
    case Op::AShr:
    case Op::SubgroupShuffle:
      risky = unless(operands[1], [](uint64_t amount) { return amount < 32; });
      break;
    default:
      break;
    }
    const bool isConstantExpression =
        infoOf(instruction.op).effect == ir::Effect::Pure && !operands.empty() &&
        llvm::all_of(operands, [&](Value operand) { return isEarly(operand); });
    return !risky && isConstantExpression ? operands.data() : risky;
  }

  ir::Rewriter rewriter_;
  ir::Builder& builder_;
  llvm::DenseSet<Value> overrides_;
};

} // namespace

void hideConstants(ir::Module& module) { Hider(module).run(); }

} // namespace metal2vulkan::passes::webgpu
