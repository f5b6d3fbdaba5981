#include "lower/specialization.h"

#include <llvm/IR/GlobalVariable.h>

namespace metal2vulkan::lower {
namespace {

constexpr uint32_t kMaxIndex = 0xFFFF;

ir::FunctionConstant declare(Context& context, const air::ConstantDeclaration& constant) {
  for (const ir::FunctionConstant& known : context.module.constants)
    if (known.index == constant.index && known.name == constant.name)
      return known;
  const uint32_t id = ir::kFunctionConstantIds + 2 * constant.index;
  ir::FunctionConstant declared{.name = constant.name.str(),
                                .typeName = constant.typeName.str(),
                                .index = constant.index,
                                .required = constant.required,
                                .ids = {id},
                                .definedId = id + 1};
  for (unsigned lane = 1; lane < context.keptLanes(constant.global->getValueType()); ++lane)
    declared.ids.push_back(ir::kConstantLaneIds + ir::kMaxLanes * constant.index + lane);
  return context.module.constants.emplace_back(std::move(declared));
}

/// The type in which the host gives a lane.
ir::Type hostTypeOf(const air::ConstantDeclaration& constant, ir::Type lane) {
  if (constant.typeName.starts_with("bool"))
    return ir::kBool;
  if (lane.isFloat())
    return ir::kF32;
  return lane.bits > 32 ? ir::kI64 : ir::kI32;
}

} // namespace

ir::Values readSpecialized(Context& context, const prepare::ConstantMarker& marker) {
  const air::ConstantDeclaration& constant = *marker.constant;
  const llvm::Type* type = constant.global->getValueType();
  if (constant.index > kMaxIndex || context.keptLanes(type) > ir::kMaxLanes) {
    context.refuse(code::kInvalidAir, "'" + constant.name + "' is not a valid function constant");
    return {};
  }
  ir::Builder& builder = context.builder;
  const ir::FunctionConstant declared = declare(context, constant);
  if (marker.isDefinedTest)
    return {builder.specializationConstant(declared.definedId, builder.boolean(false))};

  const ir::Type lane = context.scalarType(type);
  const ir::Type given = hostTypeOf(constant, lane);
  ir::Values lanes;
  for (const uint32_t id : declared.ids) {
    const Expr value = context.expr(builder.specializationConstant(id, builder.zero(given)));
    if (value.type() != given || given.isFloat() != lane.isFloat()) {
      context.requireConstants("the type of constant " + llvm::Twine(constant.index));
      return {};
    }
    lanes.push_back(lane.isFloat() ? value.toFloat(lane) : value.resized(lane.bits));
  }
  return context.fromLanes(type, lanes);
}

} // namespace metal2vulkan::lower
