#include "passes/cleanup.h"

namespace metal2vulkan::passes {
namespace {

using ir::Op;
using ir::Value;

class Liveness {
public:
  /// Unless it is `thorough`, it takes every loop, call and store to be needed.
  Liveness(const ir::Module& module, bool thorough)
      : thorough_(thorough), facts_(module.instructionCount()), lastSet_(module.variables.size()),
        lastStore_(module.resources.size()), lastCall_(module.functions.size()) {
    for (const ir::Function& function : module.functions)
      collect(function.body, {.function = function.id}, nullptr);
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
    /// Links the instructions that are needed together, such as the assignments of one variable.
    Value previous = nullptr;
    Value lastBreak = nullptr;
    uint32_t function = 0;
    bool live = false;
  };

  void mark(Value instruction) {
    if (instruction && !std::exchange(facts_[instruction->id].live, true))
      pending_.push_back(instruction);
  }

  void markChain(Value& last) {
    for (Value link = std::exchange(last, nullptr); link; link = facts_[link->id].previous)
      mark(link);
  }

  /// The chain of an instruction that is needed only for the sake of others, or null.
  Value* chainOf(const ir::Instruction& instruction, Value loop) {
    if (instruction.op == Op::Set)
      return &lastSet_[instruction.variable().id];
    if (!thorough_)
      return nullptr;
    if (instruction.op == Op::Break)
      return &facts_[loop->id].lastBreak;
    if (instruction.op == Op::Call)
      return &lastCall_[instruction.callee().id];
    if (instruction.op == Op::Store && instruction.resource().kind == ir::ResourceKind::Thread)
      return &lastStore_[instruction.resource().id];
    return nullptr;
  }

  void collect(const ir::Region& region, const Facts& place, Value loop) {
    for (Value instruction : region) {
      facts_[instruction->id] = place;
      if (Value* chain = chainOf(*instruction, loop))
        facts_[instruction->id].previous = std::exchange(*chain, instruction);
      else if (instruction->op == Op::Break ||
               infoOf(instruction->op).effect == ir::Effect::Write ||
               (thorough_ && instruction->flags.isVolatile))
        mark(instruction);
      for (const ir::Region& inner : instruction->regions())
        collect(inner, {.parent = instruction, .function = place.function},
                instruction->op == Op::Loop ? instruction : loop);
    }
  }

  void propagate(const ir::Instruction& instruction) {
    Facts& facts = facts_[instruction.id];
    mark(facts.parent);
    for (Value operand : instruction.operands)
      mark(operand);
    if (instruction.op == Op::Get)
      markChain(lastSet_[instruction.variable().id]);
    if (!thorough_)
      return;
    markChain(facts.lastBreak);
    markChain(lastCall_[facts.function]);
    if (instruction.op == Op::Load || instruction.op == Op::Atomic)
      markChain(lastStore_[instruction.resource().id]);
  }

  bool thorough_;
  std::vector<Facts> facts_;
  std::vector<Value> lastSet_;
  std::vector<Value> lastStore_;
  std::vector<Value> lastCall_;
  llvm::SmallVector<Value, 64> pending_;
};

void sweep(ir::Module& module, bool thorough) {
  const Liveness liveness(module, thorough);
  for (ir::Function& function : module.functions)
    liveness.sweep(function.body);
}

} // namespace

void removeDeadCode(ir::Module& module) { sweep(module, /*thorough=*/false); }

void removeUnneededWork(ir::Module& module) { sweep(module, /*thorough=*/true); }

} // namespace metal2vulkan::passes
