#pragma once

// A table is an argument that holds textures or samplers: an array of them, or an argument buffer.
// Each of its members is a root. A handle that leads to one has its place in the table as its
// offset.

#include "air/metadata.h"

#include <llvm/IR/Argument.h>

namespace metal2vulkan::lower {

using air::kHandleBytes;

struct HandleMember {
  air::Argument declaration;
  /// The argument that it is in.
  const air::Argument* table = nullptr;

  bool isInBuffer() const { return table->role != declaration.role; }
  /// Whether one of its elements starts at this byte of the table.
  bool isAt(uint64_t offset) const;
};

/// Empty unless the argument is a table.
std::vector<HandleMember> handleMembersOf(const air::EntryPoint& entry,
                                          const air::Argument& argument);

/// The offsets into `table` that a pointer may have, with its run-time indices taken as zero. An
/// index stays within its array, so they tell the member. Empty when they cannot be told.
std::optional<llvm::SmallVector<uint64_t, 2>> offsetsInto(const llvm::Argument& table,
                                                          const llvm::Value* pointer);

} // namespace metal2vulkan::lower
