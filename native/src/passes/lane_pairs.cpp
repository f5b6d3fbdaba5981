#include "passes/lane_pairs.h"

#include "passes/active_uniformity.h"
#include "passes/offsets.h"

namespace metal2vulkan::passes {
namespace {

using ir::Op;
using ir::Value;

class PairFinder {
public:
  PairFinder(const ir::Module& module, const LaneCounts& counts)
      : module_(module), counts_(counts) {}

  llvm::DenseMap<const ir::Instruction*, Pairing> pairings;

  void visit(const ir::Region& region, const ir::Region* arm, Value comparison) {
    for (Value instruction : region) {
      if (comparison && ir::isByteAccess(instruction->op))
        noteAccess(*instruction, arm, *comparison);
      const bool pairs = instruction->op == Op::If && comparesPartners(instruction->operands[0]);
      for (const ir::Region& inner : instruction->regions())
        visit(inner, pairs ? &inner : arm, pairs ? instruction->operands[0] : comparison);
    }
  }

private:
  bool isShared(Value value) {
    if (!uniformity_)
      uniformity_.emplace(module_);
    return uniformity_->of(*value) >= Uniform::SimdGroup;
  }

  /// Whether it is the thread's position, after steps that never give two lanes one value.
  bool tellsLanesApart(Value value, unsigned depth = 6) {
    const auto& operands = value->operands;
    if (depth == 0 || value->type.bits < 8)
      return false;
    if (isResize(value->op))
      return tellsLanesApart(operands[0], depth - 1);
    switch (value->op) {
    case Op::Input:
      return countsLanes(value->port().builtin);
    case Op::Extract:
      return value->literal == 0 && !counts_.repeatsInRows(counts_.of(value)) &&
             tellsLanesApart(operands[0], depth - 1);
    case Op::Add:
    case Op::Sub:
    case Op::Xor:
      return (tellsLanesApart(operands[0], depth - 1) && isShared(operands[1])) ||
             (tellsLanesApart(operands[1], depth - 1) && isShared(operands[0]));
    default:
      return false;
    }
  }

  bool isPartner(Value partner, Value own) {
    return partner->op == Op::Xor && llvm::is_contained(partner->operands, own) &&
           tellsLanesApart(own) && isShared(partner->operands[partner->operands[0] == own ? 1 : 0]);
  }

  bool comparesPartners(Value condition) {
    const auto& sides = condition->operands;
    return llvm::is_contained({Op::ULt, Op::ULe, Op::SLt, Op::SLe}, condition->op) &&
           (isPartner(sides[0], sides[1]) || isPartner(sides[1], sides[0]));
  }

  void noteAccess(const ir::Instruction& access, const ir::Region* arm,
                  const ir::Instruction& comparison) {
    const auto [scaled, start] = splitOffset(access.operands[0]);
    if (!scaled || scaled->op != Op::Mul || !scaled->operands[1]->isConstant())
      return;
    Value index = scaled->operands[0];
    if (index->op == Op::ZExt || index->op == Op::SExt)
      index = index->operands[0];
    const auto stride = static_cast<uint32_t>(scaled->operands[1]->literal);
    if (llvm::is_contained(comparison.operands, index) && access.accessedType().bytes() <= stride)
      pairings[&access] = {arm, start, stride};
  }

  const ir::Module& module_;
  const LaneCounts& counts_;
  /// Made when the first candidate is seen, as few kernels have one.
  std::optional<ActiveUniformity> uniformity_;
};

} // namespace

llvm::DenseMap<const ir::Instruction*, Pairing> findPairings(const ir::Module& module,
                                                             const LaneCounts& counts) {
  PairFinder finder(module, counts);
  finder.visit(module.functions.front().body, nullptr, nullptr);
  return std::move(finder.pairings);
}

} // namespace metal2vulkan::passes
