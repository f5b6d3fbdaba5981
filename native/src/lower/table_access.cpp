#include "lower/table_access.h"

#include "ir/bits.h"
#include "lower/memory.h"
#include "lower/resources.h"

namespace metal2vulkan::lower {
namespace {

constexpr ir::Type kWords = ir::kI32.withLanes(2);

struct Element {
  Expr index;
  /// Whether the offset is that of an element at all.
  Expr exists;
};

Element locate(Context& context, const air::MemberPlace& place, ir::Value offset) {
  Expr rest = context.expr(offset) - place.offset;
  Element element{context.word(0), context.expr(offset) >= place.offset};
  for (const auto& [stride, length] : place.arrays) {
    const Expr index = rest / stride;
    element.index = element.index * length + index;
    if (length != 0)
      element.exists = element.exists & (index < length);
    rest = rest % stride;
  }
  element.exists = element.exists & (rest == 0);
  return element;
}

/// The handle that is at the pointer if it leads to one of `members`, else `otherwise`.
ir::Value handleOr(Context& context, const Pointer& source, const RootSet& members,
                   ir::Value otherwise) {
  for (const RootId member : members) {
    const Root& root = context.roots[member];
    const RootSet sole{member};
    ir::Value handle =
        encodePointer(context, {&sole, context.word(member), source.offset, source.address}, false);
    otherwise = otherwise ? context.builder.select(
                                (context.expr(source.tag) == root.table) &
                                    locate(context, root.argument->place, source.offset).exists,
                                handle, otherwise)
                          : handle;
  }
  return otherwise;
}

void refuseIfExternal(Context& context, const llvm::Value* destination) {
  if (llvm::any_of(context.roots.of(destination),
                   [&](RootId root) { return context.roots[root].isExternal(); }))
    context.refuse(code::kUnsupportedTexture, "a texture or sampler is written into a buffer",
                   "have the host fill the argument buffer");
}

} // namespace

ir::Value loadWithHandles(Context& context, const HandleRead& read, Pointer source, ir::Type type,
                          uint64_t alignment) {
  if (type.bits == 64) {
    ir::Values lanes;
    for (const uint64_t lane : llvm::seq<uint64_t>(type.lanes)) {
      const uint64_t offset = lane * kHandleBytes;
      ir::Value words = loadWithHandles(context, read, advance(context, source, offset), kWords,
                                        llvm::MinAlign(alignment, offset));
      lanes.push_back(ir::joinBits(context.builder, words, ir::kI64));
    }
    return context.builder.construct(lanes);
  }
  source.roots = &read.memory;
  ir::Value stored = read.memory.empty() ? nullptr : load(context, source, kWords, alignment);
  return handleOr(context, source, read.members, stored);
}

void copyHandles(Context& context, const llvm::CallInst& copy, const RootSet& members) {
  refuseIfExternal(context, copy.getArgOperand(0));
  const Pointer destination = pointerOf(context, copy.getArgOperand(0));
  const Pointer source = pointerOf(context, copy.getArgOperand(1));
  const Expr length = context.value(copy.getArgOperand(2)).resized(32);
  const Expr first = -context.expr(source.offset) % kHandleBytes;
  const Expr end = max(length, kHandleBytes - 1) - (kHandleBytes - 1);
  context.builder.forRange(first, end, context.word(kHandleBytes), [&](ir::Value offset) {
    const Pointer place = advance(context, destination, offset);
    ir::Value copied = load(context, place, kWords, kHandleBytes);
    store(context, place, handleOr(context, advance(context, source, offset), members, copied),
          kHandleBytes);
  });
}

void refuseHandleStore(Context& context, const llvm::StoreInst& store) {
  const llvm::Value* value = store.getValueOperand();
  const auto* source = llvm::dyn_cast<llvm::LoadInst>(value);
  if (source && !context.roots.handlesReadBy(*source).members.empty())
    refuseIfExternal(context, store.getPointerOperand());
}

Expr elementAt(Context& context, const HandleMember& member, ir::Value offset) {
  return locate(context, member.declaration.place, offset).index;
}

ir::Value isUnbound(Context& context, RootId member, ir::Value offset) {
  const Root& root = context.roots[member];
  ir::Builder& builder = context.builder;
  if (root.member->isInBuffer()) {
    const RootSet table{root.table};
    const Expr words = context.expr(load(
        context, {&table, builder.word(root.table), offset, builder.zero(ir::kI64)}, kWords, 4));
    return (words[0] | words[1]) == 0;
  }
  const uint32_t words = llvm::divideCeil(root.argument->place.arrays.front().length, 32U);
  if (root.argument->role != "texture" || words > ir::kMaxLanes) {
    refuseArgument(context, *root.argument);
    return builder.boolean(false);
  }
  const uint32_t slot = slotOf(context, *root.argument);
  ir::Module& module = context.module;
  module.hiddenValues[module.hiddenValue(ir::HiddenRole::TextureUnbound, slot)].words = words;
  const ir::Values mask = builder.lanesOf(builder.hidden(ir::HiddenRole::TextureUnbound, slot));
  const Expr element = elementAt(context, *root.member, offset);
  return ((context.expr(builder.pick(mask, element / 32)) >> (element % 32)) & 1) != 0;
}

} // namespace metal2vulkan::lower
