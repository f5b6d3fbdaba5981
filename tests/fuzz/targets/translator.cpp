// Any LLVM text that the verifier accepts.

#include "fuzz.h"
#include "mutator.h"

using namespace metal2vulkan;

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = fuzz::textOf(data, size);
  if (Result<Library> library = fuzz::openWithLibraries(text))
    fuzz::translateAll(*library, fuzz::optionsOf(text));
  else
    fuzz::checkRefusal(library.error());
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize, unsigned seed) {
  return fuzz::mutateModule({data, maxSize}, size, fuzz::Part::Code, seed);
}
