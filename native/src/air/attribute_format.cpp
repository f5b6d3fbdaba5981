#include "air/attribute_format.h"

#include <llvm/ADT/StringSwitch.h>

namespace metal2vulkan::air {

std::optional<AttributeFormat> parseAttributeFormat(llvm::StringRef name) {
  using Kind = AttributeFormat::Kind;
  if (name == "floatRG11B10")
    return AttributeFormat{.kind = Kind::Float, .widths = {11, 11, 10}};
  if (name == "floatRGB9E5")
    return AttributeFormat{.kind = Kind::SharedExponent, .widths = {9, 9, 9, 5}};
  if (name == "uchar4Normalized_bgra")
    return AttributeFormat{.kind = Kind::Normalized, .blueFirst = true, .widths = {8, 8, 8, 8}};

  AttributeFormat format{.kind = name.consume_back("Normalized") ? Kind::Normalized : Kind::Integer,
                         .isSigned = !name.consume_front("u")};
  if (name == "int1010102" && format.kind == Kind::Normalized) {
    format.widths = {10, 10, 10, 2};
    return format;
  }
  unsigned channels = 1;
  if (!name.empty() && name.back() >= '2' && name.back() <= '4') {
    channels = name.back() - '0';
    name = name.drop_back();
  }
  if (name == "half" || name == "float") {
    if (format.kind != Kind::Integer || !format.isSigned)
      return std::nullopt;
    format.kind = Kind::Float;
  }
  const unsigned width = llvm::StringSwitch<unsigned>(name)
                             .Case("char", 8)
                             .Cases({"short", "half"}, 16)
                             .Cases({"int", "float"}, 32)
                             .Default(0);
  if (width == 0 || (width == 32 && format.kind == Kind::Normalized))
    return std::nullopt;
  format.widths.assign(channels, width);
  return format;
}

} // namespace metal2vulkan::air
