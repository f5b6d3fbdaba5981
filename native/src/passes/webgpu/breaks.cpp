#include "ir/branches.h"
#include "ir/rewrite.h"
#include "passes/webgpu/passes.h"

namespace metal2vulkan::passes::webgpu {
namespace {

using ir::Op;
using ir::Value;

/// Whether a region can break out of the loop around it, and whether it can run to its end.
struct Exits {
  bool breaks = false;
  bool ends = true;
};

class Breaks {
public:
  explicit Breaks(ir::Module& module) : builder_(module) {}

  Exits adapt(ir::Region& region) {
    Exits exits;
    const ir::Region former = std::exchange(region, {});
    builder_.within(region, [&] {
      for (Value instruction : former) {
        const Exits own = place(*instruction);
        exits = {exits.breaks || own.breaks, own.ends};
        if (!own.ends)
          break;
      }
    });
    return exits;
  }

private:
  Exits place(ir::Instruction& instruction) {
    Exits arms{.ends = false};
    for (ir::Region& inner : instruction.regions()) {
      const Exits arm = adapt(inner);
      arms = {arms.breaks || arm.breaks, arms.ends || arm.ends};
    }
    if (instruction.op == Op::Switch && arms.breaks) {
      placeAsBranches(instruction);
      return {.breaks = true};
    }
    builder_.append(&instruction);
    if (instruction.op == Op::Loop && !arms.breaks)
      builder_.within(instruction.regions().front(),
                      [&] { builder_.breakIf(builder_.boolean(false)); });
    if (instruction.op == Op::If || instruction.op == Op::Switch)
      return arms;
    return {instruction.op == Op::Break, instruction.op != Op::Break};
  }

  /// One after the other, as WGSL limits how deep they nest.
  void placeAsBranches(const ir::Instruction& choice) {
    const ir::Values conditions = ir::armConditions(builder_, choice, choice.operands[0]);
    for (const auto [condition, arm] : llvm::zip(conditions, choice.regions()))
      builder_.ifThen(condition, [&] { builder_.region() = std::move(arm); });
  }

  ir::Builder builder_;
};

} // namespace

void adaptBreaks(ir::Module& module) {
  Breaks breaks(module);
  for (ir::Function& function : module.functions)
    breaks.adapt(function.body);
}

} // namespace metal2vulkan::passes::webgpu
