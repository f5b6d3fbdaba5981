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

/// A local is a run of slots, each as large as a matrix, of which only the start is kept.
struct Slots {
  uint32_t fullBytes = 1;
  uint32_t keptBytes = 1;

  uint32_t saving() const { return fullBytes / keptBytes; }
};

std::optional<uint32_t> placeInSlot(Value offset, uint32_t fullBytes,
                                    const KnownMultiples& multiples) {
  const auto [base, constant] = splitOffset(offset);
  if (base && multiples.of(base) < fullBytes)
    return std::nullopt;
  return constant & (fullBytes - 1);
}

/// For a struct of matrices and other members: keeps all that some load may read.
Slots slotsByLoads(llvm::ArrayRef<Value> accesses, uint32_t fullBytes, uint32_t leastBytes,
                   const KnownMultiples& multiples) {
  uint32_t end = leastBytes;
  for (Value access : accesses) {
    const std::optional<uint32_t> place = placeInSlot(access->operands[0], fullBytes, multiples);
    if (access->op == Op::Load)
      end = std::max(end, place ? *place + access->type.bytes() : fullBytes);
  }
  return {fullBytes, std::min(llvm::bit_ceil(end), fullBytes)};
}

Slots chooseSlots(const ir::Resource& local, llvm::ArrayRef<Value> accesses,
                  const KnownMultiples& multiples) {
  // No access may lie only partly in what is kept.
  uint32_t widest = 1;
  for (Value access : accesses) {
    const uint32_t bytes = access->accessedType().bytes();
    if (access->op == Op::Atomic || access->literal < bytes)
      return {};
    widest = std::max(widest, bytes);
  }
  if (local.matrixLaneBytes >= 2 && widest <= kUsedLanes * local.matrixLaneBytes)
    return {kLanes * local.matrixLaneBytes, kUsedLanes * local.matrixLaneBytes};
  Slots best;
  for (const uint32_t laneBytes : {4, 2}) {
    const Slots slots = slotsByLoads(accesses, kLanes * laneBytes, widest, multiples);
    if (local.size % slots.fullBytes == 0 && slots.saving() > best.saving())
      best = slots;
  }
  return best;
}

Value moveAccess(ir::Builder& builder, ir::Instruction& access, Slots slots,
                 const KnownMultiples& multiples) {
  const Expr offset(builder, access.operands[0]);
  const std::optional<uint32_t> known = placeInSlot(offset, slots.fullBytes, multiples);
  const Expr inSlot = known ? offset.with(*known) : offset % slots.fullBytes;
  builder.flags.addressing = true;
  access.operands[0] = offset / slots.fullBytes * slots.keptBytes + inSlot % slots.keptBytes;
  Value isKept = inSlot < slots.keptBytes;
  if (access.op == Op::Load || isKept->is(1))
    return &access;
  if (!isKept->is(0))
    builder.ifThen(isKept, [&] {
      builder.store(access.resource(), access.operands[0], access.operands[1], access.literal);
    });
  return nullptr;
}

} // namespace

void shrinkMatrixLocals(ir::Module& module) {
  const auto mayHoldMatrices = [](const ir::Resource& memory) {
    return memory.kind == ir::ResourceKind::Thread && memory.size >= kLanes * 2;
  };
  if (!module.awareOfSimdGroups || llvm::none_of(module.resources, mayHoldMatrices))
    return;
  std::vector<ir::Values> accesses(module.resources.size());
  ir::walk(module, [&](ir::Instruction& access) {
    if (ir::isByteAccess(access.op))
      accesses[access.resource().id].push_back(&access);
  });
  const KnownMultiples multiples(module);
  std::vector<Slots> slots(module.resources.size());
  for (ir::Resource& memory : llvm::make_filter_range(module.resources, mayHoldMatrices)) {
    slots[memory.id] = chooseSlots(memory, accesses[memory.id], multiples);
    memory.size /= slots[memory.id].saving();
  }
  ir::Rewriter rewriter(module);
  rewriter.run([&](ir::Instruction& access) {
    const Slots own = ir::isByteAccess(access.op) ? slots[access.resource().id] : Slots{};
    return own.saving() > 1 ? moveAccess(rewriter.builder(), access, own, multiples) : &access;
  });
}

} // namespace metal2vulkan::passes
