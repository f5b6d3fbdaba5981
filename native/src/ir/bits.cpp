#include "ir/bits.h"

#include "ir/expr.h"

#include <algorithm>

namespace metal2vulkan::ir {

Values splitBits(Builder& builder, llvm::ArrayRef<Value> values, unsigned pieceBits) {
  Values pieces;
  unsigned filled = 0;
  for (Value value : values) {
    const unsigned laneBits = value->type.bits;
    Value integer = value->type.isFloat() ? Value{Expr(builder, value).bits()} : value;
    for (Value lane : builder.lanesOf(integer)) {
      for (unsigned taken = 0; taken < laneBits;) {
        Expr part(builder, lane);
        if (taken > 0)
          part = part >> taken;
        part = part.resized(pieceBits);
        if (filled == 0)
          pieces.push_back(part);
        else
          pieces.back() = (part << filled) | pieces.back();
        const unsigned count = std::min(laneBits - taken, pieceBits - filled);
        taken += count;
        filled = (filled + count) % pieceBits;
      }
    }
  }
  return pieces;
}

Value joinBits(Builder& builder, llvm::ArrayRef<Value> pieces, Type type) {
  Values lanes = splitBits(builder, pieces, type.bits);
  lanes.resize(type.lanes, builder.zero(lanes.front()->type));
  Value joined = builder.construct(lanes);
  return type.isFloat() ? builder.cast(Op::Bitcast, type, joined) : joined;
}

} // namespace metal2vulkan::ir
