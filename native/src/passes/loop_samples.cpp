#include "ir/rewrite.h"
#include "ir/texture_access.h"
#include "passes/cleanup.h"
#include "passes/graphics.h"
#include "passes/loop_gradients.h"
#include "support/errors.h"

namespace metal2vulkan::passes {
namespace {

using ir::Op;
using ir::Value;

class LoopSamples {
public:
  LoopSamples(ir::Module& module, std::vector<Diagnostic>& warnings)
      : module_(module), warnings_(warnings), uniformity_(module) {}

  /// Plans on the code as it was analysed, and only then changes it.
  void run() {
    plan(module_.entry().body, nullptr);
    ir::Rewriter rewriter(module_);
    ir::Builder& builder = rewriter.builder();
    rewriter.run([&](ir::Instruction& instruction) -> Value {
      const auto found = plans_.find(&instruction);
      if (found == plans_.end())
        return &instruction;
      const auto& [prelude, gradients] = found->second;
      for (Value step : prelude) {
        for (Value& operand : step->operands)
          operand = operand->replacement ? operand->replacement : operand;
        builder.append(step);
      }
      if (instruction.op == Op::Loop)
        return &instruction;
      return gradients.x ? ir::sampleWithGradients(builder, instruction, gradients)
                         : ir::sampleFirstLevel(builder, instruction);
    });
  }

private:
  struct Plan {
    /// Goes before the loop or the sample.
    ir::Region prelude;
    ir::Gradients gradients;
  };

  /// `loop` is the outermost divergent loop around the region.
  void plan(const ir::Region& region, Value loop) {
    for (Value instruction : region) {
      if (loop && ir::hasImplicitLevel(*instruction))
        planSample(*instruction, *loop);
      const bool diverges =
          instruction->op == Op::Loop && uniformity_.of(*instruction) < Uniform::Threadgroup;
      for (const ir::Region& inner : instruction->regions())
        plan(inner, !loop && diverges ? instruction : loop);
    }
  }

  void planSample(ir::Instruction& sample, ir::Instruction& loop) {
    Plan plan;
    ir::Builder before(module_, &plans_[&loop].prelude);
    ir::Builder inside(module_, &plan.prelude);
    plan.gradients = gradientsInLoop(uniformity_, loop, sample, before, inside);
    if (!plan.gradients.x)
      warn(sample.operands[0]->resource());
    plans_[&sample] = std::move(plan);
  }

  void warn(const ir::Resource& texture) {
    Diagnostic warning =
        makeError(code::kLevelZero,
                  "a sample of '" + texture.name +
                      "' in a divergent loop reads level 0, as its gradients change in the loop",
                  "give the sample a level or gradients in the shader");
    warning.severity = Severity::Warning;
    warnings_.push_back(std::move(warning));
  }

  ir::Module& module_;
  std::vector<Diagnostic>& warnings_;
  ActiveUniformity uniformity_;
  llvm::DenseMap<Value, Plan> plans_;
};

} // namespace

void makeLoopSamplesExplicit(ir::Module& module, std::vector<Diagnostic>& warnings) {
  if (module.stage != Stage::Fragment || !module.mayHave(Op::Sample) || !module.mayHave(Op::Loop))
    return;
  removeDeadCode(module);
  LoopSamples(module, warnings).run();
}

} // namespace metal2vulkan::passes
