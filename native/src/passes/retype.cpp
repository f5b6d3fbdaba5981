#include "passes/retype.h"

#include "ir/rewrite.h"

namespace metal2vulkan::passes {
namespace {

using ir::Op;

ir::Value retypeConstant(ir::Builder& builder, const Retyping& retyping, ir::Value constant) {
  ir::Values lanes = builder.lanesOf(constant);
  for (ir::Value& lane : lanes)
    lane = builder.constant(retyping.holderOf(lane->type),
                            retyping.constantBits(lane->type, lane->literal));
  return builder.construct(lanes);
}

} // namespace

void retype(ir::Module& module, const Retyping& retyping) {
  const auto changes = [&](ir::Type type) { return retyping.holderOf(type) != type; };
  for (ir::Variable& variable : module.variables)
    variable.type = retyping.holderOf(variable.type);

  ir::Rewriter rewriter(module);
  ir::Builder& builder = rewriter.builder();
  rewriter.run([&](ir::Instruction& instruction) -> ir::Value {
    const ir::Type from = instruction.operands.empty() ? ir::kVoid : rewriter.formerType(0);
    if (!changes(instruction.type) && !changes(from))
      return &instruction;
    for (ir::Value& operand : instruction.operands)
      if (operand->isConstant() && changes(operand->type))
        operand = retypeConstant(builder, retyping, operand);
    switch (instruction.op) {
    case Op::Get:
      return builder.get(instruction.variable());
    case Op::Set:
      return &instruction;
    case Op::Select:
    case Op::Extract:
    case Op::Construct:
    case Op::Swizzle:
      return builder.make(instruction.op, retyping.holderOf(instruction.type), instruction.operands,
                          instruction.literal);
    default:
      return retyping.compute(builder, instruction, from);
    }
  });
}

} // namespace metal2vulkan::passes
