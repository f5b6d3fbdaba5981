// Atomics, fences and barriers.

#include "lower/intrinsics.h"
#include "lower/memory.h"

#include <llvm/ADT/StringSwitch.h>

namespace metal2vulkan::lower {
namespace {

using ir::Combine;

// AIR's numbers.
constexpr uint64_t kDeviceMemory = 1;
constexpr uint64_t kTextureMemory = 4;
constexpr uint64_t kThreadgroupScope = 1;
constexpr uint64_t kSimdGroupScope = 4;

ir::MemoryOrder orderOf(std::optional<uint64_t> order) {
  switch (order.value_or(4)) {
  case 0:
    return ir::MemoryOrder::Relaxed;
  case 2:
    return ir::MemoryOrder::Acquire;
  case 3:
    return ir::MemoryOrder::Release;
  default:
    return ir::MemoryOrder::AcquireRelease;
  }
}

std::optional<Combine> combineOf(const air::Intrinsic& intrinsic, bool isFloat) {
  const auto bySign = [&](Combine real, Combine withSign, Combine without) {
    return isFloat ? real : (intrinsic.isSigned ? withSign : without);
  };
  const auto integerOnly = [&](Combine how) { return isFloat ? std::nullopt : std::optional(how); };
  return llvm::StringSwitch<std::optional<Combine>>(
             intrinsic.suffixes.size() > 1 ? intrinsic.suffixes[1] : "")
      .Case("load", Combine::Load)
      .Case("store", Combine::Store)
      .Case("xchg", Combine::Exchange)
      .Case("cmpxchg", Combine::CompareExchange)
      .Case("add", Combine::Add)
      .Case("sub", Combine::Sub)
      .Case("and", integerOnly(Combine::And))
      .Case("or", integerOnly(Combine::Or))
      .Case("xor", integerOnly(Combine::Xor))
      .Case("min", bySign(Combine::FMin, Combine::SMin, Combine::UMin))
      .Case("max", bySign(Combine::FMax, Combine::SMax, Combine::UMax))
      .Default(std::nullopt);
}

/// The operands between the pointer and the order.
size_t valueCountOf(const air::Intrinsic& intrinsic) {
  if (intrinsic.has("load"))
    return 0;
  return intrinsic.has("cmpxchg") ? 2 : 1;
}

} // namespace

ir::Values lowerAtomic(const IntrinsicCall& call) {
  Context& context = call.context;
  ir::Builder& builder = context.builder;
  const size_t values = valueCountOf(call.intrinsic);
  if (call.size() < values + 2)
    return call.refuseForm();
  const LeafTypes types =
      context.leafTypes(values == 0 ? call.instruction.getType() : call.operand(values)->getType());
  const ir::Type type = types.size() == 1 ? types.front() : ir::kVoid;
  const std::optional<Combine> how = combineOf(call.intrinsic, type.isFloat());
  if (!how || (type != ir::kI32 && type != ir::kF32 && type != ir::kI64))
    return call.refuseForm();

  // What only moves bits works on integers, which every device has atomics for.
  const ir::Type accessed = *how >= Combine::Load ? type.asInt() : type;
  ir::Values operands{nullptr};
  if (values > 0)
    operands.push_back(call[values].cast(Op::Bitcast, accessed));
  std::optional<Pointer> expected;
  if (*how == Combine::CompareExchange) {
    expected = pointerOf(context, call.operand(1));
    operands.push_back(load(context, *expected, accessed, type.bytes()));
  }
  const ir::AtomicAccess access{*how, orderOf(call.constant(values + 1))};
  const ir::Type result = *how == Combine::Store ? ir::kVoid : accessed;
  ir::Value old = withMemory(
      context, pointerOf(context, call.operand(0)), accessed,
      [&](ir::Resource& memory, ir::Value place) -> ir::Values {
        if (memory.kind == ir::ResourceKind::Table || memory.uniformBuffer)
          return {builder.load(accessed, memory, place, type.bytes())};
        if (type.bits == 64 && !memory.isDescriptor() && memory.kind != ir::ResourceKind::Address)
          return call.refuseForm();
        operands[0] = place;
        ir::Value atomic =
            builder.emit(Op::Atomic, result, operands, ir::toLiteral(access), &memory);
        return result.isVoid() ? ir::Values{} : ir::Values{atomic};
      })[0];
  old = builder.cast(Op::Bitcast, type, old);
  if (expected)
    store(context, *expected, old, type.bytes());
  return {old};
}

ir::Values lowerBarrier(const IntrinsicCall& call) {
  Context& context = call.context;
  const uint64_t flags = call.constant(0).value_or(kDeviceMemory | kTextureMemory);
  const std::optional<uint64_t> scope = call.constant(call.size() - 1);
  const bool isKernel = hasThreadgroups(context.entry.stage);
  // An implicit imageblock is in images, and Metal keeps it beside threadgroup memory.
  const bool hasTileImages =
      isKernel && context.module.imageblock && !context.module.imageblock->isExplicit;
  const bool staysInThreadgroup = scope == kThreadgroupScope || scope == kSimdGroupScope;
  const ir::MemoryOrdering ordering{.scope = staysInThreadgroup && isKernel ? ir::Scope::Threadgroup
                                                                            : ir::Scope::Device,
                                    .buffers = (flags & kDeviceMemory) != 0,
                                    .textures = (flags & kTextureMemory) != 0 || hasTileImages};

  Op op = Op::Fence;
  if (call.intrinsic.id != air::IntrinsicId::Fence) {
    // From AIR 2.9, which adds an order, the name says who waits; before that the scope does.
    const bool lanesWait = call.size() > 2 ? call.intrinsic.id == air::IntrinsicId::SimdBarrier
                                           : scope == kSimdGroupScope;
    op = lanesWait || !isKernel ? Op::SimdBarrier : Op::Barrier;
    context.module.awareOfSimdGroups |= call.intrinsic.id == air::IntrinsicId::SimdBarrier;
  }
  context.builder.emit(op, ir::kVoid, {}, ir::toLiteral(ordering));
  return {};
}

} // namespace metal2vulkan::lower
