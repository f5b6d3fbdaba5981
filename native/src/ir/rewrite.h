#pragma once

#include "ir/builder.h"

namespace metal2vulkan::ir {

/// Rebuilds regions, giving a pass the chance to replace each instruction.
class Rewriter {
public:
  /// Runs after the instruction's operands are brought up to date, with the builder just before it.
  /// Returns the instruction to keep it, else what stands for it, or null when nothing uses it.
  using Step = llvm::function_ref<Value(Instruction&)>;

  explicit Rewriter(Module& module) : builder_(module) {}

  Builder& builder() { return builder_; }
  /// The type that an operand of the current instruction had before this rewrite.
  Type formerType(size_t operand) const { return formerTypes_[operand]; }

  void run(Step step) {
    for (Function& function : builder_.module().functions)
      run(function.body, step);
  }

  void run(Region& region, Step step) {
    const Region former = std::exchange(region, {});
    region.reserve(former.size());
    builder_.within(region, [&] {
      for (Instruction* instruction : former)
        visit(*instruction, step);
    });
  }

private:
  void visit(Instruction& instruction, Step step) {
    formerTypes_.clear();
    for (Value& operand : instruction.operands) {
      formerTypes_.push_back(operand->type);
      if (operand->replacement)
        operand = operand->replacement;
    }
    builder_.flags = instruction.flags;
    const uint32_t outerLine = std::exchange(builder_.module().currentAirLine, instruction.airLine);
    Value result = step(instruction);
    builder_.module().currentAirLine = outerLine;
    if (result != &instruction) {
      instruction.replacement = result;
      return;
    }
    builder_.append(result);
    for (Region& inner : instruction.regions())
      run(inner, step);
  }

  Builder builder_;
  llvm::SmallVector<Type, 8> formerTypes_;
};

} // namespace metal2vulkan::ir
