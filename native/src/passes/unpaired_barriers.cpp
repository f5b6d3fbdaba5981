#include "passes/synchronization.h"
#include "passes/uniformity.h"

namespace metal2vulkan::passes {
namespace {

using ir::Op;

struct Contents {
  bool sharesMemory = false;
  bool hasBarrier = false;
  /// A barrier that stays inside a construct, where no other arm's can meet it.
  bool hidesBarrier = false;

  void add(Contents other) {
    sharesMemory |= other.sharesMemory;
    hasBarrier |= other.hasBarrier;
    hidesBarrier |= other.hidesBarrier;
  }
};

class Search {
public:
  explicit Search(const ir::Module& module)
      : module_(module), followsThread_(module.instructionCount()),
        variables_(module.variables.size()) {
    visit(module.functions.front().body, nullptr);
  }

  /// The first search has no uniformity, and takes every nested barrier to be hidden.
  bool isConfirmed() {
    if (!std::exchange(found_, false))
      return false;
    const Uniformity uniformity(module_);
    visit(module_.functions.front().body, &uniformity);
    return found_;
  }

private:
  /// A branch on a loaded value is taken to be one that the whole threadgroup agrees on, as Metal
  /// demands around a barrier.
  bool followsThread(const ir::Instruction& instruction) const {
    using ir::Builtin;
    if (instruction.op == Op::Input)
      return llvm::is_contained({Builtin::ThreadInGrid, Builtin::ThreadInThreadgroup,
                                 Builtin::ThreadIndex, Builtin::SimdGroupIndex},
                                instruction.port().builtin);
    if (instruction.op == Op::Get)
      return variables_[instruction.variable().id];
    return !ir::isByteAccess(instruction.op) && !ir::isSimdOperation(instruction.op) &&
           llvm::any_of(instruction.operands, [&](ir::Value it) { return followsThread_[it->id]; });
  }

  Contents visitConstruct(const ir::Instruction& construct, const Uniformity* uniformity) {
    Contents all;
    unsigned exchangingArms = 0;
    bool isHidden = false;
    for (const ir::Region& arm : construct.regions()) {
      const Contents held = visit(arm, uniformity);
      exchangingArms += held.hasBarrier && held.sharesMemory ? 1 : 0;
      isHidden |= held.hidesBarrier && held.sharesMemory;
      all.add(held);
    }
    found_ |= followsThread_[construct.id] && exchangingArms > 1 && isHidden;
    all.hidesBarrier |=
        all.hasBarrier && (construct.op == Op::Loop || !uniformity ||
                           uniformity->of(*construct.operands[0]) == Uniform::Threadgroup);
    return all;
  }

  Contents visit(const ir::Region& region, const Uniformity* uniformity) {
    Contents all;
    for (const ir::Instruction* instruction : region) {
      followsThread_[instruction->id] = followsThread(*instruction);
      if (instruction->op == Op::Set && followsThread_[instruction->id])
        variables_[instruction->variable().id] = true;
      all.hasBarrier |= instruction->op == Op::Barrier;
      all.sharesMemory |= ir::isByteAccess(instruction->op) &&
                          instruction->resource().kind == ir::ResourceKind::Threadgroup;
      if (!instruction->regions().empty())
        all.add(visitConstruct(*instruction, uniformity));
    }
    return all;
  }

  const ir::Module& module_;
  std::vector<bool> followsThread_;
  std::vector<bool> variables_;
  bool found_ = false;
};

} // namespace

Failure refuseUnpairedBarriers(const ir::Module& module) {
  if (!module.mayHave(Op::Barrier) || !Search(module).isConfirmed())
    return std::nullopt;
  return makeError(code::kUnsupportedInstruction,
                   "threads take different branches and meet at barriers inside loops or further "
                   "branches there",
                   "put the barriers where every thread reaches them, and branch between them");
}

} // namespace metal2vulkan::passes
