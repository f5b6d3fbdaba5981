// memcpy, memmove and memset.

#include "lower/intrinsics.h"
#include "lower/memory.h"
#include "lower/table_access.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>

namespace metal2vulkan::lower {
namespace {

using air::IntrinsicId;

constexpr uint64_t kMaxUnrolledUnits = 64;

class BlockCopy {
public:
  explicit BlockCopy(const IntrinsicCall& call)
      : call_(call), context_(call.context), target_(pointerOf(context_, call.operand(0))),
        alignment_(call.instruction.getParamAlign(0).valueOrOne().value()) {
    if (call.intrinsic.id != IntrinsicId::MemSet) {
      source_ = pointerOf(context_, call.operand(1));
      contents_ = context_.roots.handlesIn(call.operand(1));
      source_->roots = &contents_.memory;
      alignment_ = std::min(alignment_, call.instruction.getParamAlign(1).valueOrOne().value());
    }
    alignment_ = std::min<uint64_t>(alignment_, 4);
  }

  void unrolled(uint64_t bytes) {
    // All loads come first, which suits memmove too.
    llvm::SmallVector<std::pair<uint64_t, ir::Value>, 16> units;
    for (uint64_t offset = 0; offset < bytes;) {
      const uint64_t unit = std::min(alignment_, llvm::bit_floor(bytes - offset));
      units.emplace_back(offset, read(context_.word(offset), unit));
      offset += unit;
    }
    for (const auto& [offset, value] : units)
      store(context_, advance(context_, target_, offset), value, value->type.bytes());
  }

  void looped() {
    const llvm::KnownBits known = llvm::computeKnownBits(call_.operand(2), context_.layout);
    const uint64_t unit =
        std::min(alignment_, uint64_t{1} << std::min(known.countMinTrailingZeros(), 2U));
    const Expr count = call_[2].resized(32) / unit;
    const Expr backwards = context_.expr(
        mayOverlap() ? comparePointers(context_, llvm::CmpInst::ICMP_UGT, target_, *source_)
                     : context_.builder.boolean(false));
    context_.builder.forRange(context_.word(0), count, context_.word(1), [&](ir::Value step) {
      const Expr offset = select(backwards, count - 1 - step, step) * unit;
      ir::Value value = read(offset, unit);
      store(context_, advance(context_, target_, offset), value, unit);
    });
  }

  bool isSmall(uint64_t bytes) const { return bytes <= kMaxUnrolledUnits * alignment_; }
  const RootSet& handles() const { return contents_.members; }

private:
  ir::Value read(ir::Value offset, uint64_t unit) {
    const ir::Type type = ir::intType(8 * unit);
    if (source_)
      return load(context_, advance(context_, *source_, offset), type, unit);
    return call_[1].resized(type.bits) * 0x01010101U;
  }

  bool mayOverlap() const {
    if (call_.intrinsic.id != IntrinsicId::MemMove || !source_)
      return false;
    const auto isExternal = [&](RootId root) { return context_.roots[root].isExternal(); };
    return llvm::any_of(*target_.roots, [&](RootId root) {
      return source_->mayBe(root) ||
             (isExternal(root) && llvm::any_of(*source_->roots, isExternal));
    });
  }

  const IntrinsicCall& call_;
  Context& context_;
  Pointer target_;
  std::optional<Pointer> source_;
  HandleRead contents_;
  uint64_t alignment_;
};

} // namespace

ir::Values lowerMemoryFunction(const IntrinsicCall& call) {
  if (!call.operand(2)->getType()->isIntegerTy())
    return call.refuseForm();
  call.context.builder.flags.isVolatile = call.constant(call.size() - 1) != 0U;
  BlockCopy copy(call);
  if (const auto bytes = call.constant(2); bytes && copy.isSmall(*bytes))
    copy.unrolled(*bytes);
  else
    copy.looped();
  if (!copy.handles().empty())
    copyHandles(call.context, call.instruction, copy.handles());
  return {};
}

} // namespace metal2vulkan::lower
