#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <optional>

namespace metal2vulkan::air {

/// A case of `MTLAttributeFormat`.
struct AttributeFormat {
  enum class Kind : uint8_t { Integer, Normalized, Float, SharedExponent };

  Kind kind = Kind::Integer;
  bool isSigned = false;
  bool blueFirst = false;
  /// The bits of each channel, lowest first.
  llvm::SmallVector<unsigned, 4> widths;
};

/// Takes a name such as `float3` or `uchar4Normalized`.
std::optional<AttributeFormat> parseAttributeFormat(llvm::StringRef name);

} // namespace metal2vulkan::air
