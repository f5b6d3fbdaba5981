#pragma once

#include "passes/word_pair.h"

namespace metal2vulkan::passes {

/// Divides pairs of words, through one function that it adds to the module when first needed.
class LongDivision {
public:
  /// Takes any of the divisions and remainders.
  WordPair apply(ir::Op op, WordPair dividend, WordPair divisor);

private:
  struct PairVariable {
    ir::Variable* low = nullptr;
    ir::Variable* high = nullptr;

    WordPair get(ir::Builder& builder) const;
    void set(WordPair value) const;
  };

  WordPair divideUnsigned(WordPair dividend, WordPair divisor, bool wantsRemainder);
  void addRoutine(ir::Module& module);
  void shiftAndSubtract(ir::Builder& builder) const;

  ir::Function* routine_ = nullptr;
  /// Holds the dividend at the call.
  PairVariable remainder_;
  PairVariable divisor_;
  PairVariable quotient_;
};

} // namespace metal2vulkan::passes
