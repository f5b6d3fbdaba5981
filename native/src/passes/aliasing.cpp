#include "passes/bindings.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

namespace metal2vulkan::passes {
namespace {

using ir::Op;

bool readsMemory(Op op) {
  return op == Op::LoadElement || op == Op::AtomicElement || op == Op::MatrixLoad;
}

bool isWrittenBuffer(const ir::Resource& memory) {
  return memory.isExternalMemory() && memory.written;
}

bool writesBuffer(const ir::Instruction& instruction) {
  const auto* memory = std::get_if<ir::Resource*>(&instruction.subject);
  return memory && isWrittenBuffer(**memory) && infoOf(instruction.op).effect == ir::Effect::Write;
}

/// Behind such a barrier, another thread may write what this one has read.
bool ordersBuffers(const ir::Instruction& instruction) {
  return llvm::is_contained({Op::Fence, Op::Barrier, Op::SubgroupBarrier}, instruction.op) &&
         instruction.payload<ir::MemoryOrdering>().buffers;
}

/// The variable or the thread's own memory that it accesses, or null.
const void* localOf(const ir::Instruction& access) {
  if (access.op == Op::Get || access.op == Op::Set)
    return &access.variable();
  const bool isElement = access.op == Op::LoadElement || access.op == Op::StoreElement;
  return isElement && access.resource().kind == ir::ResourceKind::Thread ? &access.resource()
                                                                         : nullptr;
}

/// The reads that nothing has needed yet, which a driver may put off until something does.
class OpenReads {
public:
  explicit OpenReads(const ir::Module& module) : isNeeded_(module.instructionCount()) {}

  /// A driver sees through calls and locals, but moves no read out of a loop.
  void note(const ir::Instruction& instruction, bool isInLoop) {
    const ir::Effect effect = infoOf(instruction.op).effect;
    if (effect == ir::Effect::Read && readsMemory(instruction.op))
      reads_.push_back(&instruction);
    if (effect == ir::Effect::Pure || effect == ir::Effect::Read || instruction.op == Op::Call)
      return;
    if (const void* local = localOf(instruction); local && !isInLoop)
      llvm::append_range(heldIn_[local], instruction.operands);
    else
      need(instruction);
  }

  void markLate() {
    for (const ir::Instruction* read : reads_)
      read->resource().isReadAfterWrite |= !isNeeded_[read->id];
    reads_.clear();
  }

private:
  void need(const ir::Instruction& user) {
    ir::Values work(user.operands);
    while (!work.empty()) {
      ir::Value value = work.pop_back_val();
      if (isNeeded_[value->id])
        continue;
      isNeeded_.set(value->id);
      llvm::append_range(work, value->operands);
      if (const void* local = localOf(*value))
        work.append(std::exchange(heldIn_[local], {}));
    }
  }

  llvm::BitVector isNeeded_;
  std::vector<const ir::Instruction*> reads_;
  llvm::DenseMap<const void*, ir::Values> heldIn_;
};

class LateReads {
public:
  explicit LateReads(const ir::Module& module) : module_(module), openReads_(module) {}

  void record() {
    const auto callees = llvm::drop_begin(module_.functions);
    for (const ir::Function& callee : callees)
      callsWrite_ = holdsWrite(callee.body) || callsWrite_;
    const bool endsLate = follow(module_.functions.front().body, false, false);
    for (const ir::Function& callee : callees)
      follow(callee.body, endsLate, true);
  }

private:
  bool writes(const ir::Instruction& instruction) const {
    return instruction.op == Op::Call ? callsWrite_ : writesBuffer(instruction);
  }

  bool holdsWrite(const ir::Region& region) const {
    bool found = false;
    ir::walk(region, [&](const ir::Instruction& it) { found = found || writes(it); });
    return found;
  }

  /// Gives whether a buffer may have been written at the region's end.
  bool follow(const ir::Region& region, bool isLate, bool isInLoop) {
    for (const ir::Instruction* instruction : region) {
      const Op op = instruction->op;
      if (readsMemory(op))
        instruction->resource().isReadAfterWrite |= isLate;
      openReads_.note(*instruction, isInLoop);
      if (writes(*instruction) || ordersBuffers(*instruction))
        openReads_.markLate();
      const bool before =
          isLate || (op == Op::Loop && !isInLoop && holdsWrite(instruction->regions().front()));
      isLate = before || writes(*instruction);
      for (const ir::Region& inner : instruction->regions())
        isLate = follow(inner, before, isInLoop || op == Op::Loop) || isLate;
    }
    return isLate;
  }

  const ir::Module& module_;
  OpenReads openReads_;
  bool callsWrite_ = false;
};

} // namespace

void recordAliasing(ir::Module& module) {
  if (llvm::none_of(module.resources, isWrittenBuffer))
    return;
  for (ir::Resource& memory : module.resources)
    memory.aliased = memory.isExternalMemory() && !memory.constantSpace;
  LateReads(module).record();
}

} // namespace metal2vulkan::passes
