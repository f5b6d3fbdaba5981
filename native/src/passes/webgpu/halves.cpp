#include "ir/rewrite.h"
#include "passes/short_floats.h"
#include "passes/webgpu/passes.h"

namespace metal2vulkan::passes::webgpu {
namespace {

using ir::Op;
using ir::Value;

} // namespace

void adaptHalves(ir::Module& module, const Features& features) {
  if (!features.float16 || !module.mayHave(ir::kF16))
    return;
  ir::Rewriter rewriter(module);
  ir::Builder& builder = rewriter.builder();
  rewriter.run([&](ir::Instruction& cast) -> Value {
    if (infoOf(cast.op).signature != ir::Signature::Cast)
      return &cast;
    Value operand = cast.operands[0];
    // WGSL may round either way.
    if (cast.op != Op::Bitcast)
      return isHalf(cast.type) ? convertToHalf(builder, cast) : &cast;
    if (isHalf(cast.type))
      return builder.emit(Op::WordToHalf, cast.type, {builder.resize(operand, 32)});
    if (isHalf(operand->type))
      return builder.resize(builder.emit(Op::HalfToWord, cast.type.of(ir::kI32), {operand}), 16);
    return &cast;
  });
}

} // namespace metal2vulkan::passes::webgpu
