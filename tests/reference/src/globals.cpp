#include "compiler.h"

#include <cstring>

using namespace llvm;

namespace metal2vulkan::reference {
namespace {

void writeConstant(const Compilation& compilation, const Constant& constant, uint8_t* bytes) {
  const DataLayout& layout = compilation.module.getDataLayout();
  Type* type = constant.getType();
  if (constant.isNullValue() || isa<UndefValue>(constant))
    return;
  if (type->isAggregateType() || type->isVectorTy()) {
    for (unsigned index = 0; const Constant* element = constant.getAggregateElement(index);
         ++index) {
      auto* structType = dyn_cast<StructType>(type);
      const uint64_t offset = structType != nullptr
                                  ? layout.getStructLayout(structType)->getElementOffset(index)
                                  : index * layout.getTypeAllocSize(element->getType());
      writeConstant(compilation, *element, bytes + offset);
    }
    return;
  }
  APInt bits(64, 0);
  if (const auto* integer = dyn_cast<ConstantInt>(&constant)) {
    bits = integer->getValue();
  } else if (const auto* real = dyn_cast<ConstantFP>(&constant)) {
    bits = real->getValueAPF().bitcastToAPInt();
  } else if (type->isPointerTy()) {
    const auto* global =
        dyn_cast<GlobalVariable>(constant.stripAndAccumulateConstantOffsets(layout, bits, true));
    if (global != nullptr)
      bits += addressOf(compilation.variables.lookup(global) + 1);
  } else {
    throw Error("a global whose initialiser is an expression");
  }
  std::memcpy(bytes, bits.getRawData(), layout.getTypeStoreSize(type));
}

} // namespace

void collectGlobals(Compilation& compilation) {
  std::vector<Variable>& variables = compilation.program.variables;
  std::vector<const GlobalVariable*> globals;
  for (const GlobalVariable& global : compilation.module.globals()) {
    if (global.getName().starts_with("llvm."))
      continue;
    compilation.variables[&global] = static_cast<uint32_t>(globals.size());
    globals.push_back(&global);
  }
  for (const GlobalVariable* global : globals) {
    Variable& variable = variables.emplace_back();
    variable.name = global->getName();
    variable.size = static_cast<uint32_t>(
        compilation.module.getDataLayout().getTypeAllocSize(global->getValueType()));
    variable.space = static_cast<Space>(global->getAddressSpace()) == Space::Threadgroup
                         ? Space::Threadgroup
                         : Space::Constant;
    if (variable.space == Space::Threadgroup)
      continue;
    variable.initial.resize(variable.size);
    if (global->hasInitializer())
      writeConstant(compilation, *global->getInitializer(), variable.initial.data());
  }
}

} // namespace metal2vulkan::reference
