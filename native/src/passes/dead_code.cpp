#include "passes/cleanup.h"

namespace metal2vulkan::passes {
namespace {

using ir::Op;
using ir::Value;

class Liveness {
public:
  explicit Liveness(const ir::Module& module)
      : facts_(module.instructionCount()), lastSet_(module.variables.size()) {
    for (const ir::Function& function : module.functions)
      collect(function.body, nullptr);
    while (!pending_.empty())
      propagate(*pending_.pop_back_val());
  }

  void sweep(ir::Region& region) const {
    std::erase_if(region, [&](Value instruction) { return !facts_[instruction->id].live; });
    for (Value instruction : region)
      for (ir::Region& inner : instruction->regions())
        sweep(inner);
  }

private:
  struct Facts {
    Value parent = nullptr;
    /// Links the assignments of one variable.
    Value previousSet = nullptr;
    bool live = false;
  };

  void mark(Value instruction) {
    if (instruction && !std::exchange(facts_[instruction->id].live, true))
      pending_.push_back(instruction);
  }

  void collect(const ir::Region& region, Value parent) {
    for (Value instruction : region) {
      Facts& facts = facts_[instruction->id];
      facts.parent = parent;
      if (instruction->op == Op::Set)
        facts.previousSet = std::exchange(lastSet_[instruction->variable().id], instruction);
      else if (instruction->op == Op::Break || infoOf(instruction->op).effect == ir::Effect::Write)
        mark(instruction);
      for (const ir::Region& inner : instruction->regions())
        collect(inner, instruction);
    }
  }

  void propagate(const ir::Instruction& instruction) {
    mark(facts_[instruction.id].parent);
    for (Value operand : instruction.operands)
      mark(operand);
    if (instruction.op != Op::Get)
      return;
    for (Value set = std::exchange(lastSet_[instruction.variable().id], nullptr); set;
         set = facts_[set->id].previousSet)
      mark(set);
  }

  std::vector<Facts> facts_;
  std::vector<Value> lastSet_;
  llvm::SmallVector<Value, 64> pending_;
};

} // namespace

void removeDeadCode(ir::Module& module) {
  const Liveness liveness(module);
  for (ir::Function& function : module.functions)
    liveness.sweep(function.body);
}

} // namespace metal2vulkan::passes
