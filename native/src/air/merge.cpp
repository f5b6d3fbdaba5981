#include "air/merge.h"

namespace metal2vulkan::air {

bool isIntrinsicName(llvm::StringRef name) {
  return name.starts_with("air.") || name.starts_with("llvm.") || name.starts_with("___metal_");
}

MergedSymbols merge(llvm::Module& into, llvm::Module& from) {
  MergedSymbols symbols;
  for (llvm::Function& function : llvm::make_early_inc_range(from)) {
    if (function.isDeclaration() && isIntrinsicName(function.getName())) {
      llvm::Function* known = into.getFunction(function.getName());
      if (known && known->getType() == function.getType() &&
          known->getFunctionType() == function.getFunctionType()) {
        function.replaceAllUsesWith(known);
        continue;
      }
    } else if (!function.hasLocalLinkage()) {
      symbols[function.getName()] = &function;
    }
    function.removeFromParent();
    into.getFunctionList().push_back(&function);
  }
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(from.globals())) {
    // Such as the list of initialisers, which their section marks as well.
    if (variable.getName().starts_with("llvm."))
      continue;
    if (!variable.hasLocalLinkage())
      symbols[variable.getName()] = &variable;
    variable.removeFromParent();
    into.insertGlobalVariable(&variable);
  }
  return symbols;
}

Result<MergedSymbols> addSupportCode(const LoadedModule& into, std::string_view text) {
  const auto support = into.readBeside({.bytes = text, .isText = true});
  if (!support)
    return internalError("the translator's support code is not valid: " + support.error().message);
  MergedSymbols symbols = merge(*into, **support);
  // No function of a shader or a library may be taken for one of these.
  for (const auto& symbol : symbols)
    if (llvm::isa<llvm::Function>(symbol.second) || !symbol.second->isDeclaration())
      symbol.second->setName("support." + symbol.first());
  return symbols;
}

} // namespace metal2vulkan::air
