#include "mutator.h"

#include "option_sets.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/LLParser.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

namespace metal2vulkan::fuzz {
namespace {

constexpr llvm::StringRef kLibraryLine = "\n; library\n";

std::vector<std::string> modulesOf(llvm::StringRef text) {
  std::vector<std::string> modules;
  for (const llvm::StringRef module : llvm::split(text, kLibraryLine))
    modules.push_back(module.str());
  if (modules.empty())
    modules.emplace_back();
  return modules;
}

std::string_view optionsTextOf(llvm::StringRef text) {
  return text.starts_with("; {") ? text.drop_front(2).split('\n').first : "{}";
}

bool parse(const std::string& text, llvm::Module& module) {
  llvm::SourceMgr sources;
  sources.setDiagHandler([](const llvm::SMDiagnostic&, void*) {});
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
  llvm::SMDiagnostic fault;
  llvm::LLParser parser(text, sources, fault, &module, nullptr, module.getContext());
  return !parser.Run(/*UpgradeDebugInfo=*/false) && !llvm::verifyModule(module);
}

/// Empty if LLVM rejects the result.
std::string mutated(std::string text, Part part, Random& random) {
  const bool asText = part == Part::Metadata || random.oneIn(2);
  if (asText)
    mutateText(text, part, random);
  llvm::LLVMContext context;
  llvm::Module module("", context);
  if (!parse(text, module))
    return {};
  if (!asText)
    mutateInstructions(module, random);
  std::string printed;
  if (asText || !llvm::verifyModule(module))
    llvm::raw_string_ostream(printed) << module;
  return printed;
}

} // namespace

std::string randomType(Random& random) {
  static constexpr const char* kUsual[] = {"i1", "i8", "i16", "i32", "i64", "half", "float"};
  static constexpr const char* kRare[] = {"bfloat",
                                          "i3",
                                          "i24",
                                          "i33",
                                          "i128",
                                          "double",
                                          "ptr",
                                          "ptr addrspace(1)",
                                          "ptr addrspace(2)",
                                          "ptr addrspace(3)",
                                          "ptr addrspace(4)"};
  static constexpr unsigned kCounts[] = {2, 3, 4, 2, 3, 4, 1, 5, 8, 64};
  const std::string lane = random.oneIn(4) ? random.among(kRare) : random.among(kUsual);
  const std::string count = std::to_string(random.among(kCounts));
  if (random.oneIn(2))
    return lane;
  if (!random.oneIn(4))
    return "<" + count + " x " + lane + ">";
  const std::string member = randomType(random);
  const std::string aggregates[] = {"[" + count + " x " + member + "]", "[0 x " + member + "]",
                                    "{ " + lane + ", " + member + " }",
                                    "<{ " + member + ", " + lane + " }>", "{}"};
  return random.among(aggregates);
}

Options optionsOf(std::string_view text) {
  const Result<Options> options = parseOptions(optionsTextOf(text));
  return options ? *options : Options{};
}

Result<Library> openWithLibraries(std::string_view text) {
  const std::vector<std::string> modules = modulesOf(text);
  return Library::open(modules.front(), {.libraries = {modules.begin() + 1, modules.end()}});
}

size_t mutateModule(std::span<uint8_t> buffer, size_t size, Part part, unsigned seed) {
  constexpr unsigned kAttempts = 20;
  Random random(seed);
  const std::string text(buffer.begin(), buffer.begin() + size);
  const std::string options(random.oneIn(4) ? random.among(kOptionSets) : optionsTextOf(text));
  for (unsigned attempt = 0; attempt < kAttempts; ++attempt) {
    std::vector<std::string> modules = modulesOf(text);
    std::string& module = modules[random.below(modules.size())];
    module = mutated(module, part, random);
    if (llvm::StringRef(modules.front()).starts_with("; {"))
      modules.front().erase(0, modules.front().find('\n'));
    const std::string result = "; " + options + "\n" + llvm::join(modules, kLibraryLine);
    if (!module.empty() && result.size() <= buffer.size()) {
      llvm::copy(result, buffer.begin());
      return result.size();
    }
  }
  return size;
}

} // namespace metal2vulkan::fuzz
