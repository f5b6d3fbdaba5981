// Any text as options. Those that are accepted translate the examples.

#include "fuzz.h"

#include <llvm/Support/MemoryBuffer.h>

using namespace metal2vulkan;

namespace {

std::vector<Library> openExamples() {
  std::vector<Library> libraries;
  for (const char* name : {"reduce.ll", "sprite.ll"}) {
    const auto file = llvm::MemoryBuffer::getFile(llvm::Twine(METAL2VULKAN_EXAMPLES "/") + name);
    fuzz::require(bool(file), "an example is missing");
    Result<Library> library = Library::open((*file)->getBuffer().str());
    fuzz::require(bool(library), "an example is refused");
    libraries.push_back(std::move(*library));
  }
  return libraries;
}

} // namespace

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static std::vector<Library> examples = openExamples();
  const Result<Options> options = parseOptions(fuzz::textOf(data, size));
  if (!options) {
    fuzz::checkRefusal(options.error());
    return 0;
  }
  for (Library& library : examples)
    fuzz::translateAll(library, *options);
  return 0;
}
