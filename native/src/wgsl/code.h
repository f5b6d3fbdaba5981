#pragma once

// The text of types, literals and expressions.

#include "ir/module.h"

#include <string>

namespace metal2vulkan::wgsl {

/// How tightly an expression binds. WGSL gives the other operators no order among themselves.
enum class Precedence : uint8_t { Primary, Unary, Product, Sum, Other };

/// An expression. Its integers are unsigned.
struct Code {
  std::string text;
  Precedence precedence = Precedence::Primary;
  /// The same bits as signed integers, where that is shorter than a conversion.
  std::string signedText = {};

  /// In parentheses, if it binds less tightly than this.
  std::string atMost(Precedence loosest) const {
    return precedence <= loosest ? text : "(" + text + ")";
  }
};

std::string nameOf(ir::Type type, bool isSigned = false);

Code literal(const ir::Instruction& constant);
std::string laneLiteral(ir::Type lane, uint64_t bits);

Code call(llvm::StringRef function, llvm::ArrayRef<std::string> arguments);
Code infix(const Code& left, llvm::StringRef symbol, const Code& right, Precedence precedence);
Code lanes(const Code& vector, llvm::StringRef letters);

Code toSigned(const Code& value, ir::Type type);
Code fromSigned(const Code& value, ir::Type type);

} // namespace metal2vulkan::wgsl
