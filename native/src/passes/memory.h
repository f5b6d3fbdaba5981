#pragma once

// The passes that take memory from byte offsets to typed elements, in this order.

#include "ir/module.h"
#include "passes/features.h"
#include "support/errors.h"

namespace metal2vulkan::passes {

/// Computes in 32 bits the 64-bit integers whose high half nothing reads, as in AIR's offsets.
void narrowOffsets(ir::Module& module);

/// Keeps only the two lanes that a thread uses of each SIMD-group matrix in a local. Beside other
/// members, it keeps as much of each matrix as the loads of the local may reach.
void shrinkMatrixLocals(ir::Module& module);

/// Gives each load and store the alignment that it can count on, in place of the declared one.
void inferAlignment(ir::Module& module);

/// Loads four neighbouring words of a buffer as one vector where it is proven to be aligned. In a
/// loop it also does so behind a test, where only a stride from the host could misalign it.
void mergeLoads(ir::Module& module);

/// Makes an array of one type of all memory but storage buffers: the widest that its accesses
/// allow, unless an earlier pass has chosen. Without `bufferViews` it takes storage buffers too.
Failure chooseElementTypes(ir::Module& module, const Features& features);

/// Replaces each `Load`, `Store` and `Atomic` with accesses of elements. A store never touches a
/// byte outside its own, even when it is narrower than the element.
void accessByElement(ir::Module& module, const Features& features, bool vectorViews);

/// The type in which a value is kept: floats that the target lacks are kept as integers.
inline ir::Type storedType(ir::Type type, const Features& features) {
  const bool isMissing = type.kind == ir::Kind::BFloat || (type.bits == 16 && !features.float16);
  return isMissing ? type.asInt() : type;
}

/// Three lanes take the room of four.
inline uint32_t strideOf(ir::Type element) { return llvm::bit_ceil(element.bytes()); }

} // namespace metal2vulkan::passes
