#include "ir/fold.h"
#include "ir/rewrite.h"
#include "passes/webgpu/passes.h"

namespace metal2vulkan::passes::webgpu {

void foldAgain(ir::Module& module) {
  ir::Rewriter rewriter(module);
  ir::Builder& builder = rewriter.builder();
  rewriter.run([&](ir::Instruction& instruction) -> ir::Value {
    const ir::Op op = instruction.op;
    if (op == ir::Op::Extract || op == ir::Op::Construct)
      return builder.make(op, instruction.type, instruction.operands, instruction.literal);
    // Older AIR negates by subtracting from a negative zero, which WGSL has no literal for.
    if (op == ir::Op::FSub && instruction.operands[0] == builder.real(instruction.type, -0.0))
      return builder.unary(ir::Op::FNeg, instruction.operands[1]);
    ir::Value folded = ir::fold(builder, op, instruction.type, instruction.operands);
    return folded ? folded : &instruction;
  });
}

} // namespace metal2vulkan::passes::webgpu
