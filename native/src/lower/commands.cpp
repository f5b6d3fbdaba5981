// An indirect command buffer is memory that holds Vulkan's indirect commands, with the state that
// Metal keeps beside them. docs/indirect-commands.md gives the layout.

#include "lower/intrinsics.h"
#include "lower/memory.h"

namespace metal2vulkan::lower {
namespace {

using air::IntrinsicId;

// The header.
constexpr uint32_t kCommandCount = 0;
constexpr uint32_t kFirstBufferCount = 4;
constexpr uint32_t kFragmentBufferCount = 8;
constexpr uint32_t kBoundIndices = 16;
constexpr uint32_t kHeaderBytes = 24;
// A command.
constexpr uint32_t kDraw = 0;
constexpr uint32_t kIndexedDraw = 16;
constexpr uint32_t kPrimitiveType = 36;
constexpr uint32_t kIndexBuffer = 40;
constexpr uint32_t kIndexBytes = 48;
constexpr uint32_t kDispatch = 52;
constexpr uint32_t kBarrier = 76;
constexpr uint32_t kPipeline = 80;
constexpr uint32_t kBuffers = 88;
constexpr uint32_t kAddressBytes = 8;

class Encoder {
public:
  explicit Encoder(const IntrinsicCall& call)
      : call_(call), context_(call.context), builder_(context_.builder),
        header_(pointerOf(context_, call.operand(0))), command_(header_) {}

  Expr headerWord(uint32_t offset) {
    return context_.expr(load(context_, advance(context_, header_, offset), ir::kI32, 4));
  }

  /// A command beyond the last is left out.
  void encode() {
    const Expr index = word(1);
    const Expr buffers = headerWord(kFirstBufferCount) + headerWord(kFragmentBufferCount);
    const Expr stride = buffers * kAddressBytes + kBuffers;
    command_ = advance(context_, advance(context_, header_, kHeaderBytes), index * stride);
    builder_.ifThen(index < headerWord(kCommandCount), [&] { encodeCommand(stride); });
  }

private:
  void encodeCommand(Expr stride) {
    const Expr zero = context_.word(0);
    switch (call_.intrinsic.id) {
    case IntrinsicId::EncodeDraw:
      // A command holds one draw, so each kind clears the other.
      put(kDraw, {word(4), word(5), word(3), word(6), zero, zero, zero, zero, zero, word(2)});
      return;
    case IntrinsicId::EncodeIndexedDraw:
      put(kDraw, {zero, zero, zero, zero});
      put(kIndexedDraw, {word(3), word(5), firstIndex(), word(6), word(7)});
      put(kPrimitiveType, {word(2)});
      putAddress(advance(context_, command_, kIndexBuffer), 4);
      put(kIndexBytes, {context_.word(indexBytes())});
      return;
    case IntrinsicId::EncodeDispatch:
      put(kDispatch, lanes(2));
      put(kDispatch + 12, lanes(3));
      return;
    case IntrinsicId::EncodePipeline:
      return putAddress(advance(context_, command_, kPipeline), 2);
    case IntrinsicId::EncodeBuffer:
      return putBuffer(zero, kFirstBufferCount);
    case IntrinsicId::EncodeFragmentBuffer:
      return putBuffer(headerWord(kFirstBufferCount), kFragmentBufferCount);
    case IntrinsicId::EncodeBarrier:
      return put(kBarrier, {context_.word(1)});
    case IntrinsicId::EncodeNoBarrier:
      return put(kBarrier, {zero});
    default:
      builder_.forRange(zero, stride, context_.word(4), [&](ir::Value offset) {
        store(context_, advance(context_, command_, offset), zero, 4);
      });
    }
  }

  Expr operand(size_t index, ir::Type type) {
    if (const Expr value = call_[index]; value.type() == type)
      return value;
    call_.refuseForm();
    return context_.expr(builder_.zero(type));
  }

  Expr word(size_t index) { return operand(index, ir::kI32); }
  ir::Values lanes(size_t index) { return builder_.lanesOf(operand(index, ir::kI32.withLanes(3))); }

  /// The name ends in the type of the pointer to the indices, such as `p1i16`.
  uint32_t indexBytes() {
    const auto& suffixes = call_.intrinsic.suffixes;
    const llvm::StringRef pointer = suffixes.empty() ? "" : suffixes.back();
    if (!pointer.ends_with("i16") && !pointer.ends_with("i32"))
      call_.refuseForm();
    return pointer.ends_with("i16") ? 2 : 4;
  }

  /// Counts from the index buffer that the host binds, if it has named one.
  Expr firstIndex() {
    const Expr low = headerWord(kBoundIndices);
    const Expr isBound = (low | headerWord(kBoundIndices + 4)) != 0;
    return select(isBound, (addressOf(4)[0] - low) / indexBytes(), 0);
  }

  void put(uint32_t offset, llvm::ArrayRef<ir::Value> words) {
    for (const auto [index, value] : llvm::enumerate(words))
      store(context_, advance(context_, command_, offset + (4 * index)), value, 4);
  }

  Expr addressOf(size_t index) {
    const Pointer pointer = pointerOf(context_, call_.operand(index));
    if (llvm::any_of(*pointer.roots, [&](RootId root) {
          return root != kNullRoot && !context_.roots[root].isExternal();
        }))
      context_.refuse(code::kUnsupportedIntrinsic,
                      "an indirect command is given memory that is not in a buffer",
                      "keep the data in a buffer");
    return context_.expr(encodePointer(context_, pointer, true));
  }

  void putAddress(const Pointer& place, size_t index) {
    store(context_, place, addressOf(index), kAddressBytes);
  }

  void putBuffer(Expr first, uint32_t countOffset) {
    // From Metal 3.1 a stride comes before the slot. All its bits are set where it is not given.
    if (call_.size() > 5 || (call_.size() == 5 && call_.constant(3) != UINT64_MAX))
      context_.refuse(code::kUnsupportedIntrinsic,
                      "a stride for the buffer of an indirect command is not supported",
                      "give the stride in the pipeline's vertex descriptor");
    const Expr slot = word(call_.size() - 1);
    builder_.ifThen(slot < headerWord(countOffset), [&] {
      putAddress(
          advance(context_, advance(context_, command_, kBuffers), first + slot, kAddressBytes), 2);
    });
  }

  const IntrinsicCall& call_;
  Context& context_;
  ir::Builder& builder_;
  Pointer header_;
  Pointer command_;
};

} // namespace

ir::Values lowerCommand(const IntrinsicCall& call) {
  if (call.context.options.target == Target::Wgsl)
    call.context.refuse(code::kNotInWebGpu, "WebGPU has no indirect command buffers",
                        "write the arguments of an indirect draw to a buffer");
  const IntrinsicId id = call.intrinsic.id;
  const bool mayHaveStride =
      id == IntrinsicId::EncodeBuffer || id == IntrinsicId::EncodeFragmentBuffer;
  if (!mayHaveStride && call.size() != call.intrinsic.leastOperands)
    return call.refuseForm();
  Encoder encoder(call);
  if (id == IntrinsicId::CommandCount)
    return {encoder.headerWord(kCommandCount)};
  encoder.encode();
  return {};
}

} // namespace metal2vulkan::lower
