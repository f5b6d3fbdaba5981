#include "prepare/definitions.h"

#include "air/source_checks.h"

namespace metal2vulkan::prepare {
namespace {

llvm::GlobalValue* ifDefined(llvm::GlobalValue* global) {
  return global && !global->isDeclaration() ? global : nullptr;
}

} // namespace

Result<llvm::GlobalValue*> Definitions::resolve(const llvm::GlobalValue& declaration) {
  llvm::StringRef name = formerNames_.lookup_or(&declaration, declaration.getName());
  name.consume_back(".MTL_VISIBLE_FN_REF");
  llvm::GlobalValue* own = ifDefined(module_->getNamedValue(name));
  if (own && !own->hasLocalLinkage() && own != entry_.function && !formerNames_.contains(own))
    return own;
  for (const air::Symbol& symbol : inputs_.symbols) {
    if (symbol.info.name != name || symbol.module == inputs_.own)
      continue;
    const Result<const Merged*> merged = include(*symbol.module);
    if (!merged)
      return merged.error();
    if (llvm::GlobalValue* found = ifDefined((*merged)->symbols.lookup(name)))
      return found;
  }
  // A metallib does not list its variables.
  for (const Merged* merged : inOrder_)
    if (llvm::GlobalValue* found = ifDefined(merged->symbols.lookup(name)))
      return found;
  return static_cast<llvm::GlobalValue*>(nullptr);
}

Result<air::EntryPoint> Definitions::describe(const air::Symbol& symbol) {
  Result<air::EntryPoint> described = air::EntryPoint{};
  if (symbol.module == inputs_.own) {
    described = air::readEntryPoint(*module_, symbol.info);
  } else {
    const Result<const Merged*> merged = include(*symbol.module);
    if (!merged)
      return merged.error();
    described = (*merged)->described.lookup(symbol.info.name);
  }
  if (described && !ifDefined(described->function))
    return makeError(code::kInvalidAir,
                     "the module of '" + symbol.info.name + "' does not define that function",
                     "the file is damaged; rebuild it");
  return described;
}

Result<const Definitions::Merged*> Definitions::include(const air::ModuleSource& source) {
  if (const auto known = merged_.find(&source); known != merged_.end())
    return &known->second;
  if (Failure failure = air::checkSource(source))
    return *failure;
  const auto other = module_.readBeside(source);
  if (!other)
    return other.error();
  Merged& merged = merged_[&source];
  for (const air::Symbol& symbol : inputs_.symbols) {
    // One export tells the module's constants as well as all do.
    if (symbol.module != &source ||
        (symbol.info.stage == Stage::Export && !merged.described.empty()))
      continue;
    Result<air::EntryPoint> described = air::readEntryPoint(**other, symbol.info);
    if (!described)
      return described.error();
    if (Failure failure = merged.described.empty() ? addConstants(*described) : std::nullopt)
      return *failure;
    merged.described[symbol.info.name] = std::move(*described);
  }
  merged.symbols = air::merge(*module_, **other);
  for (const auto& symbol : merged.symbols)
    formerNames_[symbol.second] = symbol.first();
  return inOrder_.emplace_back(&merged);
}

Failure Definitions::addConstants(const air::EntryPoint& linked) {
  for (const air::ConstantDeclaration& constant : linked.constants) {
    bool isKnown = false;
    const air::ConstantDeclaration* rival = nullptr;
    for (const air::ConstantDeclaration& known : entry_.constants) {
      if (known.index != constant.index)
        continue;
      rival = &known;
      isKnown |= known.name == constant.name && known.typeName == constant.typeName;
    }
    // Metal specializes each function by itself, and here they have one set of values.
    if (rival && !isKnown)
      return makeError(code::kLinkMismatch,
                       "the function constants '" + rival->typeName + " " + rival->name +
                           "' and '" + constant.typeName + " " + constant.name +
                           "' of linked functions both have index " + llvm::Twine(constant.index),
                       "give them different indices, or link fewer functions");
  }
  llvm::append_range(entry_.constants, linked.constants);
  entry_.preciseMath |= linked.preciseMath;
  return std::nullopt;
}

} // namespace metal2vulkan::prepare
