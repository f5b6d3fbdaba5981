#include "ir/expr.h"
#include "ir/rewrite.h"
#include "passes/webgpu/passes.h"

namespace metal2vulkan::passes::webgpu {
namespace {

using ir::Op;
using ir::Value;

bool isSum(Op op) { return op == Op::FAdd || op == Op::FSub; }
bool isProduct(Op op) { return op == Op::FMul || op == Op::FDiv; }

/// Whether algebra on real numbers could merge the two, as in `(1 + x) - 1` or `1 + x == 1`.
bool mayMerge(const ir::Instruction& user, const ir::Instruction& operand) {
  if (!user.flags.precise || !operand.flags.precise || operand.type.scalar() != ir::kF32)
    return false;
  if (isSum(operand.op))
    return isSum(user.op) || infoOf(user.op).signature == ir::Signature::FloatCompare;
  return isProduct(operand.op) && isProduct(user.op);
}

} // namespace

void guardPreciseArithmetic(ir::Module& module) {
  ir::Rewriter rewriter(module);
  ir::Builder& builder = rewriter.builder();
  rewriter.run([&](ir::Instruction& user) {
    for (Value& operand : user.operands) {
      if (!mayMerge(user, *operand))
        continue;
      const ir::Expr bits = ir::Expr(builder, operand).bits();
      operand =
          (bits | builder.splat(builder.hidden(ir::HiddenRole::Zero), bits.type().lanes)).asFloat();
    }
    return &user;
  });
}

} // namespace metal2vulkan::passes::webgpu
