#pragma once

#include "spirv/writer.h"

namespace metal2vulkan::spirv {

spv::Op atomicOpcodeOf(ir::Combine how, bool isFloat);

/// Prints accesses of buffers, threadgroup and thread memory, tables and push constants, and
/// declares each when it is first used.
class MemoryPrinter {
public:
  MemoryPrinter(Writer& writer, const ir::Module& module);

  /// Takes a `LoadElement`, `StoreElement` or `AtomicElement`.
  Id printAccess(const ir::Instruction& access);
  /// Takes a `MatrixLoad` or `MatrixStore`.
  Id printMatrixAccess(const ir::Instruction& access);
  Id printHidden(const ir::Instruction& hidden);
  Id payloadVariable(const ir::Resource& payload) {
    return variableOf(payload, payload.elementType);
  }

  /// The variables of the `Function` storage class that the entry point must open with.
  Section entryLocals;

private:
  Id pointerFor(const ir::Instruction& access, ir::Type type);
  spv::Scope scopeOf(const ir::Resource& memory) const;
  Words memoryOperands(const ir::Instruction& access);
  Id variableOf(const ir::Resource& memory, ir::Type type);
  Id declareBuffer(const ir::Resource& buffer, ir::Type element);
  Id declareArray(const ir::Resource& memory);
  Id contentsOf(const ir::Resource& table, Id arrayType);
  spv::StorageClass storageOf(const ir::Resource& memory) const;
  Id printAtomic(const ir::Instruction& access, Id pointer, ir::Type type);
  void declarePushConstants();

  Writer& writer_;
  const ir::Module& module_;
  /// By resource, and by the type of the view.
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, Id> variables_;
  std::array<llvm::DenseMap<uint32_t, Id>, 2> storageBlocks_;
  std::vector<bool> usedByCallees_;
  Id pushConstants_ = 0;
  uint32_t firstPushOffset_ = 0;
};

} // namespace metal2vulkan::spirv
