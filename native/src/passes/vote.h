#pragma once

#include "ir/builder.h"

namespace metal2vulkan::passes {

/// Tells the whole threadgroup, with one barrier, whether any of its threads says yes.
class Vote {
public:
  explicit Vote(ir::Builder& builder) : builder_(builder) {}

  ir::Value isAny(ir::Value condition);
  /// Takes the vote only if `isKnownYes`, on which all threads agree, is false. Not for loops.
  ir::Value isAnyUnless(ir::Value isKnownYes, ir::Value condition);

  /// The set-up needs a barrier too, so where the only vote may be skipped, it is skipped with it.
  void placeSetUp(ir::Region& body) const;

private:
  void setUp();

  ir::Builder& builder_;
  ir::Resource* words_ = nullptr;
  ir::Variable* count_ = nullptr;
  ir::Region setUp_;
  /// The region that holds the only vote, if that may be skipped.
  ir::Region* skippable_ = nullptr;
};

} // namespace metal2vulkan::passes
