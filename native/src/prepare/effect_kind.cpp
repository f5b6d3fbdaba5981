#include "prepare/effect_kind.h"

#include "prepare/adapted_calls.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

namespace metal2vulkan::prepare {
namespace {

using Use = EffectKind::Use;

/// The strings in a visible function's metadata. A stitchable one's name its arguments' structs.
std::vector<llvm::StringRef> wordsAbout(const llvm::Function& function) {
  llvm::SetVector<const llvm::MDNode*> nodes;
  if (const llvm::NamedMDNode* list = function.getParent()->getNamedMetadata("air.visible"))
    for (const llvm::MDNode* node : list->operands())
      if (node->getNumOperands() > 0 &&
          llvm::mdconst::dyn_extract_or_null<llvm::Function>(node->getOperand(0)) == &function)
        nodes.insert(node);
  std::vector<llvm::StringRef> words;
  for (size_t next = 0; next < nodes.size(); ++next) {
    for (const llvm::MDOperand& operand : nodes[next]->operands()) {
      if (const auto* text = llvm::dyn_cast_or_null<llvm::MDString>(operand.get()))
        words.push_back(text->getString());
      else if (const auto* node = llvm::dyn_cast_or_null<llvm::MDNode>(operand.get()))
        nodes.insert(node);
    }
  }
  return words;
}

bool hasLeaves(llvm::ArrayRef<llvm::Type*> parameters, size_t first, size_t count,
               const TypeList& leaves) {
  return first + count <= parameters.size() &&
         leafTypesOf(parameters.slice(first, count)) == leaves;
}

llvm::Type* floats(llvm::LLVMContext& context, unsigned lanes) {
  return llvm::FixedVectorType::get(llvm::Type::getFloatTy(context), lanes);
}

} // namespace

std::optional<EffectKind> effectKindOf(const air::EntryPoint& entry, const EffectOptions& options) {
  const llvm::Function& function = *entry.function;
  llvm::LLVMContext& context = function.getContext();
  llvm::Type* point = floats(context, 2);
  llvm::Type* color = llvm::FixedVectorType::get(llvm::Type::getHalfTy(context), 4);
  const llvm::Type* result = function.getReturnType();
  const llvm::ArrayRef<llvm::Type*> parameters = function.getFunctionType()->params();
  const std::vector<llvm::StringRef> words = wordsAbout(function);
  const auto mentions = [&](llvm::StringRef start) {
    return llvm::any_of(words, [&](llvm::StringRef word) { return word.starts_with(start); });
  };
  // Core Image finds a kernel by its plain name, so one with C++'s mangling is only a helper.
  const bool isExtern = entry.stage == Stage::Extern && !function.getName().starts_with("_Z");
  if ((!isExtern && !mentions("air.stitching_info")) || function.isVarArg() ||
      (result != point && result != color && result != floats(context, 4)))
    return std::nullopt;

  const bool startsWithPoint = hasLeaves(parameters, 0, 1, {point});
  if (isExtern || mentions("coreimage::") || !startsWithPoint || result == floats(context, 4)) {
    const size_t count = parameters.size();
    const bool endsWithPoint = count > 0 && hasLeaves(parameters, count - 1, 1, {point}) &&
                               (count < 4 || !isCoreImageSampler(function, count - 4));
    return EffectKind{result == point ? Use::CoreImageWarp : Use::CoreImage,
                      endsWithPoint &&
                          (isExtern ? options.destination : mentions("coreimage::Destination"))};
  }
  if (result == point)
    return EffectKind{Use::Distortion};
  TypeList layer{llvm::PointerType::get(context, air::kDevice)};
  layer.append(5, point);
  if (mentions("SwiftUI::Layer"))
    return hasLeaves(parameters, 1, 2, layer) ? std::optional(EffectKind{Use::Layer})
                                              : std::nullopt;
  return EffectKind{!options.fill && hasLeaves(parameters, 1, 1, {color}) ? Use::Color : Use::Fill};
}

bool isCoreImageSampler(const llvm::Function& function, unsigned first) {
  llvm::LLVMContext& context = function.getContext();
  llvm::Type* constant = llvm::PointerType::get(context, air::kConstant);
  return hasLeaves(
      function.getFunctionType()->params(), first, 4,
      {llvm::PointerType::get(context, air::kDevice), constant, constant, floats(context, 2)});
}

} // namespace metal2vulkan::prepare
