#include "wgsl/code.h"

#include "ir/floats.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>

namespace metal2vulkan::wgsl {
namespace {

/// The fewest digits that give these bits. Tint truncates a half's literal, so that one is exact.
std::string digitsOf(ir::Type lane, uint64_t bits) {
  const double value = ir::fromFloatBits(lane, bits);
  constexpr unsigned kDoubleDigits = 17;
  constexpr unsigned kMaxPadding = 7;
  llvm::SmallString<32> text;
  for (unsigned digits = 6; digits <= kDoubleDigits; ++digits) {
    text.clear();
    llvm::APFloat(value).toString(text, digits, kMaxPadding);
    const double read = llvm::APFloat(llvm::APFloat::IEEEdouble(), text).convertToDouble();
    if (read == value || (lane == ir::kF32 && std::abs(read) <= std::numeric_limits<float>::max() &&
                          ir::toFloatBits(lane, read) == bits))
      break;
  }
  return std::string(text) + (text.str().contains('.') ? "" : ".0");
}

std::string signedLiteral(uint64_t bits) {
  const auto value = static_cast<int32_t>(bits);
  return value == INT32_MIN ? "i32(-0x80000000)" : std::to_string(value) + "i";
}

} // namespace

std::string nameOf(ir::Type type, bool isSigned) {
  const std::string vector = "vec" + std::to_string(type.lanes);
  if (type.isBool())
    return type.isVector() ? vector + "<bool>" : "bool";
  if (type.isInt())
    return type.isVector() ? vector + (isSigned ? "i" : "u") : (isSigned ? "i32" : "u32");
  if (type.bits == 16)
    return type.isVector() ? vector + "h" : "f16";
  return type.isVector() ? vector + "f" : "f32";
}

std::string laneLiteral(ir::Type lane, uint64_t bits) {
  if (lane.isBool())
    return bits != 0 ? "true" : "false";
  if (lane.isFloat())
    return digitsOf(lane, bits) + (lane.bits == 16 ? "h" : "f");
  constexpr uint64_t kLeastMask = 0x7FFF;
  return (bits < kLeastMask ? std::to_string(bits) : "0x" + llvm::utohexstr(bits)) + "u";
}

Code literal(const ir::Instruction& constant) {
  const ir::Type type = constant.type;
  llvm::SmallVector<std::string, 4> texts;
  llvm::SmallVector<std::string, 4> signedTexts;
  const auto add = [&](uint64_t bits) {
    texts.push_back(laneLiteral(type.scalar(), bits));
    signedTexts.push_back(signedLiteral(bits));
  };
  if (const auto bits = constant.splatBits())
    add(*bits);
  else
    for (const ir::Instruction* lane : constant.operands)
      add(lane->literal);
  if (!type.isVector())
    return {texts[0], texts[0].starts_with('-') ? Precedence::Unary : Precedence::Primary,
            signedTexts[0]};
  return {call(nameOf(type), texts).text, Precedence::Primary,
          call(nameOf(type, true), signedTexts).text};
}

Code call(llvm::StringRef function, llvm::ArrayRef<std::string> arguments) {
  return {function.str() + "(" + llvm::join(arguments, ", ") + ")"};
}

Code infix(const Code& left, llvm::StringRef symbol, const Code& right, Precedence precedence) {
  const bool chains = precedence != Precedence::Other;
  const bool compares = llvm::is_contained<llvm::StringRef>({"==", "!=", "<", "<="}, symbol);
  Precedence loosestRight = compares ? Precedence::Sum : Precedence::Unary;
  if (precedence == Precedence::Sum)
    loosestRight = Precedence::Product;
  return {left.atMost(chains ? precedence : loosestRight) + " " + symbol.str() + " " +
              right.atMost(loosestRight),
          precedence};
}

Code lanes(const Code& vector, llvm::StringRef letters) {
  return {vector.atMost(Precedence::Primary) + "." + letters.str()};
}

Code toSigned(const Code& value, ir::Type type) {
  return value.signedText.empty() ? call(nameOf(type, true), value.text) : Code{value.signedText};
}

Code fromSigned(const Code& value, ir::Type type) {
  return {call(nameOf(type), value.text).text, Precedence::Primary,
          value.atMost(Precedence::Unary)};
}

} // namespace metal2vulkan::wgsl
