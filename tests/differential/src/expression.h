#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace metal2vulkan::differential {

/// An arithmetic expression of a hint. An operator is a call to a function of that name.
struct Expression {
  enum class Kind : uint8_t { Number, Name, Call };

  Kind kind = Kind::Number;
  double number = 0;
  std::string name;
  std::vector<Expression> operands;
  /// Its place in the text, which tells two `pick` of one hint apart.
  size_t position = 0;
};

/// Throws `std::invalid_argument`.
Expression parseExpression(std::string_view text);

/// What an expression takes from its surroundings.
class Scope {
public:
  virtual ~Scope() = default;
  virtual double lookUp(const std::string& name) = 0;
  /// A number that the search chooses, the same for every element of an array.
  virtual uint64_t choose(size_t position) = 0;
  /// A number that differs from element to element.
  virtual uint64_t random(size_t position) = 0;
};

double evaluate(const Expression& expression, Scope& scope);

} // namespace metal2vulkan::differential
