#include "passes/bindings.h"

#include <llvm/ADT/STLExtras.h>

namespace metal2vulkan::passes {
namespace {

using ir::Op;

bool writesBuffer(const ir::Instruction& instruction) {
  const auto* memory = std::get_if<ir::Resource*>(&instruction.subject);
  return memory && (*memory)->isExternalMemory() && (*memory)->written &&
         infoOf(instruction.op).effect == ir::Effect::Write;
}

class LateReads {
public:
  void record(const ir::Module& module) {
    const auto callees = llvm::drop_begin(module.functions);
    for (const ir::Function& callee : callees)
      callsWrite_ = holdsWrite(callee.body) || callsWrite_;
    const bool endsLate = follow(module.functions.front().body, false, false);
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
  bool follow(const ir::Region& region, bool isLate, bool isInLoop) const {
    for (const ir::Instruction* instruction : region) {
      const Op op = instruction->op;
      if (op == Op::LoadElement || op == Op::AtomicElement || op == Op::MatrixLoad)
        instruction->resource().isReadAfterWrite |= isLate;
      const bool before =
          isLate || (op == Op::Loop && !isInLoop && holdsWrite(instruction->regions().front()));
      isLate = before || writes(*instruction);
      for (const ir::Region& inner : instruction->regions())
        isLate = follow(inner, before, isInLoop || op == Op::Loop) || isLate;
    }
    return isLate;
  }

  bool callsWrite_ = false;
};

} // namespace

void recordLateReads(ir::Module& module) { LateReads().record(module); }

} // namespace metal2vulkan::passes
