// Any bytes, up to where LLVM's reader would take over.

#include "air/container.h"
#include "air/reader.h"
#include "fuzz.h"

using namespace metal2vulkan;

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes = fuzz::textOf(data, size);
  const Result<air::Container> container = air::readContainer(bytes);
  if (!container) {
    fuzz::checkRefusal(container.error());
    return 0;
  }
  for (const air::ModuleSource& module : container->modules) {
    fuzz::requireWithin(module.bytes, bytes);
    fuzz::requireWithin(module.hash, bytes);
    if (const Failure failure = air::checkHash(module))
      fuzz::checkRefusal(*failure);
  }
  if (!container->functions)
    return 0;
  for (const air::ListedFunction& function : *container->functions) {
    fuzz::require(function.module < container->modules.size(), "a function has no module");
    fuzz::requireJson(toJson({&function.info, 1}));
  }
  return 0;
}
