#pragma once

#include "ir/builder.h"

namespace metal2vulkan::ir {

/// Cuts the values, lane after lane and low bits first, into scalar integers of `pieceBits`. The
/// last piece is filled up with zeros.
Values splitBits(Builder& builder, llvm::ArrayRef<Value> values, unsigned pieceBits);

/// The value of this type that has the same bits as the pieces, low ones first.
Value joinBits(Builder& builder, llvm::ArrayRef<Value> pieces, Type type);

} // namespace metal2vulkan::ir
