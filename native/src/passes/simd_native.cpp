#include "ir/expr.h"
#include "ir/rewrite.h"
#include "passes/simd.h"

namespace metal2vulkan::passes {
namespace {

using ir::Expr;
using ir::Op;
using ir::Value;
using Span = ir::GroupOperation::Span;

class Subgroups {
public:
  Subgroups(ir::Builder& builder, const Options& options)
      : builder_(builder), size_(builder.module().requiredSubgroupSize),
        holdsTwo_(size_ > options.simdWidth) {}

  Value replace(ir::Instruction& primitive) {
    switch (primitive.op) {
    case Op::SimdBarrier:
      return builder_.emit(Op::SubgroupBarrier, ir::kVoid, {}, primitive.literal);
    case Op::SimdBallot:
      return ownBallot(primitive.operands[0]);
    case Op::SimdShuffle:
      return ownShuffle(primitive);
    case Op::SimdReduce:
      return ownReduce(expr(primitive.operands[0]), primitive.payload<ir::GroupOperation>());
    default:
      return &primitive;
    }
  }

private:
  Expr expr(Value value) { return {builder_, value}; }
  Expr lane() { return expr(builder_.input(ir::Builtin::SubgroupLane)); }

  Expr ballot(Value condition) {
    return expr(builder_.emit(Op::SubgroupBallot, ir::kI32.withLanes(2), {condition}));
  }
  Expr shuffle(Value value, Value source) {
    return expr(builder_.emit(Op::SubgroupShuffle, value->type, {value, source}));
  }
  Expr reduce(Value value, ir::GroupOperation operation) {
    return expr(builder_.emit(Op::SubgroupReduce, value->type, {value}, toLiteral(operation)));
  }

  Expr wordFor(Expr mask, Expr someLane) {
    return size_ && *size_ <= 32 ? mask[0] : select(someLane < 32, mask[0], mask[1]);
  }
  Expr isSet(Expr mask, Expr someLane) {
    return ((wordFor(mask, someLane) >> (someLane % 32)) & 1) != 0;
  }

  Value ownBallot(Value condition) {
    const Expr mask = ballot(condition);
    return size_ ? builder_.construct({wordFor(mask, lane()), builder_.word(0)}) : Value{mask};
  }

  Value ownShuffle(const ir::Instruction& primitive) {
    const Expr asked = expr(primitive.operands[1]);
    const Expr source = holdsTwo_ ? asked | (lane() & 32) : asked;
    const Expr moved = shuffle(primitive.operands[0], source);
    if (primitive.payload<ir::ShuffleAccess>().sourceIsActive)
      return moved;
    return select(isSet(ballot(builder_.boolean(true)), source), moved, 0);
  }

  /// By shuffles, since Vulkan has no clustered scans.
  Value reduceCluster(Expr value, ir::GroupOperation operation) {
    const Expr own = lane();
    const Expr active = ballot(builder_.boolean(true));
    Expr total = expr(builder_.identity(operation.combine, value.type()));
    for (unsigned member = 0; member < operation.cluster; ++member) {
      const Expr source = (own & ~(operation.cluster - 1U)) | member;
      Expr counts = isSet(active, source);
      if (operation.span != Span::All)
        counts = counts & (operation.span == Span::Inclusive ? source <= own : source < own);
      total =
          select(counts, builder_.combine(operation.combine, total, shuffle(value, source)), total);
    }
    return total;
  }

  Value ownReduce(Expr value, ir::GroupOperation operation) {
    if (operation.cluster != 0)
      return reduceCluster(value, operation);
    if (!holdsTwo_)
      return reduce(value, operation);
    const Expr isLow = lane() < 32;
    Value nothing = builder_.identity(operation.combine, value.type());
    const Expr low = reduce(select(isLow, value, nothing), operation);
    return select(isLow, low, reduce(select(isLow, nothing, value), operation));
  }

  ir::Builder& builder_;
  /// Unknown outside kernels.
  std::optional<uint32_t> size_;
  bool holdsTwo_;
};

} // namespace

void useSubgroups(ir::Module& module, const Options& options) {
  if (!mayUseSimdGroups(module))
    return;
  ir::Rewriter rewriter(module);
  Subgroups subgroups(rewriter.builder(), options);
  rewriter.run([&](ir::Instruction& instruction) { return subgroups.replace(instruction); });
}

} // namespace metal2vulkan::passes
