// SIMD-group and quad functions, on three primitives: shuffle, ballot and reduce.

#include "lower/simd.h"

#include "ir/bits.h"
#include "lower/intrinsics.h"

namespace metal2vulkan::lower {
namespace {

using air::IntrinsicId;
using ir::Combine;
using Span = ir::GroupOperation::Span;

constexpr uint8_t kQuadLanes = 4;

/// The SIMD-group or the quad that a call acts on.
class Group {
public:
  explicit Group(const IntrinsicCall& call)
      : context_(call.context), isQuad_(call.intrinsic.quad) {}

  Expr width() const { return isQuad_ ? context_.word(kQuadLanes) : simdWidth(context_); }
  Expr lane() const { return isQuad_ ? simdLane(context_) % kQuadLanes : simdLane(context_); }

  Expr shuffle(Expr value, Expr from) const {
    const Expr source = firstLane() | (from & (width() - 1));
    const ir::Type type = value.type();
    if (type.scalar() == ir::kF32)
      return simdShuffle(context_, value, source);
    // By its bits, which a conversion would change in a NaN.
    if (type.isFloat())
      return simdShuffle(context_, value.bits().resized(32), source)
          .resized(type.bits)
          .cast(Op::Bitcast, type);
    if (type.bits <= 32)
      return simdShuffle(context_, value.resized(32), source).resized(type.bits);
    const Expr low = value.resized(32);
    const Expr high = (value >> 32).resized(32);
    const Expr movedLow = simdShuffle(context_, low, source);
    const Expr movedHigh = simdShuffle(context_, high, source);
    return movedLow.resized(type.bits) | (movedHigh.resized(type.bits) << 32);
  }

  Expr ballot(ir::Value condition) const {
    const Expr words = simdBallot(context_, condition);
    if (!isQuad_)
      return words;
    const Expr first = firstLane();
    const Expr bits = (select(first < 32, words[0], words[1]) >> (first % 32)) & 0xF;
    return context_.expr(context_.builder.construct({bits, context_.word(0)}));
  }

  Expr holdsForAny(ir::Value condition) const {
    const Expr words = ballot(condition);
    return (words[0] | words[1]) != 0;
  }

  Expr reduce(Expr value, Combine how, Span span = Span::All, bool isSigned = false) const {
    const ir::Type type = value.type();
    const Expr wide = type.isFloat() ? value.toFloat() : value.resized(32, isSigned);
    const ir::GroupOperation operation{how, span, isQuad_ ? kQuadLanes : uint8_t{0}};
    const Expr result = context_.expr(context_.builder.emit(Op::SimdReduce, wide.type(),
                                                            {wide, context_.builder.boolean(true)},
                                                            ir::toLiteral(operation)));
    return type.isFloat() ? result.toFloat(type) : result.resized(type.bits);
  }

private:
  Expr firstLane() const {
    return isQuad_ ? simdLane(context_) & ~(kQuadLanes - 1U) : context_.word(0);
  }

