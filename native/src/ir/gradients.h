#pragma once

#include "ir/expr.h"

namespace metal2vulkan::ir {

/// How a texture coordinate changes from one pixel to the next.
struct Gradients {
  Value x = nullptr;
  Value y = nullptr;

  /// Those that select a level higher by `bias`, which may be null.
  Gradients biased(Builder& builder, Value bias) const {
    if (!bias)
      return *this;
    const Expr scale(builder, builder.splat(builder.unary(Op::Exp2, bias), x->type.lanes));
    return {scale * x, scale * y};
  }
};

inline Gradients gradientsOf(Builder& builder, Value coordinate) {
  return {builder.unary(Op::DerivativeX, coordinate), builder.unary(Op::DerivativeY, coordinate)};
}

} // namespace metal2vulkan::ir
