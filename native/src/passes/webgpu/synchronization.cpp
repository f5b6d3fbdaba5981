#include "ir/expr.h"
#include "ir/rewrite.h"
#include "passes/webgpu/passes.h"

namespace metal2vulkan::passes::webgpu {
namespace {

using ir::Combine;
using ir::Expr;
using ir::Op;
using ir::Value;

Combine combineOf(const ir::Instruction& atomic) {
  return atomic.payload<ir::AtomicAccess>().combine;
}

void typeAtomicMemory(ir::Module& module) {
  std::vector<bool> isWritten(module.resources.size());
  ir::walk(module, [&](const ir::Instruction& access) {
    const bool isAtomic = access.op == Op::AtomicElement;
    if (!isAtomic && access.op != Op::LoadElement && access.op != Op::StoreElement)
      return;
    ir::Resource& memory = access.resource();
    // Only atomics see what other threadgroups write.
    memory.webgpu.atomic |=
        isAtomic || (access.flags.isVolatile && memory.kind == ir::ResourceKind::Buffer);
    if (isAtomic ? combineOf(access) != Combine::Load : access.op == Op::StoreElement)
      isWritten[memory.id] = true;
  });
  for (ir::Resource& memory : module.resources)
    memory.webgpu.atomic &= isWritten[memory.id];
}

/// The words are unsigned, so a signed minimum or maximum takes a loop.
Value combineByExchange(ir::Builder& builder, const ir::Instruction& atomic) {
  Value index = atomic.operands[0];
  ir::Resource* memory = &atomic.resource();
  ir::Variable& seen = builder.declare(builder.emit(Op::LoadElement, ir::kI32, {index}, 0, memory));
  builder.loop([&] {
    const Expr old(builder, builder.get(seen));
    Value updated = builder.combine(combineOf(atomic), old, atomic.operands[1]);
    Value found = builder.emit(Op::AtomicElement, ir::kI32, {index, updated, old},
                               toLiteral(ir::AtomicAccess{Combine::CompareExchange}), memory);
    builder.set(seen, found);
    builder.breakIf(old == found);
  });
  return builder.get(seen);
}

Value adaptAtomic(ir::Builder& builder, ir::Instruction& atomic) {
  const Combine how = combineOf(atomic);
  if (how == Combine::SMin || how == Combine::SMax)
    return combineByExchange(builder, atomic);
  if (how != Combine::Load && how != Combine::Store)
    return &atomic;
  return builder.emit(how == Combine::Load ? Op::LoadElement : Op::StoreElement, atomic.type,
                      atomic.operands, 0, &atomic.resource());
}

/// WGSL's load for a whole threadgroup brings its own barrier.
void dropBarrierBeforeBroadcast(ir::Region& region) {
  const auto last = llvm::find_if(
      llvm::reverse(region), [](Value it) { return infoOf(it->op).effect != ir::Effect::Pure; });
  if (last != region.rend() && (*last)->op == Op::Barrier &&
      (*last)->literal == toLiteral(ir::MemoryOrdering{}))
    region.erase(std::prev(last.base()));
}

} // namespace

void adaptSynchronization(ir::Module& module) {
  typeAtomicMemory(module);
  ir::Rewriter rewriter(module);
  ir::Builder& builder = rewriter.builder();
  rewriter.run([&](ir::Instruction& instruction) -> Value {
    switch (instruction.op) {
    case Op::AtomicElement:
      return adaptAtomic(builder, instruction);
    case Op::SubgroupBarrier:
      // `makeBarriersUniform` has made the whole threadgroup reach it.
      if (module.stage == Stage::Kernel)
        builder.barrier(instruction.payload<ir::MemoryOrdering>());
      return nullptr;
    case Op::LoadElement:
      if (instruction.flags.isBroadcast)
        dropBarrierBeforeBroadcast(builder.region());
      return &instruction;
    case Op::Fence:
      return nullptr;
    default:
      return &instruction;
    }
  });
}

} // namespace metal2vulkan::passes::webgpu
