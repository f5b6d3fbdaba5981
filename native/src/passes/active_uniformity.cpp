#include "passes/active_uniformity.h"

namespace metal2vulkan::passes {

using ir::Instruction;
using ir::Op;
using ir::Value;

ActiveUniformity::ActiveUniformity(const ir::Module& module)
    : whole_(module), facts_(module.instructionCount()), assignments_(module.variables.size()) {
  for (const ir::Function& function : module.functions)
    collect(function.body, nullptr);
  for (bool changed = true; std::exchange(changed, false);)
    ir::walk(module, [&](const Instruction& instruction) { changed |= update(instruction); });
}

void ActiveUniformity::collect(const ir::Region& region, Value parent) {
  for (Value instruction : region) {
    facts_[instruction->id] = {.parent = parent, .region = &region};
    if (instruction->op == Op::Set)
      assignments_[instruction->variable().id].push_back(instruction);
    for (const ir::Region& inner : instruction->regions())
      collect(inner, instruction);
  }
}

bool ActiveUniformity::holds(const Instruction& construct, const Instruction& inner) const {
  Value outer = parentOf(inner);
  while (outer && outer != &construct)
    outer = parentOf(*outer);
  return outer != nullptr;
}

bool ActiveUniformity::isIn(const ir::Region* region, const Instruction& inner) const {
  const Instruction* outer = &inner;
  while (outer && facts_[outer->id].region != region)
    outer = parentOf(*outer);
  return outer != nullptr;
}

Value ActiveUniformity::loopAround(const Instruction& inner) const {
  Value outer = parentOf(inner);
  while (outer && outer->op != Op::Loop)
    outer = parentOf(*outer);
  return outer;
}

/// Whether the threads that take any other arm leave a loop that `get` is in.
bool ActiveUniformity::othersLeave(const Instruction& inArm, const Instruction& get) const {
  Value loop = loopAround(inArm);
  return loop && holds(*loop, get) &&
         llvm::all_of(parentOf(inArm)->regions(), [&](const ir::Region& arm) {
           return &arm == facts_[inArm.id].region || (!arm.empty() && arm.back()->op == Op::Break);
         });
}

Uniform ActiveUniformity::ofAssignment(const Instruction& set, const Instruction& get) const {
  const auto hasWholeVariable = [&](const ir::Region* region) {
    return isIn(region, get) && llvm::all_of(assignmentsOf(set.variable()),
                                             [&](Value other) { return isIn(region, *other); });
  };
  Uniform level = Uniform::Threadgroup;
  const Instruction* inner = &set;
  for (; !hasWholeVariable(facts_[inner->id].region); inner = parentOf(*inner)) {
    Value construct = parentOf(*inner);
    if (!construct)
      return Uniform::None;
    if (construct->op == Op::Loop ? !holds(*construct, get) : !othersLeave(*inner, get))
      level = std::min(level, of(*construct));
  }
  return level;
}

bool ActiveUniformity::update(const Instruction& instruction) {
  Uniform level = Uniform::Threadgroup;
  const Instruction* subject = &instruction;
  if (instruction.op == Op::Get) {
    for (Value set : assignmentsOf(instruction.variable()))
      level = std::min({level, of(*set), ofAssignment(*set, instruction)});
  } else if (instruction.op == Op::Break) {
    subject = loopAround(instruction);
    for (Value branch = parentOf(instruction); branch != subject; branch = parentOf(*branch))
      level = std::min(level, of(*branch));
  } else if (instruction.op != Op::Set) {
    level = whole_.ofResult(instruction);
  }
  for (Value operand : instruction.operands) {
    level = std::min(level, of(*operand));
    // A value from a loop that is over is that of each thread's own last turn.
    for (Value loop = loopAround(*operand); loop && !holds(*loop, instruction);
         loop = loopAround(*loop))
      level = std::min(level, of(*loop));
  }
  Uniform& known = facts_[subject->id].level;
  return std::exchange(known, std::min(known, level)) > level;
}

} // namespace metal2vulkan::passes
