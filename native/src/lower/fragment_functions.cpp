#include "lower/intrinsics.h"
#include "lower/pointers.h"

namespace metal2vulkan::lower {
namespace {

using air::IntrinsicId;

ir::Values lowerDerivative(const IntrinsicCall& call) {
  const Expr operand = call[0];
  if (!operand.type().isFloat())
    return call.refuseForm();
  // Vulkan has derivatives of 32-bit floats only.
  const Expr wide = operand.toFloat();
  const auto narrowed = [&](Expr result) { return ir::Values{result.toFloat(operand.type())}; };
  if (call.intrinsic.id == IntrinsicId::DerivativeX)
    return narrowed(wide.apply(Op::DerivativeX));
  if (call.intrinsic.id == IntrinsicId::DerivativeY)
    return narrowed(wide.apply(Op::DerivativeY));
  return narrowed(abs(wide.apply(Op::DerivativeX)) + abs(wide.apply(Op::DerivativeY)));
}

ir::Values lowerInterpolation(const IntrinsicCall& call) {
  Context& context = call.context;
  const IntrinsicId id = call.intrinsic.id;
  ir::Values place;
  if (id == IntrinsicId::AtSample && call[1].type().isInt() && !call[1].type().isVector())
    place.push_back(call[1].resized(32));
  // Metal counts from the pixel's corner and Vulkan from its centre.
  else if (id == IntrinsicId::AtOffset && call[1].type() == ir::kF32.withLanes(2))
    place.push_back(call[1] - 0.5);
  const LeafTypes results = context.leafTypes(call.instruction.getType());
  const Pointer interpolant = pointerOf(context, call.operand(0));
  const ir::Type wide = results.empty() ? ir::kVoid : results.front().of(ir::kF32);
  const auto isInterpolant = [&](RootId root) {
    const ir::Port* port = context.interpolants.lookup(root);
    return port && port->type == wide;
  };
  if (call.size() != place.size() + 1 || results.size() != 1 || !results.front().isFloat() ||
      interpolant.roots->empty() || !llvm::all_of(*interpolant.roots, isInterpolant))
    return call.refuseForm();
  ir::Value value = selectByRoot(context, interpolant, *interpolant.roots, [&](RootId root) {
    ir::Port* port = context.interpolants.lookup(root);
    return id == IntrinsicId::AtCenter
               ? context.builder.input(*port)
               : context.builder.emit(Op::Interpolate, wide, place, 0, port);
  });
  return {context.builder.convertFloat(value, results.front())};
}

Expr sampleCount(Context& context) {
  const std::optional<uint32_t> count = context.options.sampleCount;
  return count ? context.word(*count)
               : context.expr(context.builder.hidden(ir::HiddenRole::SampleCount));
}

/// The standard positions, which Metal and Vulkan share.
ir::Values lowerSamplePosition(const IntrinsicCall& call) {
  Context& context = call.context;
  if (!call[0].type().isInt() || call[0].type().isVector())
    return call.refuseForm();
  const Expr count = sampleCount(context);
  const Expr shift = call[0].resized(32) % 8 * 4;
  // Sixteenths of a pixel, one digit for each sample from the right.
  const auto axis = [&](uint32_t two, uint32_t four, uint32_t eight) -> ir::Value {
    const Expr few = select(count == 2, context.word(two), 0x8);
    const Expr digits = select(count == 8, eight, select(count == 4, four, few));
    return ((digits >> shift) & 15).cast(Op::UToF, ir::kF32) * 0x1p-4;
  };
  return {
      context.builder.construct({axis(0x4C, 0xA2E6, 0xFB135D79), axis(0x4C, 0xEA62, 0x1F7D39B5)})};
}

} // namespace

ir::Values lowerFragmentFunction(const IntrinsicCall& call) {
  Context& context = call.context;
  if (!call.requireFragmentStage())
    return context.zeros(call.instruction.getType());
  switch (call.intrinsic.id) {
  case IntrinsicId::Discard:
    context.builder.emit(Op::Discard, ir::kVoid, {});
    return {};
  case IntrinsicId::IsHelper:
    return {context.builder.emit(Op::IsHelper, ir::kBool, {})};
  case IntrinsicId::AtCenter:
  case IntrinsicId::AtCentroid:
  case IntrinsicId::AtSample:
  case IntrinsicId::AtOffset:
    return lowerInterpolation(call);
  case IntrinsicId::SampleCount:
    return {sampleCount(context)};
  case IntrinsicId::SamplePosition:
    return lowerSamplePosition(call);
  default:
    return lowerDerivative(call);
  }
}

bool IntrinsicCall::requireFragmentStage() const {
  if (context.entry.stage != Stage::Fragment)
    context.refuse(code::kUnsupportedIntrinsic, "only a fragment function can call '" +
                                                    instruction.getCalledOperand()->getName() +
                                                    "'");
  return context.entry.stage == Stage::Fragment;
}

} // namespace metal2vulkan::lower
