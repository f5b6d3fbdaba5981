#include "ir/rewrite.h"
#include "passes/number_types.h"
#include "passes/short_floats.h"

#include <llvm/ADT/DenseSet.h>

namespace metal2vulkan::passes {
namespace {

using ir::Op;
using ir::Value;

/// These never round, so a driver can look through them to the conversion.
bool passesValueOn(Op op) {
  return llvm::is_contained({Op::Copy, Op::Select, Op::Extract, Op::Construct, Op::Swizzle,
                             Op::FNeg, Op::FAbs, Op::FMin, Op::FMax},
                            op);
}

/// The conversions to half whose result may be widened again with no arithmetic in between.
llvm::DenseSet<Value> findRoundTrips(ir::Module& module) {
  llvm::DenseMap<const ir::Variable*, ir::Values> assigned;
  std::vector<Value> work;
  ir::walk(module, [&](const ir::Instruction& instruction) {
    if (instruction.op == Op::FConvert && isHalf(instruction.operands[0]->type))
      work.push_back(instruction.operands[0]);
    else if (instruction.op == Op::Set && isHalf(instruction.operands[0]->type))
      assigned[&instruction.variable()].push_back(instruction.operands[0]);
  });
  llvm::DenseSet<Value> seen;
  llvm::DenseSet<Value> conversions;
  while (!work.empty()) {
    Value value = work.back();
    work.pop_back();
    if (!isHalf(value->type) || !seen.insert(value).second)
      continue;
    if (value->op == Op::Get)
      llvm::append_range(work, std::exchange(assigned[&value->variable()], {}));
    else if (passesValueOn(value->op))
      llvm::append_range(work, value->operands);
    else if (llvm::is_contained({Op::FConvert, Op::SToF, Op::UToF}, value->op))
      conversions.insert(value);
  }
  return conversions;
}

} // namespace

void roundHalfRoundTrips(ir::Module& module) {
  if (!module.mayHave(ir::kF16))
    return;
  const llvm::DenseSet<Value> conversions = findRoundTrips(module);
  if (conversions.empty())
    return;
  ir::Rewriter rewriter(module);
  rewriter.run([&](ir::Instruction& instruction) -> Value {
    return conversions.contains(&instruction) ? convertToHalf(rewriter.builder(), instruction)
                                              : &instruction;
  });
}

} // namespace metal2vulkan::passes
