#include "hints.h"

#include <regex>
#include <sstream>

namespace metal2vulkan::differential {
namespace {

/// A group that matched digits is that number; any other is 1 if it matched something.
double valueOfGroup(const std::string& text) {
  if (text.empty())
    return 0;
  return text.find_first_not_of("0123456789") == std::string::npos ? std::stod(text) : 1;
}

void replaceGroups(Expression& expression, const std::smatch& match) {
  if (expression.name.starts_with('$')) {
    expression.kind = Expression::Kind::Number;
    expression.number = valueOfGroup(match.str(std::stoul(expression.name.substr(1))));
  }
  for (Expression& operand : expression.operands)
    replaceGroups(operand, match);
}

void addHint(Hints& hints, const std::string& statement, const std::smatch& match) {
  const size_t equals = statement.find('=');
  if (equals == std::string::npos)
    throw std::invalid_argument("the hint `" + statement + "` has no `=`");
  Expression value = parseExpression(statement.substr(equals + 1));
  replaceGroups(value, match);
  std::istringstream names(statement.substr(0, equals));
  for (std::string name; names >> name;)
    hints.values[name] = value;
}

} // namespace

Hints readHints(const std::string& text, const std::string& kernel, const std::string& library) {
  Hints hints;
  std::smatch match;
  bool applies = true;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line.starts_with('#'))
      continue;
    if (line.starts_with('[') && line.ends_with(']')) {
      const std::regex pattern(line.substr(1, line.size() - 2));
      applies =
          std::regex_search(kernel, match, pattern) || std::regex_search(library, match, pattern);
    } else if (applies) {
      std::istringstream statements(line);
      for (std::string statement; std::getline(statements, statement, ';');)
        addHint(hints, statement, match);
    }
    if (applies)
      hints.text += line + '\n';
  }
  return hints;
}

} // namespace metal2vulkan::differential
