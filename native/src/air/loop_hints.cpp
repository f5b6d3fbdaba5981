#include "air/loop_hints.h"

#include <llvm/IR/Metadata.h>

namespace metal2vulkan::air {
namespace {

/// The weaker wishes leave a compiler free to decline. Mesa never does, and can take minutes.
constexpr llvm::StringLiteral kFull = "llvm.loop.unroll.full";

bool isWishToUnroll(const llvm::Metadata* property) {
  const auto* tuple = llvm::dyn_cast_or_null<llvm::MDTuple>(property);
  return tuple && tuple->getNumOperands() == 1 && tuple->getOperand(0).equalsStr(kFull);
}

} // namespace

bool asksToUnroll(const llvm::Instruction& latch) {
  const llvm::MDNode* properties = latch.getMetadata(llvm::LLVMContext::MD_loop);
  return properties && llvm::any_of(properties->operands(), isWishToUnroll);
}

void askToUnroll(llvm::Instruction& latch) {
  llvm::LLVMContext& context = latch.getContext();
  llvm::Metadata* wish = llvm::MDTuple::get(context, llvm::MDString::get(context, kFull));
  latch.setMetadata(llvm::LLVMContext::MD_loop, llvm::MDTuple::get(context, wish));
}

} // namespace metal2vulkan::air
