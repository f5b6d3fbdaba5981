// A SIMD-group's asynchronous copies. The active lanes share the elements and copy them at once.

#include "lower/intrinsics.h"
#include "lower/memory.h"
#include "lower/simd.h"

namespace metal2vulkan::lower {
namespace {

constexpr uint64_t kMaxElementBytes = 256;

class AsyncCopy {
public:
  AsyncCopy(const IntrinsicCall& call, uint64_t elementBytes)
      : call_(call), context_(call.context), elementBytes_(elementBytes),
        unit_(llvm::MinAlign(llvm::MinAlign(elementBytes, call.constant(1).value_or(1)), 4)) {}

  /// Operands: element size, alignment, target, source, count.
  void copyRow() {
    share(word(4), [&](Expr index) {
      const Pointer target = element(2, index);
      write(target, read(element(3, index)));
    });
  }

  /// Operands: element size and alignment; for the target and then the source a pointer, the row
  /// and element strides and the tile's size; the offset in the source; and whether what lies
  /// outside the source's tile repeats its edge instead of being zero.
  void copyTile() {
    const Expr width = word(5, 0);
    const Expr sourceWidth = word(9, 0);
    const Expr sourceHeight = word(9, 1);
    const Expr repeatsEdge = (word(11) != 0) & isNegative(-sourceWidth) & isNegative(-sourceHeight);
    const auto atLeastZero = [](Expr value) { return value.apply(Op::SMax, 0); };
    share(atLeastZero(width) * atLeastZero(word(5, 1)), [&](Expr index) {
      const Expr y = index / width;
      const Expr x = index - y * width;
      const Pointer target = element(2, y * word(3) + x * word(4));
      const Expr sourceX = x + word(10, 0);
      const Expr sourceY = y + word(10, 1);
      const Expr isInside =
          (sourceX < atLeastZero(sourceWidth)) & (sourceY < atLeastZero(sourceHeight));
      context_.builder.ifElse(
          isInside | repeatsEdge,
          [&] {
            const Expr column = min(atLeastZero(sourceX), sourceWidth - 1);
            const Expr row = min(atLeastZero(sourceY), sourceHeight - 1);
            write(target, read(element(6, row * word(7) + column * word(8))));
          },
          [&] {
            write(target, ir::Values(elementBytes_ / unit_, context_.builder.zero(unitType())));
          });
    });
  }

private:
  Expr word(size_t operand, unsigned lane = 0) const { return call_[operand][lane].resized(32); }
  ir::Type unitType() const { return ir::intType(8 * unit_); }

  Pointer element(size_t operand, Expr index) const {
    return advance(context_, pointerOf(context_, call_.operand(operand)), index, elementBytes_);
  }

  ir::Values read(const Pointer& source) const {
    ir::Values units;
    for (uint64_t offset = 0; offset < elementBytes_; offset += unit_)
      units.push_back(load(context_, advance(context_, source, offset), unitType(), unit_));
    return units;
  }

  void write(const Pointer& target, Leaves units) const {
    for (const auto [index, unit] : llvm::enumerate(units))
      store(context_, advance(context_, target, index * unit_), unit, unit_);
  }

  void share(Expr count, llvm::function_ref<void(Expr)> copy) const {
    const Expr active = simdBallot(context_, context_.builder.boolean(true))[0];
    const Expr below = active & ((context_.word(1) << simdLane(context_)) - 1);
    context_.builder.forRange(below.apply(Op::BitCount), count, active.apply(Op::BitCount),
                              [&](ir::Value index) { copy(context_.expr(index)); });
  }

  const IntrinsicCall& call_;
  Context& context_;
  uint64_t elementBytes_;
  uint64_t unit_;
};

} // namespace

ir::Values lowerAsyncCopy(const IntrinsicCall& call) {
  Context& context = call.context;
  context.module.awareOfSimdGroups = true;
  if (call.intrinsic.id == air::IntrinsicId::WaitForCopies) {
    context.builder.emit(Op::SimdBarrier, ir::kVoid, {},
                         ir::toLiteral(ir::MemoryOrdering{.buffers = true}));
    return {};
  }
  const uint64_t elementBytes = call.constant(0).value_or(0);
  if (elementBytes == 0 || elementBytes > kMaxElementBytes || !hasThreadgroups(context.entry.stage))
    return call.refuseForm();
  AsyncCopy copy(call, elementBytes);
  if (call.intrinsic.id == air::IntrinsicId::AsyncCopy1D)
    copy.copyRow();
  else
    copy.copyTile();
  return context.zeros(call.instruction.getType());
}

} // namespace metal2vulkan::lower
