#include "ir/expr.h"
#include "passes/stages.h"

namespace metal2vulkan::passes {
namespace {

using ir::Expr;
using ir::Op;

void launchMeshes(ir::Builder& builder) {
  ir::Module& module = builder.module();
  ir::Instruction::Subject payload;
  ir::walk(module, [&](const ir::Instruction& it) {
    if (ir::isByteAccess(it.op) && it.resource().isPayload)
      payload = it.subject;
  });
  ir::Value grid = builder.load(ir::kI32.withLanes(3), *module.meshCounts, builder.word(0), 4);
  builder.emit(Op::LaunchMeshes, ir::kVoid, builder.lanesOf(grid), 0, payload);
}

ir::Value stagedValue(ir::Builder& builder, const ir::Mesh::Field& field, Expr index) {
  const ir::Type type = field.port->type;
  if (!field.staged)
    return builder.real(type, 1);
  const auto alignment = static_cast<uint32_t>(llvm::MinAlign(field.stride, 16));
  const Expr value(builder, builder.load(type.isBool() ? ir::kI32 : type, *field.staged,
                                         index * field.stride, alignment));
  return type.isBool() ? value != 0 : value;
}

void writeOutputs(ir::Builder& builder, const ir::Mesh& mesh) {
  ir::Module& module = builder.module();
  const Expr given(builder, builder.load(ir::kI32, *module.meshCounts, builder.word(0), 4));
  const Expr primitives = min(given, mesh.shape.maxPrimitives);
  // Metal does not count vertices. Those that no primitive uses are harmless.
  const Expr vertices = select(primitives == 0, primitives, mesh.shape.maxVertices);
  builder.emit(Op::SetMeshSize, ir::kVoid, {vertices, primitives});

  const auto& size = module.workgroupSize;
  const Expr invocations = Expr(builder, size[0]) * size[1] * size[2];
  ir::Value first = builder.input(ir::Builtin::LocalInvocationIndex);
  for (const bool ofPrimitives : {false, true}) {
    builder.forRange(
        first, ofPrimitives ? primitives : vertices, invocations, [&](ir::Value index) {
          for (const ir::Mesh::Field& field : mesh.fields)
            if (field.ofPrimitives == ofPrimitives)
              builder.emit(Op::Output, ir::kVoid,
                           {stagedValue(builder, field, {builder, index}), index}, 0, field.port);
        });
  }
}

} // namespace

void emitMesh(ir::Module& module) {
  if (!module.meshCounts)
    return;
  ir::Builder builder(module, &module.entry().body);
  builder.barrier();
  if (module.mesh)
    writeOutputs(builder, *module.mesh);
  else
    launchMeshes(builder);
}

} // namespace metal2vulkan::passes
