#include "air/type_checks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace metal2vulkan::air {
namespace {

/// Those of all levels, so it leaves room for the structs that hold the leaves.
constexpr uint64_t kMaxMembers = 2 * kMaxLeaves;

/// Counts the members of all levels, `times` over, but stops once they are too many.
void countMembers(const llvm::Type& type, uint64_t times, uint64_t& count) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type))
    count = llvm::SaturatingMultiplyAdd<uint64_t>(times, vector->getNumElements(), count);
  if (!type.isAggregateType())
    return;
  if (type.isArrayTy())
    times = llvm::SaturatingMultiply(times, std::max<uint64_t>(type.getArrayNumElements(), 1));
  for (const llvm::Type* member : type.subtypes()) {
    count = llvm::SaturatingAdd(count, times);
    if (count > kMaxMembers)
      return;
    countMembers(*member, times, count);
  }
}

Failure checkStored(const llvm::Type& type) {
  if (!type.isScalableTy())
    return std::nullopt;
  return makeError(code::kUnsupportedType, "scalable vectors are not supported",
                   "use vectors of a fixed length");
}

bool isPlain(const llvm::Type& type) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type))
    return vector->getNumElements() <= kMaxMembers;
  return !type.isAggregateType() && !type.isTargetExtTy() &&
         type.getTypeID() != llvm::Type::ScalableVectorTyID;
}

Failure checkValue(const llvm::Type& type) {
  if (hasTooManyMembers(type))
    return tooManyMembers();
  return checkStored(type);
}

} // namespace

Diagnostic tooManyMembers() {
  return makeError(code::kTooLarge, "a value has more than " + llvm::Twine(kMaxLeaves) + " members",
                   "pass it by reference");
}

bool hasTooManyMembers(const llvm::Type& type) {
  uint64_t count = 0;
  countMembers(type, 1, count);
  return count > kMaxMembers;
}

Failure checkTypesOfGlobals(const llvm::Module& module) {
  for (const llvm::GlobalVariable& global : module.globals()) {
    const llvm::Type& type = *global.getValueType();
    if (type.isScalableTy() || (global.hasInitializer() && !type.isSized()))
      return makeError(code::kInvalidAir, "the global '" + global.getName() + "' has no fixed size",
                       "give it a type that Metal has");
  }
  return std::nullopt;
}

Failure checkTypesOfBody(const llvm::Function& function) {
  llvm::SmallSetVector<const llvm::Type*, 8> ofValues;
  llvm::SmallSetVector<const llvm::Type*, 8> inMemory;
  const auto note = [](auto& types, const llvm::Type* type) {
    if (type && !isPlain(*type))
      types.insert(type);
  };
  for (const llvm::Argument& parameter : function.args()) {
    note(ofValues, parameter.getType());
    if (parameter.hasByValAttr())
      note(inMemory, parameter.getParamByValType());
  }
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    note(ofValues, instruction.getType());
    for (const llvm::Value* operand : instruction.operand_values())
      note(ofValues, operand->getType());
    if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      note(inMemory, local->getAllocatedType());
  }
  for (const llvm::Type* type : ofValues)
    if (Failure failure = checkValue(*type))
      return failure;
  for (const llvm::Type* type : inMemory)
    if (Failure failure = checkStored(*type))
      return failure;
  return std::nullopt;
}

} // namespace metal2vulkan::air
