#include "ir/expr.h"
#include "ir/rewrite.h"
#include "passes/memory.h"
#include "passes/offsets.h"

#include <llvm/ADT/STLExtras.h>

namespace metal2vulkan::passes {
namespace {

using ir::Expr;
using ir::Op;
using ir::Value;

constexpr uint32_t kLanes = 64;
constexpr uint32_t kUsedLanes = 2;

bool holdsMatrices(const ir::Resource& memory) { return memory.matrixLaneBytes != 0; }

/// An access that could lie partly in the used lanes keeps its local whole.
void excludeStraddledLocals(ir::Module& module) {
  ir::walk(module, [](const ir::Instruction& access) {
    if (!ir::isByteAccess(access.op))
      return;
    const uint32_t bytes = access.accessedType().bytes();
    ir::Resource& memory = access.resource();
    if (access.op == Op::Atomic || access.literal < bytes ||
        bytes > kUsedLanes * memory.matrixLaneBytes || memory.matrixLaneBytes < 2)
      memory.matrixLaneBytes = 0;
  });
}

Value moveAccess(ir::Builder& builder, ir::Instruction& access, const KnownMultiples& multiples) {
  const uint32_t fullBytes = kLanes * access.resource().matrixLaneBytes;
  const uint32_t usedBytes = kUsedLanes * access.resource().matrixLaneBytes;
  const Expr offset(builder, access.operands[0]);
  const auto [base, constant] = splitOffset(offset);
  const Expr inMatrix = !base || multiples.of(base) >= fullBytes
                            ? offset.with(constant & (fullBytes - 1))
                            : offset % fullBytes;
  builder.flags.addressing = true;
  access.operands[0] = offset / fullBytes * usedBytes + inMatrix % usedBytes;
  Value isUsed = inMatrix < usedBytes;
  if (access.op == Op::Load || isUsed->is(1))
    return &access;
  if (!isUsed->is(0))
    builder.ifThen(isUsed, [&] {
      builder.store(access.resource(), access.operands[0], access.operands[1], access.literal);
    });
  return nullptr;
}

} // namespace

void shrinkMatrixLocals(ir::Module& module) {
  if (llvm::none_of(module.resources, holdsMatrices))
    return;
  excludeStraddledLocals(module);
  const KnownMultiples multiples(module);
  ir::Rewriter rewriter(module);
  rewriter.run([&](ir::Instruction& instruction) {
    const bool isMoved = ir::isByteAccess(instruction.op) && holdsMatrices(instruction.resource());
    return isMoved ? moveAccess(rewriter.builder(), instruction, multiples) : &instruction;
  });
  for (ir::Resource& memory : module.resources)
    if (holdsMatrices(memory))
      memory.size = std::max(memory.size / (kLanes / kUsedLanes), 1U);
}

} // namespace metal2vulkan::passes
