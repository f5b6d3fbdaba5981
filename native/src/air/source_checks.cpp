#include "air/source_checks.h"

#include "air/reader.h"

namespace metal2vulkan::air {

Failure checkSource(const ModuleSource& source) {
  constexpr size_t kMaxMebibytes = 64;
  if (source.bytes.size() <= kMaxMebibytes << 20U)
    return checkHash(source);
  return makeError(code::kTooLarge,
                   "the module is larger than " + llvm::Twine(kMaxMebibytes) + " MiB",
                   "split its source into smaller files");
}

} // namespace metal2vulkan::air
