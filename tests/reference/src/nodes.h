#pragma once

// Reads the operands of metadata nodes. One that is missing or of another kind is empty or zero.

#include "reference/signature.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Metadata.h>

namespace metal2vulkan::reference {

inline llvm::StringRef textAt(const llvm::MDNode& node, unsigned index) {
  const auto* text = index < node.getNumOperands()
                         ? llvm::dyn_cast_or_null<llvm::MDString>(node.getOperand(index))
                         : nullptr;
  return text != nullptr ? text->getString() : llvm::StringRef();
}

template <typename T> T* constantAt(const llvm::MDNode& node, unsigned index) {
  return index < node.getNumOperands()
             ? llvm::mdconst::dyn_extract_or_null<T>(node.getOperand(index))
             : nullptr;
}

inline uint32_t numberAt(const llvm::MDNode& node, unsigned index) {
  const auto* number = constantAt<llvm::ConstantInt>(node, index);
  return number != nullptr ? static_cast<uint32_t>(number->getZExtValue()) : 0;
}

inline const llvm::MDNode* nodeAt(const llvm::MDNode& node, unsigned index) {
  return index < node.getNumOperands()
             ? llvm::dyn_cast_or_null<llvm::MDNode>(node.getOperand(index))
             : nullptr;
}

/// The index of the operand after this key; past the end without the key.
inline unsigned after(const llvm::MDNode& node, llvm::StringRef key) {
  unsigned index = 0;
  while (index < node.getNumOperands() && textAt(node, index) != key)
    ++index;
  return index + 1;
}

/// Takes an `air.struct_type_info`, or null.
std::vector<Member> readMembers(const llvm::MDNode* node);

} // namespace metal2vulkan::reference
