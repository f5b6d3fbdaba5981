#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/Type.h>

namespace metal2vulkan {

inline bool holdsPointer(const llvm::Type* type) {
  return type->isPointerTy() ||
         (type->isAggregateType() && llvm::any_of(type->subtypes(), holdsPointer));
}

} // namespace metal2vulkan
