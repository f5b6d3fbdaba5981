#include "lower/context.h"

#include "air/type_checks.h"
#include "lower/instructions.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Operator.h>

namespace metal2vulkan::lower {

Context::Context(ir::Module& target, const air::EntryPoint& entryPoint,
                 const prepare::Prepared& preparedCode, const Options& translationOptions)
    : module(target), builder(target), entry(entryPoint), prepared(preparedCode),
      options(translationOptions), layout(entry.function->getDataLayout()),
      roots(entry, prepared.functions),
      hasMatrices_(llvm::any_of(*entry.function->getParent(), [](const llvm::Function& function) {
        return function.getName().starts_with("air.simdgroup_matrix");
      })) {}

void Context::refuse(std::string_view code, const llvm::Twine& message, const llvm::Twine& hint) {
  refuse(makeError(code, message, hint));
}

void Context::refuse(Diagnostic error) {
  if (failure_)
    return;
  if (current) {
    error.location = air::locationOf(*current);
    error.airLine = air::airLineOf(*current);
  }
  failure_ = std::move(error);
}

void Context::requireConstants(const llvm::Twine& whatDependsOnThem) {
  std::string names;
  for (const air::ConstantDeclaration& constant : entry.constants)
    if (constant.global->isExternallyInitialized() || !constant.global->hasInitializer())
      names += (names.empty() ? " (" : ", ") + constant.name.str();
  refuse(code::kConstantRequired, whatDependsOnThem + " depends on a function constant",
         "give values to the function's constants" + names + (names.empty() ? "" : ")") +
             ", or fold the unset ones as undefined");
}

bool Context::isMatrix(const llvm::Type* type) const {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return hasMatrices_ && vector && vector->getNumElements() == kMatrixLanes;
}

unsigned Context::keptLanes(const llvm::Type* type) const {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  if (!vector)
    return 1;
  return isMatrix(type) ? kMatrixLanesPerThread : vector->getNumElements();
}

ir::Type Context::scalarType(const llvm::Type* type) {
  const llvm::Type* scalar = type->getScalarType();
  if (scalar->isIntegerTy(1))
    return ir::kBool;
  if (scalar->isIntegerTy() && scalar->getIntegerBitWidth() <= 64)
    return ir::intType(scalar->getIntegerBitWidth());
  if (scalar->isFloatTy())
    return ir::kF32;
  if (scalar->isHalfTy())
    return ir::kF16;
  if (scalar->isBFloatTy())
    return ir::kBF16;
  std::string name;
  llvm::raw_string_ostream stream(name);
  type->print(stream, /*IsForDebug=*/false, /*NoDetails=*/true);
  refuse(code::kUnsupportedType, "the type '" + name + "' is not supported",
         "use half, bfloat, float and integers of at most 64 bits");
  return ir::kI32;
}

void Context::appendLeafTypes(const llvm::Type* type, LeafTypes& types) {
  if (types.size() > air::kMaxLeaves || keptLanes(type) > air::kMaxLeaves ||
      (type->isArrayTy() && type->getArrayNumElements() > air::kMaxLeaves)) {
    refuse(air::tooManyMembers());
  } else if (type->isPointerTy()) {
    types.append({ir::kI32, ir::kI32, ir::kI64});
  } else if (type->isStructTy()) {
    for (const llvm::Type* member : type->subtypes())
      appendLeafTypes(member, types);
  } else if (type->isArrayTy()) {
    for (uint64_t index = 0; index < type->getArrayNumElements() && !failure_; ++index)
      appendLeafTypes(type->getArrayElementType(), types);
  } else if (!type->isVoidTy()) {
    const unsigned count = keptLanes(type);
    if (count > ir::kMaxLanes || isMatrix(type))
      types.append(count, scalarType(type));
    else
      types.push_back(scalarType(type).withLanes(count));
  }
}

LeafTypes Context::leafTypes(const llvm::Type* type) {
  LeafTypes types;
  appendLeafTypes(type, types);
  return types;
}

ir::Values Context::zeros(const llvm::Type* type) {
  ir::Values values;
  for (const ir::Type leaf : leafTypes(type))
    values.push_back(builder.zero(leaf));
  return values;
}

ir::Values Context::lowerConstant(const llvm::Constant& constant) {
  const llvm::Type* type = constant.getType();
  if (type->isPointerTy()) {
    ir::Values pointer = zeros(type);
    if (const RootSet& set = roots.of(&constant); !set.empty())
      pointer[0] = builder.word(set.front());
    return pointer;
  }
  // Any value will do for undef; zero gives the same result everywhere.
  if (llvm::isa<llvm::UndefValue, llvm::ConstantAggregateZero>(constant))
    return zeros(type);
  if (!type->isAggregateType() && !type->isVectorTy()) {
    const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant);
    const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant);
    if (!integer && !real)
      return zeros(type);
    const llvm::APInt bits = integer ? integer->getValue() : real->getValue().bitcastToAPInt();
    return {builder.constant(scalarType(type), bits.getLimitedValue())};
  }
  ir::Values members;
  for (unsigned index = 0; const llvm::Constant* member = constant.getAggregateElement(index);
       ++index)
    llvm::append_range(members, leaves(member));
  return type->isVectorTy() ? fromLanes(type, members) : members;
}

Leaves Context::leaves(const llvm::Value* value) {
  if (const auto known = leaves_.find(value); known != leaves_.end())
    return known->second;
  const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  if (!constant)
    return leaves_[value] = Leaves(zeros(value->getType())).copy(storage_);
  const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(constant);
  const ir::Values lowered = expression && expression->getOpcode() != llvm::Instruction::IntToPtr
                                 ? lowerOperator(*this, *llvm::cast<llvm::Operator>(expression))
                                 : lowerConstant(*constant);
  // What took instructions is valid only where they stand.
  const Leaves stored = Leaves(lowered).copy(storage_);
  if (llvm::all_of(stored, [](ir::Value leaf) { return leaf->isConstant(); }))
    leaves_[value] = stored;
  return stored;
}

Expr Context::value(const llvm::Value* value) {
  const Leaves all = leaves(value);
  if (all.size() == 1)
    return expr(all.front());
  refuse(code::kUnsupportedType, "an operand must be a scalar or a vector of at most four lanes");
  return word(0);
}

ir::Values Context::lanes(const llvm::Value* value) {
  ir::Values all;
  for (ir::Value leaf : leaves(value))
    llvm::append_range(all, builder.lanesOf(leaf));
  return all;
}

ir::Values Context::fromLanes(const llvm::Type* type, Leaves lanes) {
  const unsigned count = keptLanes(type);
  if (failure_ || lanes.size() < count)
    return zeros(type);
  if (count > ir::kMaxLanes || isMatrix(type))
    return ir::Values(lanes.take_front(count));
  return {builder.construct(lanes.take_front(count))};
}

void Context::define(const llvm::Value* value, Leaves leaves) {
  leaves_[value] = leaves.copy(storage_);
}

const air::Intrinsic* Context::intrinsicOf(const llvm::Function& callee) {
  const auto [place, isNew] = intrinsics_.try_emplace(&callee);
  if (isNew)
    if (auto intrinsic = air::decodeIntrinsic(callee.getName()))
      place->second = std::make_unique<air::Intrinsic>(std::move(*intrinsic));
  return place->second.get();
}

} // namespace metal2vulkan::lower
