#include "prepare/effect_kind.h"

#include "prepare/adapted_calls.h"
#include "prepare/core_image.h"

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

/// A struct is passed as its members, whose names Core Image's metadata marks. Older libraries have
/// no names.
bool mayBeMember(const air::EntryPoint& entry, size_t parameter) {
  return llvm::none_of(entry.arguments, [&](const air::Argument& argument) {
    return argument.parameter == parameter && !argument.name.empty() &&
           !argument.name.contains(kMemberMark);
  });
}

/// Core Image finds a kernel by its plain name, so one with C++'s mangling is only a helper.
bool isExternKernel(const air::EntryPoint& entry) {
  return entry.stage == Stage::Extern && !entry.function->getName().starts_with("_Z");
}

bool anyStartsWith(llvm::ArrayRef<llvm::StringRef> words, llvm::StringRef start) {
  return llvm::any_of(words, [&](llvm::StringRef word) { return word.starts_with(start); });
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
  const auto mentions = [&](llvm::StringRef start) { return anyStartsWith(words, start); };
  const bool isExtern = isExternKernel(entry);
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
                          (isExtern ? options.destination && mayBeMember(entry, count - 1)
                                    : mentions("coreimage::Destination"))};
  }
  if (result == point)
    return EffectKind{Use::Distortion};
  if (mentions("SwiftUI::Layer"))
    return EffectKind{Use::Layer};
  return EffectKind{!options.fill && hasLeaves(parameters, 1, 1, {color}) ? Use::Color : Use::Fill};
}

bool isGroupKernel(const air::EntryPoint& entry) {
  return entry.function->getReturnType()->isVoidTy() &&
         (isExternKernel(entry) || anyStartsWith(wordsAbout(*entry.function), "coreimage::group"));
}

} // namespace metal2vulkan::prepare
