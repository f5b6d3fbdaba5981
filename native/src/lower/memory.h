#pragma once

#include "lower/pointers.h"

namespace metal2vulkan::lower {

/// A part of an LLVM value in memory: one leaf, or one pointer.
struct Field {
  uint64_t offset = 0;
  ir::Type type;
  bool isPointer = false;
};

llvm::SmallVector<Field, 4> fieldsOf(Context& context, llvm::Type* type);

/// Counts an offset from the start of the descriptor, which may lie before that of a buffer.
Expr inBoundBuffer(Context& context, const ir::Resource& memory, Expr offset);

/// Runs `body` with the memory that the pointer leads to, and its offset or address there.
ir::Values withMemory(Context& context, const Pointer& pointer, llvm::ArrayRef<ir::Type> results,
                      llvm::function_ref<ir::Values(ir::Resource&, ir::Value)> body);

ir::Value load(Context& context, const Pointer& pointer, ir::Type type, uint64_t alignment);
void store(Context& context, const Pointer& pointer, ir::Value value, uint64_t alignment);

ir::Values lowerLoad(Context& context, const llvm::LoadInst& instruction);
void lowerStore(Context& context, const llvm::StoreInst& instruction);

} // namespace metal2vulkan::lower
