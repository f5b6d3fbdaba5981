// Valid LLVM text with any metadata, which is read and then relied on.

#include "fuzz.h"
#include "mutator.h"

using namespace metal2vulkan;

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = fuzz::textOf(data, size);
  Result<Library> library = fuzz::openWithLibraries(text);
  if (!library) {
    fuzz::checkRefusal(library.error());
    return 0;
  }
  fuzz::requireJson(toJson(library->functions()));
  for (const FunctionInfo& function : library->functions()) {
    if (const Result<std::string> signature = library->describe(function.name))
      fuzz::requireJson(*signature);
    else
      fuzz::checkRefusal(signature.error());
  }
  fuzz::translateAll(*library, fuzz::optionsOf(text));
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize, unsigned seed) {
  return fuzz::mutateModule({data, maxSize}, size, fuzz::Part::Metadata, seed);
}
