#include "prepare/adapted_calls.h"

#include "air/reader.h"

namespace metal2vulkan::prepare {
namespace {

constexpr size_t kMaxParts = 1024;

uint64_t memberCount(const llvm::Type* type) {
  return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
}

llvm::Type* memberType(llvm::Type* type, unsigned index) {
  return type->getContainedType(type->isArrayTy() ? 0 : index);
}

bool appendLeafTypes(llvm::Type* type, TypeList& leaves, size_t& parts) {
  if (++parts > kMaxParts)
    return false;
  if (!type->isAggregateType()) {
    leaves.push_back(type);
    return true;
  }
  for (unsigned index = 0; index < memberCount(type); ++index)
    if (!appendLeafTypes(memberType(type, index), leaves, parts))
      return false;
  return true;
}

void takeApart(CodeBuilder& builder, llvm::Value* value, std::vector<llvm::Value*>& leaves) {
  if (!value->getType()->isAggregateType())
    return leaves.push_back(value);
  for (unsigned index = 0; index < memberCount(value->getType()); ++index)
    takeApart(builder, builder.CreateExtractValue(value, index), leaves);
}

llvm::Value* assemble(CodeBuilder& builder, llvm::Type* type,
                      llvm::ArrayRef<llvm::Value*>& leaves) {
  if (!type->isAggregateType())
    return leaves.consume_front();
  llvm::Value* whole = llvm::PoisonValue::get(type);
  for (unsigned index = 0; index < memberCount(type); ++index) {
    llvm::Value* member = assemble(builder, memberType(type, index), leaves);
    whole = builder.CreateInsertValue(whole, member, index);
  }
  return whole;
}

std::vector<llvm::Value*> repackAll(CodeBuilder& builder, llvm::ArrayRef<llvm::Value*> values,
                                    llvm::ArrayRef<llvm::Type*> types) {
  const auto typeOf = [](const llvm::Value* value) { return value->getType(); };
  if (llvm::equal(llvm::map_range(values, typeOf), types))
    return values;
  std::vector<llvm::Value*> leaves;
  for (llvm::Value* value : values)
    takeApart(builder, value, leaves);
  llvm::ArrayRef rest(leaves);
  std::vector<llvm::Value*> packed;
  for (llvm::Type* type : types)
    packed.push_back(assemble(builder, type, rest));
  return packed;
}

bool haveSameLeaves(llvm::ArrayRef<llvm::Type*> one, llvm::ArrayRef<llvm::Type*> other) {
  if (one == other)
    return true;
  const TypeList leaves = leafTypesOf(one);
  return !leaves.empty() && leaves == leafTypesOf(other);
}

} // namespace

TypeList leafTypesOf(llvm::ArrayRef<llvm::Type*> types) {
  TypeList leaves;
  size_t parts = 0;
  for (llvm::Type* type : types)
    if (!appendLeafTypes(type, leaves, parts))
      return {};
  return leaves;
}

bool hasLeaves(llvm::ArrayRef<llvm::Type*> parameters, size_t first, size_t count,
               const TypeList& leaves) {
  return first + count <= parameters.size() &&
         leafTypesOf(parameters.slice(first, count)) == leaves;
}

bool fits(llvm::FunctionType* call, const llvm::Function& callee) {
  return !call->isVarArg() && !callee.isVarArg() &&
         haveSameLeaves(call->getReturnType(), callee.getReturnType()) &&
         haveSameLeaves(call->params(), callee.getFunctionType()->params());
}

llvm::Value* repack(CodeBuilder& builder, llvm::Value* value, llvm::Type* type) {
  return repackAll(builder, value, type).front();
}

llvm::CallInst* callAdapted(CodeBuilder& builder, llvm::Function& callee,
                            llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::CallInst* call = builder.CreateCall(
      &callee, repackAll(builder, arguments, callee.getFunctionType()->params()));
  call->setCallingConv(callee.getCallingConv());
  return call;
}

void insertAt(CodeBuilder& builder, llvm::CallInst& call) {
  builder.SetInsertPoint(&call);
  builder.CollectMetadataToCopy(&call, air::positionKinds(call.getContext()));
}

void replaceCall(llvm::CallInst& call, llvm::Value* result) {
  if (!call.use_empty())
    call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

} // namespace metal2vulkan::prepare
