#include "lower/pointers.h"

#include "ir/bits.h"
#include "lower/instructions.h"
#include "lower/resources.h"
#include "lower/table_access.h"

#include <llvm/Support/SaveAndRestore.h>

namespace metal2vulkan::lower {
namespace {

using ir::HiddenRole;

/// The high word of an encoded pointer is this plus its tag. No device address looks like that.
constexpr uint32_t kFirstEncodedTag = 0x7F000000;
constexpr uint32_t kEncodedTags = 0x01000000;

Expr hiddenOf(Context& context, HiddenRole role, RootId root) {
  return context.expr(context.builder.hidden(role, slotOf(context, *context.roots[root].argument)));
}

bool hasOffset(const RootSet& roots) { return roots != RootSet{kAddressRoot}; }

ir::Value wordsOf(Context& context, ir::Value address) {
  return ir::joinBits(context.builder, address, ir::kI32.withLanes(2));
}

ir::Value addressOf(Context& context, const Pointer& pointer) {
  return ir::joinBits(context.builder, encodePointer(context, pointer, true), ir::kI64);
}

/// Where a pointer stands, in terms that hold across buffers that may be the same memory.
struct Position {
  Expr object;
  Expr buffer;
  Expr offset;
};

Position positionOf(Context& context, const Pointer& pointer, bool severalBuffers, bool withNull) {
  const auto byRoot = [&](auto forBuffer, auto forOthers) {
    return context.expr(selectByRoot(context, pointer, *pointer.roots, [&](RootId root) {
      return context.roots[root].isBuffer() ? ir::Value{forBuffer(root)}
                                            : context.word(forOthers(root));
    }));
  };
  const auto hiddenOrZero = [&](HiddenRole role) {
    if (!severalBuffers)
      return context.word(0);
    return byRoot([&](RootId root) { return hiddenOf(context, role, root); },
                  [](RootId) { return 0U; });
  };
  // All buffers count as one kind of object, which no other root's number stands for.
  const Expr object = byRoot(
      [&](RootId root) {
        const Expr bound = context.word(kAddressRoot);
        return withNull ? select(hiddenOf(context, HiddenRole::BufferUnbound, root) == 0, bound,
                                 kNullRoot)
                        : bound;
      },
      [](RootId root) { return root; });
  const Expr buffer = hiddenOrZero(HiddenRole::BufferIdentity);
  return {object, buffer, hiddenOrZero(HiddenRole::BufferOffset) + pointer.offset};
}

} // namespace

Pointer pointerOf(Context& context, const llvm::Value* value) {
  if (!value->getType()->isPointerTy()) {
    context.refuse(code::kUnsupportedType, "an operand must be a single pointer");
    value = llvm::PoisonValue::get(llvm::PointerType::getUnqual(value->getContext()));
  }
  const Leaves leaves = context.leaves(value);
  return {&context.roots.of(value), leaves[0], leaves[1], leaves[2]};
}

ir::Values settlePointer(Context& context, const RootSet& roots, Leaves leaves) {
  ir::Builder& builder = context.builder;
  return {roots.size() > 1 ? leaves[0] : builder.word(roots.empty() ? kNullRoot : roots.front()),
          hasOffset(roots) ? leaves[1] : builder.word(0),
          llvm::is_contained(roots, kAddressRoot) ? leaves[2] : builder.zero(ir::kI64)};
}

Pointer advance(Context& context, Pointer pointer, ir::Value count, uint64_t stride) {
  const llvm::SaveAndRestore flags(context.builder.flags, ir::Flags{.addressing = true});
  const auto moved = [&](ir::Value place) {
    return context.expr(place) + context.expr(count).resized(place->type.bits, true) * stride;
  };
  if (hasOffset(*pointer.roots))
    pointer.offset = moved(pointer.offset);
  if (pointer.mayBe(kAddressRoot))
    pointer.address = moved(pointer.address);
  return pointer;
}

Pointer advance(Context& context, const Pointer& pointer, uint64_t bytes) {
  return bytes == 0 ? pointer : advance(context, pointer, context.builder.word(1), bytes);
}

ir::Values branchOnRoot(Context& context, const Pointer& pointer, llvm::ArrayRef<RootId> choices,
                        llvm::ArrayRef<ir::Type> results,
                        llvm::function_ref<ir::Values(RootId)> body) {
  ir::Builder& builder = context.builder;
  ir::Values values;
  if (choices.size() == 1) {
    values = body(choices.front());
  } else if (choices.size() > 1) {
    llvm::SmallVector<ir::Variable*, 4> variables;
    for (const ir::Type type : results)
      variables.push_back(&context.module.addVariable(type));
    std::vector<std::vector<uint32_t>> cases;
    for (const RootId root : choices.drop_back())
      cases.push_back({root});
    builder.switchOn(pointer.tag, std::move(cases), [&](size_t arm) {
      for (const auto [variable, value] : llvm::zip(variables, body(choices[arm])))
        builder.set(*variable, value);
    });
    for (ir::Variable* variable : variables)
      values.push_back(builder.get(*variable));
  }
  // Nothing to access: the pointer is null or undefined, or its root was refused.
  for (const ir::Type type : results.drop_front(std::min(values.size(), results.size())))
    values.push_back(builder.zero(type));
  return values;
}

ir::Value selectByRoot(Context& context, const Pointer& pointer, llvm::ArrayRef<RootId> choices,
                       llvm::function_ref<ir::Value(RootId)> compute) {
  ir::Value result = compute(choices.empty() ? kNullRoot : choices.front());
  for (const RootId root : choices.drop_front(choices.empty() ? 0 : 1)) {
    ir::Value value = compute(root);
    result = context.builder.select(context.expr(pointer.tag) == root, value, result);
  }
  return result;
}

ir::Value isNull(Context& context, const Pointer& pointer) {
  return selectByRoot(context, pointer, *pointer.roots, [&](RootId id) -> ir::Value {
    const Root& root = context.roots[id];
    if (id == kAddressRoot)
      return context.expr(pointer.address) == 0;
    if (id != kNullRoot && !root.isExternal())
      return context.builder.boolean(false);
    if (root.member)
      return isUnbound(context, id, pointer.offset);
    const Expr atStart = context.expr(pointer.offset) == 0;
    if (id == kNullRoot)
      return atStart;
    if (!root.isBuffer() && root.argument->role != "texture") {
      refuseArgument(context, *root.argument);
      return atStart;
    }
    if (root.isBuffer())
      return atStart & (hiddenOf(context, HiddenRole::BufferUnbound, id) != 0);
    return atStart & ((hiddenOf(context, HiddenRole::TextureUnbound, id) & 1) != 0);
  });
}

ir::Value comparePointers(Context& context, llvm::CmpInst::Predicate predicate, const Pointer& left,
                          const Pointer& right) {
  const auto isNullConstant = [](const Pointer& pointer) {
    return *pointer.roots == RootSet{kNullRoot} && pointer.offset->is(0);
  };
  const auto answer = [&](ir::Value equal) -> ir::Value {
    return predicate == llvm::CmpInst::ICMP_EQ ? context.expr(equal) : !context.expr(equal);
  };
  const bool isEquality = llvm::CmpInst::isEquality(predicate);
  if (isEquality && (isNullConstant(left) || isNullConstant(right)))
    return answer(isNull(context, isNullConstant(left) ? right : left));
  if (left.mayBe(kAddressRoot) || right.mayBe(kAddressRoot)) {
    ir::Value leftAddress = addressOf(context, left);
    return compareIntegers(context.builder, predicate, leftAddress, addressOf(context, right));
  }

  RootSet all;
  std::ranges::set_union(*left.roots, *right.roots, std::back_inserter(all));
  const bool severalBuffers =
      llvm::count_if(all, [&](RootId root) { return context.roots[root].isBuffer(); }) > 1;
  const bool withNull = llvm::is_contained(all, kNullRoot);
  const Position first = positionOf(context, left, severalBuffers, withNull);
  const Position second = positionOf(context, right, severalBuffers, withNull);
  const Expr sameKind = first.object == second.object;
  const Expr sameBuffer = (first.object != kAddressRoot) | (first.buffer == second.buffer);
  if (isEquality)
    return answer(sameKind & sameBuffer & (first.offset == second.offset));
  // By their difference, as a pointer may stand before the start of its root.
  const auto order = llvm::ICmpInst::getSignedPredicate(predicate);
  const auto compare = [&](Expr one, Expr other) {
    return context.expr(compareIntegers(context.builder, order, one, other));
  };
  const Expr within = compare(first.offset - second.offset, context.word(0));
  const Expr betweenBuffers = compare(first.buffer, second.buffer);
  const Expr betweenKinds = compare(first.object, second.object);
  return select(sameKind, select(sameBuffer, within, betweenBuffers), betweenKinds);
}

ir::Value encodePointer(Context& context, const Pointer& pointer, bool asAddress) {
  ir::Builder& builder = context.builder;
  return selectByRoot(context, pointer, *pointer.roots, [&](RootId root) {
    if (root == kAddressRoot)
      return wordsOf(context, pointer.address);
    if (asAddress && context.roots[root].isBuffer()) {
      const ir::Value words = hiddenOf(context, HiddenRole::BufferAddress, root);
      const Expr start = context.expr(ir::joinBits(builder, words, ir::kI64));
      return wordsOf(context, start + builder.resize(pointer.offset, 64));
    }
    if (asAddress && context.roots[root].isExternal())
      refuseArgument(context, *context.roots[root].argument);
    return builder.construct(
        {pointer.offset, builder.word(root == kNullRoot ? 0 : kFirstEncodedTag + root)});
  });
}

ir::Values decodePointer(Context& context, const RootSet& roots, ir::Value words) {
  const Expr encodedTag = context.expr(words)[1] - kFirstEncodedTag;
  const RootId otherwise = llvm::is_contained(roots, kAddressRoot) ? kAddressRoot : kNullRoot;
  const Expr tag = select(encodedTag < kEncodedTags, encodedTag, otherwise);
  const Expr offset = context.expr(words)[0];
  ir::Value address = otherwise == kAddressRoot ? ir::joinBits(context.builder, words, ir::kI64)
                                                : context.builder.zero(ir::kI64);
  return settlePointer(context, roots, {tag, offset, address});
}

} // namespace metal2vulkan::lower
