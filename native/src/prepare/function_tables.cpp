#include "prepare/function_tables.h"

#include "air/reader.h"

namespace metal2vulkan::prepare {
namespace {

using air::IntrinsicId;
using air::TypeLayout;

constexpr llvm::StringLiteral kUnlinkedCall = "air.unlinked_call";
constexpr uint32_t kAddressBytes = 8;
constexpr uint32_t kTableBufferBytes = kTableBuffers * kAddressBytes;

TypeLayout word(const char* name, uint32_t offset, uint32_t arrayLength = 0) {
  return {name, "uint", offset, 4, arrayLength, {}, {}};
}

TypeLayout address(const char* name, uint32_t arrayLength = 0) {
  return {name, "ulong", 0, kAddressBytes, arrayLength, {}, {}};
}

/// The last array of each goes on to the end of the buffer.
std::optional<TypeLayout> layoutOf(llvm::StringRef role) {
  TypeLayout layout{.typeName = role.str()};
  std::vector<TypeLayout>& members = layout.members;
  if (role == "visible_function_table" || role == "intersection_function_table") {
    const bool hasBuffers = role.starts_with("intersection");
    const uint32_t start = hasBuffers ? kTableBufferBytes : 0;
    if (hasBuffers)
      members.push_back(address("buffers", kTableBuffers));
    members.push_back(word("size", start));
    members.push_back(word("functions", start + 4, 1));
  } else if (role.ends_with("acceleration_structure")) {
    layout.typeName = "acceleration_structure";
    members.push_back(address("address"));
    members.push_back(
        {"geometries",
         "geometry_record",
         kAddressBytes,
         24,
         1,
         {},
         {address("primitiveData"), word("primitiveDataStride", 8), word("geometryTableOffset", 12),
          word("instanceTableOffset", 16), word("userInstanceId", 20)}});
  } else {
    return std::nullopt;
  }
  layout.size = members.back().offset + members.back().size;
  return layout;
}

llvm::Value* loadWord(CodeBuilder& builder, llvm::Value* table, llvm::Value* index) {
  llvm::Type* type = builder.getInt32Ty();
  return builder.CreateAlignedLoad(type, builder.CreateGEP(type, table, index), llvm::Align(4));
}

} // namespace

void describeAsBuffer(air::Argument& argument) {
  std::optional<TypeLayout> layout = layoutOf(argument.role);
  if (!layout)
    return;
  argument.role = "buffer";
  argument.layout = std::move(*layout);
  argument.mayHoldAddresses = true;
}

void expandTableQuery(llvm::CallInst& call, const air::Intrinsic& intrinsic) {
  llvm::Type* type = call.getType();
  if (intrinsic.id == IntrinsicId::NullTable && type->isPointerTy())
    return replaceCall(call, llvm::Constant::getNullValue(type));
  if (call.arg_size() != 1 || !call.getArgOperand(0)->getType()->isPointerTy())
    return;
  llvm::Value* table = call.getArgOperand(0);
  CodeBuilder builder(call.getContext());
  insertAt(builder, call);
  if (intrinsic.id == IntrinsicId::IsNullTable && type->isIntegerTy(1))
    replaceCall(call, builder.CreateIsNull(table));
  else if (intrinsic.id == IntrinsicId::VisibleTableSize && type->isIntegerTy(32))
    replaceCall(call, loadWord(builder, table, builder.getInt32(0)));
  else if (intrinsic.id == IntrinsicId::IntersectionTableSize && type->isIntegerTy(32))
    replaceCall(call, loadWord(builder, table, builder.getInt32(kTableBufferBytes / 4)));
}

void expandTableLookup(llvm::CallInst& call, const LinkedFunctions& functions) {
  llvm::Value* table = call.getArgOperand(0);
  llvm::Value* index = call.getArgOperand(1);
  if (!table->getType()->isPointerTy() || !index->getType()->isIntegerTy(32) ||
      !call.getType()->isPointerTy())
    return;
  CodeBuilder builder(call.getContext());
  insertAt(builder, call);
  llvm::Value* id = loadWord(builder, table, builder.CreateAdd(index, builder.getInt32(1)));
  llvm::Value* pointer = llvm::Constant::getNullValue(call.getType());
  for (const TableFunction& linked : functions) {
    if (llvm::Function* function = linked.signature.function; function->getType() == call.getType())
      pointer = builder.CreateSelect(builder.CreateICmpEQ(id, builder.getInt32(linked.id)),
                                     function, pointer);
  }
  replaceCall(call, pointer);
}

void expandIndirectCall(llvm::CallInst& call, llvm::ArrayRef<llvm::Function*> targets) {
  llvm::LLVMContext& context = call.getContext();
  llvm::Module& module = *call.getModule();
  llvm::Value* pointer = call.getCalledOperand();
  llvm::Type* result = call.getType();
  llvm::SmallVector<llvm::Value*> operands(call.args());
  operands.push_back(pointer);
  TypeList types;
  for (const llvm::Value* operand : operands)
    types.push_back(operand->getType());

  // A function of its own, which the inliner takes apart.
  auto* dispatch = llvm::Function::Create(llvm::FunctionType::get(result, types, false),
                                          llvm::Function::InternalLinkage, "dispatch", module);
  llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(dispatch->args()));
  llvm::Value* wanted = arguments.pop_back_val();
  CodeBuilder builder(llvm::BasicBlock::Create(context, "", dispatch));
  const auto leave = [&](llvm::Value* value) {
    builder.Insert(llvm::ReturnInst::Create(context, result->isVoidTy() ? nullptr : value));
  };
  for (llvm::Function* target : targets) {
    if (target->getType() != pointer->getType() || !fits(call.getFunctionType(), *target))
      continue;
    auto* found = llvm::BasicBlock::Create(context, "", dispatch);
    auto* next = llvm::BasicBlock::Create(context, "", dispatch);
    builder.CreateCondBr(builder.CreateICmpEQ(wanted, target), found, next);
    builder.SetInsertPoint(found);
    leave(repack(builder, callAdapted(builder, *target, arguments), result));
    builder.SetInsertPoint(next);
  }
  leave(result->isVoidTy() ? nullptr : llvm::Constant::getNullValue(result));

  insertAt(builder, call);
  if (dispatch->size() == 1)
    builder.CreateCall(module.getOrInsertFunction(kUnlinkedCall, builder.getVoidTy()));
  replaceCall(call, builder.CreateCall(dispatch, operands));
}

std::optional<Diagnostic> warnOfUnlinkedCalls(llvm::ArrayRef<llvm::Function*> functions) {
  const llvm::Function* marker = functions.front()->getParent()->getFunction(kUnlinkedCall);
  if (!marker)
    return std::nullopt;
  for (const llvm::User* user : marker->users()) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (!call || !llvm::is_contained(functions, call->getFunction()))
      continue;
    Diagnostic warning =
        makeError(code::kNoLinkedFunction,
                  "no linked function fits a call through a table or a pointer, so it does nothing",
                  "if the call is ever made, add the library that has its visible functions");
    warning.severity = Severity::Warning;
    warning.location = air::locationOf(*call);
    warning.airLine = air::airLineOf(*call);
    return warning;
  }
  return std::nullopt;
}

} // namespace metal2vulkan::prepare
