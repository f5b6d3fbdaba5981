#include "wgsl/variables.h"

namespace metal2vulkan::wgsl {
namespace {

using ir::Op;

bool uses(const ir::Instruction& instruction, Op op, const ir::Variable& variable) {
  return instruction.op == op && &instruction.variable() == &variable;
}

/// Whether whatever comes after the instruction sees a value that it has assigned.
bool assigns(const ir::Instruction& instruction, const ir::Variable& variable) {
  if (instruction.op != Op::If && instruction.op != Op::Switch)
    return uses(instruction, Op::Set, variable);
  return llvm::all_of(instruction.regions(), [&](const ir::Region& arm) {
    return llvm::any_of(
        arm, [&](ir::Value inner) { return inner->op == Op::Break || assigns(*inner, variable); });
  });
}

/// Whether no value of the variable outlives a turn of the loop around the instruction.
bool startsAfresh(const ir::Instruction& first, const ir::Variable& variable) {
  bool reads = false;
  for (const ir::Region& region : first.regions())
    ir::walk(region,
             [&](const ir::Instruction& inner) { reads |= uses(inner, Op::Get, variable); });
  return !reads && assigns(first, variable);
}

} // namespace

Variables::Variables(const ir::Module& module)
    : uses_(module.variables.size()), parameters_(module.functions.size()) {
  Uses place;
  for (const ir::Function& function : module.functions)
    collect(function, function.body, place);
  std::vector<bool> done(module.functions.size());
  for (const ir::Function& function : module.functions)
    findParameters(function, done);

  for (const auto [variable, own] : llvm::zip(module.variables, uses_)) {
    if (!own.function || own.isShared)
      continue;
    const auto* loop =
        llvm::find_if(own.path, [](const ir::Instruction* it) { return it->op == Op::Loop; });
    const bool staysInside = loop == own.path.end() || startsAfresh(*own.path.back(), variable);
    declarations_[staysInside ? own.path.back() : *loop].push_back(&variable);
  }
}

void Variables::collect(const ir::Function& function, const ir::Region& region, Uses& place) {
  place.regions.push_back(&region);
  for (const ir::Instruction* instruction : region) {
    place.path.push_back(instruction);
    for (const ir::Region& inner : instruction->regions())
      collect(function, inner, place);
    if (instruction->op == Op::Get || instruction->op == Op::Set) {
      Uses& own = uses_[instruction->variable().id];
      if (!own.function)
        own = {&function, false, place.path, place.regions};
      own.isShared |= own.function != &function;
      const auto common =
          std::ranges::mismatch(own.regions, place.regions).in1 - own.regions.begin();
      own.regions.truncate(common);
      own.path.truncate(common);
    }
    place.path.pop_back();
  }
  place.regions.pop_back();
}

void Variables::findParameters(const ir::Function& function, std::vector<bool>& done) {
  if (done[function.id])
    return;
  done[function.id] = true;
  Parameters& own = parameters_[function.id];
  ir::walk(function.body, [&](const ir::Instruction& instruction) {
    if (instruction.op == Op::Call) {
      findParameters(instruction.callee(), done);
      for (const auto& [variable, isAssigned] : parametersOf(instruction.callee()))
        own[variable] |= isAssigned;
    } else if ((instruction.op == Op::Get || instruction.op == Op::Set) &&
               uses_[instruction.variable().id].isShared) {
      own[instruction.variable().id] |= instruction.op == Op::Set;
    }
  });
}

llvm::ArrayRef<const ir::Variable*>
Variables::declaredAt(const ir::Instruction& instruction) const {
  const auto found = declarations_.find(&instruction);
  return found == declarations_.end() ? llvm::ArrayRef<const ir::Variable*>() : found->second;
}

} // namespace metal2vulkan::wgsl
