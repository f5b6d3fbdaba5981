#include "lower/lanewise.h"

namespace metal2vulkan::lower {
namespace {

bool isNumeric(const llvm::Type* type) {
  return type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy();
}

} // namespace

bool haveOneLaneType(const IntrinsicCall& call, size_t count) {
  const llvm::Type* lane = call.operand(0)->getType()->getScalarType();
  for (size_t index = 1; index < count; ++index)
    if (call.operand(index)->getType()->getScalarType() != lane)
      return false;
  return isNumeric(lane);
}

ir::Values mapOperands(const IntrinsicCall& call, size_t count,
                       llvm::function_ref<ir::Value(Operands)> compute) {
  Context& context = call.context;
  const llvm::Type* shape = call.operand(0)->getType();
  llvm::SmallVector<Leaves, 4> columns;
  for (size_t index = 0; index < count; ++index) {
    llvm::Type* type = call.operand(index)->getType();
    if (!isNumeric(type) ||
        (type->isVectorTy() && shape->getWithNewType(type->getScalarType()) != type))
      return call.refuseForm();
    columns.push_back(context.leaves(call.operand(index)));
  }
  ir::Values results;
  for (size_t leaf = 0; leaf < columns.front().size() && !context.failure(); ++leaf) {
    const unsigned lanes = columns.front()[leaf]->type.lanes;
    llvm::SmallVector<Expr, 4> operands;
    for (const Leaves column : columns) {
      ir::Value value = column[column.size() == 1 ? 0 : leaf];
      operands.push_back(
          context.expr(value->type.isVector() ? value : context.builder.splat(value, lanes)));
    }
    results.push_back(compute(operands));
  }
  return results;
}

} // namespace metal2vulkan::lower
