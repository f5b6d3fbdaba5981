// Any name, as that of an intrinsic, a texture type and an attribute format.

#include "air/attribute_format.h"
#include "air/intrinsic.h"
#include "air/texture_type.h"
#include "fuzz.h"

#include <algorithm>

using namespace metal2vulkan;

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view name = fuzz::textOf(data, size);
  if (const auto intrinsic = air::decodeIntrinsic(name))
    for (const llvm::StringRef suffix : intrinsic->suffixes)
      fuzz::requireWithin(suffix, name);

  fuzz::requireWithin(air::elementTypeName(name), name);
  air::textureTypeOf({.role = "texture", .typeName = name});

  if (const auto format = air::parseAttributeFormat(name)) {
    const auto fitsWord = [](unsigned bits) { return bits >= 1 && bits <= 32; };
    fuzz::require(!format->widths.empty() && format->widths.size() <= 4 &&
                      std::ranges::all_of(format->widths, fitsWord),
                  "a format has impossible channels");
  }
  return 0;
}
