#include "ir/branches.h"

#include "ir/expr.h"

namespace metal2vulkan::ir {

Values armConditions(Builder& builder, const Instruction& branch, Value operand) {
  const Expr selector(builder, operand);
  if (branch.op == Op::If)
    return {selector, !selector};
  Values conditions;
  Expr isListed(builder, builder.boolean(false));
  for (const std::vector<uint32_t>& cases : branch.construct().cases) {
    Expr matches(builder, builder.boolean(false));
    for (const uint32_t value : cases)
      matches = matches | (selector == value);
    conditions.push_back(matches);
    isListed = isListed | matches;
  }
  conditions.push_back(!isListed);
  return conditions;
}

} // namespace metal2vulkan::ir
