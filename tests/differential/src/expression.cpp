#include "expression.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <stdexcept>

namespace metal2vulkan::differential {
namespace {

/// From the loosest binding to the tightest.
const std::vector<std::vector<std::string>> kOperators = {
    {"==", "<", ">"}, {"+", "-"}, {"*", "/", "%"}};

const std::map<std::string, double (*)(double, double)> kBinary = {
    {"==", [](double x, double y) { return x == y ? 1.0 : 0.0; }},
    {"<", [](double x, double y) { return x < y ? 1.0 : 0.0; }},
    {">", [](double x, double y) { return x > y ? 1.0 : 0.0; }},
    {"+", [](double x, double y) { return x + y; }},
    {"-", [](double x, double y) { return x - y; }},
    {"*", [](double x, double y) { return x * y; }},
    {"/", [](double x, double y) { return x / y; }},
    {"%", [](double x, double y) { return std::fmod(x, y); }},
    {"min", [](double x, double y) { return std::min(x, y); }},
    {"max", [](double x, double y) { return std::max(x, y); }},
    {"pow", [](double x, double y) { return std::pow(x, y); }},
    {"down", [](double x, double y) { return std::floor(x / y); }},
    {"up", [](double x, double y) { return std::ceil(x / y); }},
};

bool takes(const std::string& function, size_t count) {
  if (function == "pick" || function == "any" || function == "at")
    return count >= 2;
  if (function == "if")
    return count == 3;
  return count == 2 && (function == "range" || function == "between" || kBinary.contains(function));
}

class Parser {
public:
  explicit Parser(std::string_view text) : text_(text) {}

  Expression parse() {
    Expression expression = binary(0);
    if (at_ != text_.size())
      fail();
    return expression;
  }

private:
  [[noreturn]] void fail() const {
    throw std::invalid_argument("cannot read `" + text_ + "` at column " + std::to_string(at_ + 1));
  }

  bool accept(std::string_view token) {
    at_ = std::min(text_.find_first_not_of(' ', at_), text_.size());
    if (text_.compare(at_, token.size(), token) != 0)
      return false;
    at_ += token.size();
    return true;
  }

  [[nodiscard]] Expression call(std::string name, std::vector<Expression> operands) const {
    if (!takes(name, operands.size()))
      fail();
    return {Expression::Kind::Call, 0, std::move(name), std::move(operands), at_};
  }

  Expression binary(size_t level) {
    if (level == kOperators.size())
      return primary();
    Expression left = binary(level + 1);
    while (true) {
      const auto found = std::ranges::find_if(
          kOperators[level], [&](const std::string& token) { return accept(token); });
      if (found == kOperators[level].end())
        return left;
      left = call(*found, {std::move(left), binary(level + 1)});
    }
  }

  Expression primary() {
    if (accept("-"))
      return call("-", {Expression(), primary()});
    if (accept("(")) {
      Expression inner = binary(0);
      if (!accept(")"))
        fail();
      return inner;
    }
    if (std::isdigit(text_[at_]) != 0) {
      size_t length = 0;
      const double number = std::stod(text_.substr(at_), &length);
      at_ += length;
      return {Expression::Kind::Number, number, {}, {}, at_};
    }
    std::string name;
    while (std::isalnum(text_[at_]) != 0 || text_[at_] == '_' || text_[at_] == '.' ||
           text_[at_] == '$')
      name += text_[at_++];
    if (name.empty())
      fail();
    if (!accept("("))
      return {Expression::Kind::Name, 0, name, {}, at_};
    std::vector<Expression> operands{binary(0)};
    while (accept(","))
      operands.push_back(binary(0));
    if (!accept(")"))
      fail();
    return call(name, std::move(operands));
  }

  std::string text_;
  size_t at_ = 0;
};

} // namespace

Expression parseExpression(std::string_view text) { return Parser(text).parse(); }

double evaluate(const Expression& expression, Scope& scope) {
  if (expression.kind != Expression::Kind::Call)
    return expression.kind == Expression::Kind::Number ? expression.number
                                                       : scope.lookUp(expression.name);
  const std::string& name = expression.name;
  const size_t count = expression.operands.size();
  const auto operand = [&](size_t index) { return evaluate(expression.operands[index], scope); };
  if (name == "if")
    return operand(operand(0) != 0 ? 1 : 2);
  if (name == "at")
    return operand(1 + std::min(static_cast<size_t>(operand(0)), count - 2));
  if (name == "pick")
    return operand(scope.choose(expression.position) % count);
  if (name == "any")
    return operand(scope.random(expression.position) % count);
  const double first = operand(0);
  const double second = operand(1);
  if (name != "range" && name != "between")
    return kBinary.at(name)(first, second);
  const uint64_t roll =
      name == "range" ? scope.choose(expression.position) : scope.random(expression.position);
  return first +
         static_cast<double>(roll % static_cast<uint64_t>(std::max(second - first + 1, 1.0)));
}

} // namespace metal2vulkan::differential
