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

void copyField(ir::Builder& builder, const ir::Mesh::Field& field, Expr from, ir::Value to) {
  const ir::Type type = field.port->type;
  if (!field.staged) {
    builder.emit(Op::Output, ir::kVoid, {builder.real(type, 1), to}, 0, field.port);
    return;
  }
  // Only clip distances have several elements.
  for (uint32_t element = 0; element < field.stride / type.bytes(); ++element) {
    const uint32_t offset = element * type.bytes();
    const auto alignment = static_cast<uint32_t>(llvm::MinAlign(field.stride | offset, 16));
    ir::Value value = builder.load(type, *field.staged, from * field.stride + offset, alignment);
    builder.emit(Op::Output, ir::kVoid, {value, to}, element, field.port);
  }
}

Expr primitiveCount(ir::Builder& builder, const ir::Mesh& mesh) {
  ir::Value given = builder.load(ir::kI32, *builder.module().meshCounts, builder.word(0), 4);
  return min(Expr(builder, given), mesh.shape.maxPrimitives);
}

/// Turns the culling flags into the list of the primitives that stay. Vulkan has such flags too,
/// but lavapipe crashes on them.
void listUnculled(ir::Builder& builder, const ir::Mesh& mesh, ir::Resource& flags, Expr thread) {
  builder.ifThen(thread == 0, [&] {
    ir::Variable& kept = builder.declare(builder.word(0));
    builder.forRange(
        builder.word(0), primitiveCount(builder, mesh), builder.word(1), [&](ir::Value index) {
          const Expr flag(builder, builder.load(ir::kI32, flags, Expr(builder, index) * 4, 4));
          builder.ifThen(flag == 0, [&] {
            const Expr place(builder, builder.get(kept));
            builder.store(flags, place * 4, index, 4);
            builder.set(kept, place + 1);
          });
        });
    builder.store(*builder.module().meshCounts, builder.word(0), builder.get(kept), 4);
  });
  builder.barrier();
}

void writeOutputs(ir::Builder& builder, const ir::Mesh& mesh) {
  const Expr thread(builder, builder.input(ir::Builtin::LocalInvocationIndex));
  ir::Resource* unculled = nullptr;
  for (const ir::Mesh::Field& field : mesh.fields)
    if (field.port->builtin == ir::Builtin::CullPrimitive)
      unculled = field.staged;
  if (unculled)
    listUnculled(builder, mesh, *unculled, thread);
  const Expr primitives = primitiveCount(builder, mesh);
  // Metal does not count vertices. Those that no primitive uses are harmless.
  const Expr vertices = select(primitives == 0, primitives, mesh.shape.maxVertices);
  builder.emit(Op::SetMeshSize, ir::kVoid, {vertices, primitives});

  const auto& size = builder.module().workgroupSize;
  const Expr invocations = Expr(builder, size[0]) * size[1] * size[2];
  for (const bool ofPrimitives : {false, true}) {
    builder.forRange(thread, ofPrimitives ? primitives : vertices, invocations,
                     [&](ir::Value index) {
                       Expr source(builder, index);
                       if (ofPrimitives && unculled)
                         source = source.with(builder.load(ir::kI32, *unculled, source * 4, 4));
                       for (const ir::Mesh::Field& field : mesh.fields)
                         if (field.ofPrimitives == ofPrimitives &&
                             field.port->builtin != ir::Builtin::CullPrimitive)
                           copyField(builder, field, source, index);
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
