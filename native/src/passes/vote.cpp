#include "passes/vote.h"

#include "ir/expr.h"

#include <llvm/Support/SaveAndRestore.h>

namespace metal2vulkan::passes {

using ir::Expr;
using ir::Value;

/// Votes take turns at two words, and write their own number, so nothing is ever cleared.
Value Vote::isAny(Value condition) {
  if (!words_)
    setUp();
  skippable_ = nullptr;
  const Expr number = Expr(builder_, builder_.get(*count_)) + 1;
  builder_.set(*count_, number);
  const Expr offset = (number & 1) * 4;
  builder_.ifThen(condition, [&] { builder_.store(*words_, offset, number, 4); });
  builder_.barrier();
  const llvm::SaveAndRestore flags(builder_.flags, ir::Flags{.isBroadcast = true});
  return number == builder_.load(ir::kI32, *words_, offset, 4);
}

Value Vote::isAnyUnless(Value isKnownYes, Value condition) {
  if (isKnownYes->isConstant())
    return isKnownYes->is(0) ? isAny(condition) : isKnownYes;
  const bool isFirst = !words_;
  ir::Variable& answer = builder_.declare(isKnownYes);
  builder_.ifThen(!Expr(builder_, isKnownYes), [&] {
    builder_.set(answer, isAny(condition));
    if (isFirst)
      skippable_ = &builder_.region();
  });
  return builder_.get(answer);
}

void Vote::placeSetUp(ir::Region& body) const {
  ir::Region& region = skippable_ ? *skippable_ : body;
  region.insert(region.begin(), setUp_.begin(), setUp_.end());
}

void Vote::setUp() {
  words_ = &builder_.module().addResource(ir::ResourceKind::Threadgroup, "votes");
  words_->size = 8;
  builder_.within(setUp_, [&] {
    count_ = &builder_.declare(builder_.word(0));
    for (const uint32_t offset : {0, 4})
      builder_.store(*words_, builder_.word(offset), builder_.word(0), 4);
    builder_.barrier();
  });
}

} // namespace metal2vulkan::passes
