#include "ir/expr.h"
#include "ir/rewrite.h"
#include "passes/memory.h"

namespace metal2vulkan::passes {
namespace {

using ir::Expr;
using ir::Op;
using ir::Value;

bool isWidenedWord(Value value) {
  return value->op == Op::SExt && value->type == ir::kI64 && value->operands[0]->type == ir::kI32;
}

class Finder {
public:
  explicit Finder(const ir::Module& module) : depths_(module.instructionCount()) {}

  /// Each comparison, with the side on which the word stands.
  llvm::DenseMap<Value, unsigned> found;

  void visit(const ir::Region& region, uint16_t depth) {
    for (Value instruction : region) {
      depths_[instruction->id] = depth;
      const auto sides = instruction->operands;
      if (instruction->op == Op::SLt || instruction->op == Op::SLe)
        for (const unsigned side : {0, 1})
          if (isWidenedWord(sides[side]) && depths_[sides[1 - side]->id] < depth &&
              depths_[sides[side]->id] == depth)
            found[instruction] = side;
      for (const ir::Region& inner : instruction->regions())
        visit(inner, depth + (instruction->op == Op::Loop ? 1 : 0));
    }
  }

private:
  /// How many loops stand around each instruction.
  std::vector<uint16_t> depths_;
};

/// All but the last two steps depend on the bound alone, so a driver moves them out of the loop.
Expr isLess(Expr word, Expr bound, bool wordComesFirst) {
  const Expr low = bound.resized(32);
  const Expr fits = low.resized(64, true) == bound;
  if (wordComesFirst)
    return bound.with(INT32_MAX).apply(Op::SLt, bound) |
           word.apply(Op::SLt, select(fits, low, INT32_MIN));
  return bound.apply(Op::SLt, INT32_MIN) | select(fits, low, INT32_MAX).apply(Op::SLt, word);
}

} // namespace

void narrowComparisons(ir::Module& module) {
  if (!module.mayHaveInt(64))
    return;
  Finder finder(module);
  for (const ir::Function& function : module.functions)
    finder.visit(function.body, 0);
  if (finder.found.empty())
    return;
  ir::Rewriter rewriter(module);
  rewriter.run([&](ir::Instruction& comparison) -> Value {
    const auto found = finder.found.find(&comparison);
    if (found == finder.found.end())
      return &comparison;
    const unsigned side = found->second;
    const Expr word(rewriter.builder(), comparison.operands[side]->operands[0]);
    const Expr bound = word.with(comparison.operands[1 - side]);
    return comparison.op == Op::SLt ? isLess(word, bound, side == 0)
                                    : !isLess(word, bound, side != 0);
  });
}

} // namespace metal2vulkan::passes