  Context& context_;
  bool isQuad_;
};

std::optional<ir::GroupOperation> reductionOf(const air::Intrinsic& intrinsic, bool isFloat) {
  const auto bySign = [&](Combine real, Combine withSign, Combine without) {
    return ir::GroupOperation{isFloat ? real : (intrinsic.isSigned ? withSign : without)};
  };
  const auto bitwise = [&](Combine how) {
    return isFloat ? std::nullopt : std::optional(ir::GroupOperation{how});
  };
  switch (intrinsic.id) {
  case IntrinsicId::SimdSum:
    return ir::GroupOperation{Combine::Add};
  case IntrinsicId::SimdProduct:
    return ir::GroupOperation{Combine::Mul};
  case IntrinsicId::SimdMin:
    return bySign(Combine::FMin, Combine::SMin, Combine::UMin);
  case IntrinsicId::SimdMax:
    return bySign(Combine::FMax, Combine::SMax, Combine::UMax);
  case IntrinsicId::SimdAnd:
    return bitwise(Combine::And);
  case IntrinsicId::SimdOr:
    return bitwise(Combine::Or);
  case IntrinsicId::SimdXor:
    return bitwise(Combine::Xor);
  case IntrinsicId::SimdExclusiveSum:
    return ir::GroupOperation{Combine::Add, Span::Exclusive};
  case IntrinsicId::SimdInclusiveSum:
    return ir::GroupOperation{Combine::Add, Span::Inclusive};
  case IntrinsicId::SimdExclusiveProduct:
    return ir::GroupOperation{Combine::Mul, Span::Exclusive};
  case IntrinsicId::SimdInclusiveProduct:
    return ir::GroupOperation{Combine::Mul, Span::Inclusive};
  default:
    return std::nullopt;
  }
}

/// A shift that leaves the group gives the caller's own value.
std::optional<Expr> sourceLaneOf(const IntrinsicCall& call, const Group& group) {
  if (call.intrinsic.id == IntrinsicId::SimdBroadcastFirst)
    return group.reduce(group.lane(), Combine::UMin);
  if (call.size() < 2)
    return std::nullopt;
  const Expr amount = call[1].resized(32);
  const Expr lane = group.lane();
  switch (call.intrinsic.id) {
  case IntrinsicId::SimdShuffle:
    return amount;
  case IntrinsicId::SimdShuffleXor:
    return lane ^ amount;
  case IntrinsicId::SimdShuffleUp:
    return select(amount <= lane, lane - amount, lane);
  case IntrinsicId::SimdShuffleDown:
    return select(lane + amount < group.width(), lane + amount, lane);
  case IntrinsicId::SimdRotateUp:
    return lane - amount;
  case IntrinsicId::SimdRotateDown:
    return lane + amount;
  default:
    return std::nullopt;
  }
}

/// Shifts runs of `modulo` lanes; the second operand's lanes move in behind.
Expr shiftAndFill(const IntrinsicCall& call, const Group& group, bool isDown) {
  const Expr delta = call[2].resized(32);
  const Expr modulo = call.size() > 3 ? call[3].resized(32) : group.width();
  const Expr lane = group.lane();
  const Expr position = lane & (modulo - 1);
  const Expr moved = isDown ? position + delta : position - delta;
  const Expr source = lane - position + (moved & (modulo - 1));
  const Expr data = group.shuffle(call[0], source);
  return select(moved < modulo, data, group.shuffle(call[1], source));
}

Expr testVote(const IntrinsicCall& call, const Group& group, bool needsAll) {
  Context& context = call.context;
  const Expr words = context.expr(ir::joinBits(context.builder, {call[0]}, ir::kI32.withLanes(2)));
  const Expr width = group.width();
  const Expr inLow = context.word(UINT32_MAX) >> (32 - min(width, 32));
  const Expr inHigh = select(width > 32, context.word(UINT32_MAX), 0);
  const Expr tested = needsAll ? ~words : words;
  const Expr found = (tested[0] & inLow) | (tested[1] & inHigh);
  return needsAll ? found == 0 : found != 0;
}

ir::Values lowerVote(const IntrinsicCall& call, const Group& group) {
  Context& context = call.context;
  const auto asResult = [&](Expr words) -> ir::Values {
    return {ir::joinBits(context.builder, {words}, context.scalarType(call.instruction.getType()))};
  };
  switch (call.intrinsic.id) {
  case IntrinsicId::SimdActiveMask:
    return asResult(group.ballot(context.builder.boolean(true)));
  case IntrinsicId::SimdBallot:
    return asResult(group.ballot(call[0]));
  case IntrinsicId::SimdAny:
    return {group.holdsForAny(call[0])};
  case IntrinsicId::SimdAll:
    return {!group.holdsForAny(!call[0])};
  case IntrinsicId::SimdIsFirst:
    return {group.reduce(group.lane(), Combine::UMin) == group.lane()};
  case IntrinsicId::SimdVoteAll:
  case IntrinsicId::SimdVoteAny:
    return {testVote(call, group, call.intrinsic.id == IntrinsicId::SimdVoteAll)};
  default:
    return call.refuseForm();
  }
}

} // namespace

Expr simdLane(Context& context) {
  if (!hasThreadgroups(context.entry.stage))
    return context.input(ir::Builtin::SubgroupLane);
  return context.input(ir::Builtin::ThreadIndex) % context.options.simdWidth;
}

Expr simdWidth(Context& context) {
  if (!hasThreadgroups(context.entry.stage))
    return context.input(ir::Builtin::SubgroupSize);
  return context.word(context.options.simdWidth);
}

Expr simdBallot(Context& context, ir::Value condition) {
  ir::Builder& builder = context.builder;
  return context.expr(
      builder.emit(Op::SimdBallot, ir::kI32.withLanes(2), {condition, builder.boolean(true)}));
}

Expr simdShuffle(Context& context, ir::Value value, ir::Value lane, ir::ShuffleAccess access) {
  ir::Builder& builder = context.builder;
  return context.expr(builder.emit(Op::SimdShuffle, value->type,
                                   {value, lane, builder.boolean(true)}, ir::toLiteral(access)));
}

ir::Values lowerSimdFunction(const IntrinsicCall& call) {
  call.context.module.awareOfSimdGroups = true;
  const Group group(call);
  const IntrinsicId id = call.intrinsic.id;
  if (call.instruction.getType()->isVoidTy())
    return call.refuseForm();
  if (id == IntrinsicId::SimdWidth) {
    const ir::Type type = call.context.scalarType(call.instruction.getType());
    if (type.isFloat() || type.lanes != 1)
      return call.refuseForm();
    return {group.width().resized(type.bits)};
  }
  if (id == IntrinsicId::SimdFillDown || id == IntrinsicId::SimdFillUp)
    return {shiftAndFill(call, group, id == IntrinsicId::SimdFillDown)};
  if (const std::optional<Expr> source = sourceLaneOf(call, group))
    return {group.shuffle(call[0], *source)};
  const auto reduction =
      reductionOf(call.intrinsic, call.instruction.getType()->isFPOrFPVectorTy());
  if (!reduction)
    return lowerVote(call, group);
  if (call[0].type().bits > 32 ||
      call[0].type().isFloat() != call.instruction.getType()->isFPOrFPVectorTy())
    return call.refuseForm();
  return {group.reduce(call[0], reduction->combine, reduction->span, call.intrinsic.isSigned)};
}

} // namespace metal2vulkan::lower
