#include "air/reader.h"

#include "air/loop_hints.h"
#include "air/type_checks.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SHA256.h>
#include <llvm/Support/SourceMgr.h>

namespace metal2vulkan::air {
namespace {

constexpr llvm::StringLiteral kLocationKind = "metal2vulkan.location";
constexpr llvm::StringLiteral kLineKind = "metal2vulkan.line";

/// LLVM's own handler prints, and exits on an error.
struct SilentHandler final : llvm::DiagnosticHandler {
  bool handleDiagnostics(const llvm::DiagnosticInfo& /*info*/) override { return true; }
};

Diagnostic unreadable(llvm::Error error) {
  return makeError(code::kInvalidBitcode,
                   "LLVM cannot read the bitcode: " + llvm::toString(std::move(error)),
                   "the file is damaged or truncated; copy it again, or rebuild it");
}

Result<std::unique_ptr<llvm::Module>> readBitcode(std::string_view bytes,
                                                  llvm::LLVMContext& context) {
  context.setDiscardValueNames(true);
  // LLVM rejects a file that is not whole words, as a module cut out of the oldest metallibs is.
  const llvm::MemoryBufferRef buffer(bytes.substr(0, bytes.size() / 4 * 4), "");
  auto module = llvm::getLazyBitcodeModule(buffer, context);
  if (!module)
    return unreadable(module.takeError());
  if (llvm::Error error = (*module)->materializeMetadata())
    return unreadable(std::move(error));
  return std::move(*module);
}

Result<std::unique_ptr<llvm::Module>> parseText(const ModuleSource& source,
                                                llvm::LLVMContext& context,
                                                llvm::AsmParserContext* positions) {
  context.setDiscardValueNames(false);
  llvm::SourceMgr sources;
  sources.setDiagHandler([](const llvm::SMDiagnostic&, void*) {});
  // The lexer needs a zero after the text.
  const unsigned buffer =
      sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(source.bytes), {});
  auto module = std::make_unique<llvm::Module>("", context);
  llvm::SMDiagnostic fault;
  llvm::LLParser parser(sources.getMemoryBuffer(buffer)->getBuffer(), sources, fault, module.get(),
                        nullptr, context, nullptr, positions);
  if (!parser.Run(/*UpgradeDebugInfo=*/false))
    return module;
  Diagnostic error =
      makeError(code::kInvalidText, "LLVM cannot parse the text: " + fault.getMessage(),
                "mend that line, or give the .air or .metallib file that the text came from");
  if (fault.getLineContents().contains("\x1b["))
    error.hint = "that line has a terminal's colour codes; save the text without them";
  error.location = {.line = source.linesBefore + std::max(fault.getLineNo(), 0),
                    .column = static_cast<unsigned>(fault.getColumnNo() + 1)};
  return error;
}

bool isHint(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const auto* callee = call ? llvm::dyn_cast<llvm::Function>(call->getCalledOperand()) : nullptr;
  if (!callee || !callee->isIntrinsic() || !call->use_empty())
    return false;
  const llvm::StringRef name = callee->getName().drop_front(std::strlen("llvm."));
  return name.starts_with("lifetime.") || name.starts_with("dbg.") || name == "assume" ||
         name.starts_with("invariant.") || name == "experimental.noalias.scope.decl";
}

/// Real debug info is often stale, so only a plain copy of each position is kept.
llvm::MDNode* plainLocation(const llvm::Instruction& instruction) {
  const llvm::DILocation* location = instruction.getDebugLoc().get();
  // What Apple's headers inline is best reported where the shader calls it.
  while (location && llvm::isa_and_nonnull<llvm::DILocation>(location->getRawInlinedAt()))
    location = location->getInlinedAt();
  if (!location || location->getLine() == 0)
    return nullptr;
  const auto* scope = llvm::dyn_cast<llvm::DIScope>(location->getRawScope());
  const auto* file = scope ? llvm::dyn_cast_or_null<llvm::DIFile>(scope->getRawFile()) : nullptr;
  llvm::LLVMContext& context = instruction.getContext();
  const auto number = [&](unsigned value) {
    return llvm::ConstantAsMetadata::get(
        llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), value));
  };
  return llvm::MDTuple::get(context, {llvm::MDString::get(context, file ? file->getFilename() : ""),
                                      number(location->getLine()), number(location->getColumn())});
}

void attachLines(llvm::Function& function, llvm::ArrayRef<uint32_t> lines) {
  llvm::LLVMContext& context = function.getContext();
  const unsigned kind = context.getMDKindID(kLineKind);
  for (const auto [instruction, line] : llvm::zip(llvm::instructions(function), lines)) {
    llvm::Constant* number = llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), line);
    instruction.setMetadata(kind,
                            llvm::MDTuple::get(context, llvm::ConstantAsMetadata::get(number)));
  }
}

} // namespace

