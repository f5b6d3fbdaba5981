#pragma once

// 64-bit arithmetic in 32-bit operations, lane by lane.

#include "ir/expr.h"

namespace metal2vulkan::passes {

struct WordPair {
  ir::Expr low;
  ir::Expr high;
};

WordPair extendToPair(ir::Expr word, bool isSigned);
WordPair choose(ir::Expr condition, WordPair whenTrue, WordPair whenFalse);

WordPair add(WordPair left, WordPair right);
WordPair subtract(WordPair left, WordPair right);
WordPair multiply(WordPair left, WordPair right);
WordPair negateIf(ir::Expr condition, WordPair value);
WordPair magnitudeOf(WordPair value);

/// The amounts are below 64.
WordPair shiftLeft(WordPair value, ir::Expr amount);
WordPair shiftRight(WordPair value, ir::Expr amount, bool isSigned = false);

/// Takes any of the integer comparisons.
ir::Expr compare(ir::Op op, WordPair left, WordPair right);

/// Rounds once, as the device rounds a word.
ir::Expr pairToFloat(WordPair value, bool isSigned);
WordPair floatToPair(ir::Expr value, bool isSigned);

} // namespace metal2vulkan::passes
