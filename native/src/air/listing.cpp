#include "air/listing.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/AsmParserContext.h>
#include <llvm/IR/AssemblyAnnotationWriter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormattedStream.h>

namespace metal2vulkan::air {
namespace {

Result<Listing> listText(const ModuleSource& source) {
  llvm::AsmParserContext positions;
  const Result<LoadedModule> module = LoadedModule::load(source, &positions);
  if (!module)
    return module.error();
  Listing listing{.text = std::string(source.bytes)};
  for (llvm::Function& function : **module) {
    dropAnnotations(function);
    std::vector<uint32_t>& lines = listing.lines[function.getName()];
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto range = positions.getInstructionLocation(&instruction);
      lines.push_back(range ? range->Start.Line + 1 : 0);
    }
  }
  return listing;
}

/// Notes the line that each instruction is printed on, and prints its position in the MSL.
class Annotator final : public llvm::AssemblyAnnotationWriter {
public:
  explicit Annotator(Listing& listing) : listing_(listing) {}

  void takePosition(llvm::Instruction& instruction) {
    if (std::optional<SourceLocation> position = locationOf(instruction))
      positions_.try_emplace(&instruction, std::move(*position));
    instruction.eraseMetadataIf(
        [](unsigned kind, llvm::MDNode*) { return kind != llvm::LLVMContext::MD_loop; });
  }

  void emitInstructionAnnot(const llvm::Instruction* instruction,
                            llvm::formatted_raw_ostream& stream) override {
    listing_.lines[instruction->getFunction()->getName()].push_back(stream.getLine() + 1);
  }

  void printInfoComment(const llvm::Value& value, llvm::formatted_raw_ostream& stream) override {
    const auto found = positions_.find(&value);
    if (found == positions_.end())
      return;
    const llvm::StringRef path = found->second.file;
    stream << " ; ";
    for (const char letter : path.substr(path.find_last_of('/') + 1))
      stream << (static_cast<unsigned char>(letter) < ' ' ? '?' : letter);
    stream << ':' << found->second.line;
  }

private:
  Listing& listing_;
  llvm::DenseMap<const llvm::Value*, SourceLocation> positions_;
};

Result<Listing> listBitcode(const ModuleSource& source) {
  const Result<LoadedModule> loaded = LoadedModule::load(source);
  if (!loaded)
    return loaded.error();
  llvm::Module& module = **loaded;
  Listing listing;
  Annotator annotator(listing);
  for (llvm::Function& function : module) {
    if (Failure failure = loaded->readBody(function))
      return *failure;
    dropAnnotations(function);
    for (llvm::Instruction& instruction : llvm::instructions(function))
      annotator.takePosition(instruction);
  }
  for (llvm::Function& function : llvm::make_early_inc_range(module))
    if (function.isIntrinsic() && function.use_empty())
      function.eraseFromParent();
  for (llvm::GlobalVariable& global : module.globals())
    global.clearMetadata();
  for (llvm::NamedMDNode& list : llvm::make_early_inc_range(module.named_metadata()))
    if (!list.getName().starts_with("air."))
      list.eraseFromParent();

  llvm::raw_string_ostream stream(listing.text);
  module.print(stream, &annotator);
  return listing;
}

} // namespace

Result<Listing> listModule(const ModuleSource& source) {
  return source.isText ? listText(source) : listBitcode(source);
}

} // namespace metal2vulkan::air
