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

/// The halves that a driver may hand from a store straight to a load.
class Forwarded {
public:
  void note(const ir::Instruction& instruction) {
    const Op op = instruction.op;
    if (op == Op::Barrier || op == Op::SubgroupBarrier) {
      sinceBarrier_.clear();
    } else if (op == Op::Set && isHalf(instruction.operands[0]->type)) {
      halves_[&instruction.variable()].push_back(instruction.operands[0]);
    } else if (op == Op::StoreElement && isHalf(instruction.operands.back()->type)) {
      const ir::Resource& memory = instruction.resource();
      auto& stored = memory.kind == ir::ResourceKind::Thread ? halves_ : sinceBarrier_;
      stored[&memory].push_back(instruction.operands.back());
    } else if (op == Op::LoadElement && isHalf(instruction.type)) {
      const ir::Resource* memory = &instruction.resource();
      halves_[memory].append(std::exchange(sinceBarrier_[memory], {}));
    }
  }

  /// Gives those of a variable or a memory only once.
  ir::Values take(const void* place) { return std::exchange(halves_[place], {}); }

private:
  llvm::DenseMap<const void*, ir::Values> halves_;
  llvm::DenseMap<const void*, ir::Values> sinceBarrier_;
};

/// The conversions to half whose result may be widened again with no arithmetic in between.
llvm::DenseSet<Value> findRoundTrips(ir::Module& module) {
  Forwarded forwarded;
  std::vector<Value> work;
  ir::walk(module, [&](const ir::Instruction& instruction) {
    forwarded.note(instruction);
    if (instruction.op == Op::FConvert && isHalf(instruction.operands[0]->type))
      work.push_back(instruction.operands[0]);
  });
  llvm::DenseSet<Value> seen;
  llvm::DenseSet<Value> conversions;
  while (!work.empty()) {
    Value value = work.back();
    work.pop_back();
    if (!isHalf(value->type) || !seen.insert(value).second)
      continue;
    if (value->op == Op::Get)
      llvm::append_range(work, forwarded.take(&value->variable()));
    else if (value->op == Op::LoadElement)
      llvm::append_range(work, forwarded.take(&value->resource()));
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