void dropAnnotations(llvm::Function& function) {
  const unsigned locationKind = function.getContext().getMDKindID(kLocationKind);
  function.clearMetadata();
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    instruction.dropDbgRecords();
    if (isHint(instruction)) {
      instruction.eraseFromParent();
    } else if (instruction.hasMetadata()) {
      llvm::MDNode* location = plainLocation(instruction);
      const bool unrolls = asksToUnroll(instruction);
      instruction.setDebugLoc({});
      instruction.eraseMetadataIf([](unsigned, llvm::MDNode*) { return true; });
      instruction.setMetadata(locationKind, location);
      if (unrolls)
        askToUnroll(instruction);
    }
  }
}

Result<LoadedModule> LoadedModule::load(const ModuleSource& source,
                                        llvm::AsmParserContext* positions) {
  LoadedModule loaded;
  loaded.isText_ = source.isText;
  loaded.context_ = std::make_shared<llvm::LLVMContext>();
  loaded.context_->setDiagnosticHandler(std::make_unique<SilentHandler>());
  auto module = source.isText ? parseText(source, *loaded.context_, positions)
                              : readBitcode(source.bytes, *loaded.context_);
  if (!module)
    return module.error();
  loaded.module_ = std::move(*module);
  if (Failure failure = checkTypesOfGlobals(*loaded))
    return *failure;
  return loaded;
}

LoadedModule LoadedModule::emptySibling() const {
  // What an earlier sibling read beside itself may have changed this.
  context_->setDiscardValueNames(!isText_);
  LoadedModule sibling;
  sibling.isText_ = isText_;
  sibling.context_ = context_;
  sibling.module_ = std::make_unique<llvm::Module>("", *context_);
  sibling->setDataLayout(module_->getDataLayout());
  sibling->setTargetTriple(module_->getTargetTriple());
  return sibling;
}

Failure LoadedModule::readBody(llvm::Function& function) const {
  // Function by function: reading a whole module upgrades its debug info, which prints or aborts.
  if (llvm::Error error = module_->materialize(&function))
    return unreadable(std::move(error));
  return std::nullopt;
}

Result<std::unique_ptr<llvm::Module>> LoadedModule::readBeside(const ModuleSource& source) const {
  auto module =
      source.isText ? parseText(source, *context_, nullptr) : readBitcode(source.bytes, *context_);
  if (!module)
    return module;
  if (Failure failure = checkTypesOfGlobals(**module))
    return *failure;
  for (llvm::Function& function : **module)
    if (llvm::Error error = (*module)->materialize(&function))
      return unreadable(std::move(error));
  return module;
}

Failure LoadedModule::readCheckedBody(llvm::Function& function) const {
  if (!checked_.insert(&function).second)
    return std::nullopt;
  if (Failure failure = readBody(function))
    return failure;
  dropAnnotations(function);
  if (const auto tracked = lines_.find(&function); tracked != lines_.end())
    attachLines(function, tracked->second);
  // Without a stream the verifier is much faster, so it is given one only to explain a fault.
  if (!llvm::verifyFunction(function))
    return checkTypesOfBody(function);
  std::string report;
  llvm::raw_string_ostream stream(report);
  llvm::verifyFunction(function, &stream);
  return makeError(code::kInvalidAir,
                   "'" + function.getName() +
                       "' is not valid LLVM IR: " + llvm::StringRef(report).split('\n').first,
                   isText_ ? "mend the text" : "the file is damaged; copy it again, or rebuild it");
}

void LoadedModule::trackLines(const llvm::StringMap<std::vector<uint32_t>>& lines) {
  for (llvm::Function& function : *module_) {
    if (!function.hasName())
      continue;
    if (checked_.contains(&function))
      attachLines(function, lines.lookup(function.getName()));
    else
      lines_[&function] = lines.lookup(function.getName());
  }
}

Failure checkHash(const ModuleSource& source) {
  if (source.hash.empty() ||
      llvm::toStringRef(llvm::SHA256::hash(llvm::arrayRefFromStringRef(source.bytes))) ==
          llvm::StringRef(source.hash))
    return std::nullopt;
  return makeError(code::kHashMismatch, "the function's module does not match its recorded hash",
                   "the metallib is damaged; if it was edited on purpose, turn the hash check off");
}

std::array<unsigned, 2> positionKinds(llvm::LLVMContext& context) {
  return {context.getMDKindID(kLocationKind), context.getMDKindID(kLineKind)};
}

std::optional<SourceLocation> locationOf(const llvm::Instruction& instruction) {
  const llvm::MDNode* node = instruction.getMetadata(kLocationKind);
  if (!node)
    return std::nullopt;
  const auto number = [&](unsigned index) {
    return static_cast<unsigned>(
        llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(index))->getZExtValue());
  };
  return SourceLocation{llvm::cast<llvm::MDString>(node->getOperand(0))->getString().str(),
                        number(1), number(2)};
}

uint32_t airLineOf(const llvm::Instruction& instruction) {
  const llvm::MDNode* node = instruction.getMetadata(kLineKind);
  if (!node)
    return 0;
  return static_cast<uint32_t>(
      llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(0))->getZExtValue());
}

} // namespace metal2vulkan::air
