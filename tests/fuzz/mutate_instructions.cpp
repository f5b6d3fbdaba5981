// LLVM's own mutations, and those that aim at AIR: its pointers, and its intrinsics, of which the
// verifier knows nothing.

#include "mutator.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/FuzzMutate/IRMutator.h>
#include <llvm/FuzzMutate/RandomIRBuilder.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Local.h>

namespace metal2vulkan::fuzz {
namespace {

using llvm::Instruction;
using llvm::Type;
using llvm::Value;

/// Changes the code at one instruction.
class Mutation {
public:
  Mutation(Instruction& place, Random& random)
      : place_(place), module_(*place.getModule()), builder_(&place), random_(random) {
    llvm::Function& function = *place.getFunction();
    const llvm::DominatorTree dominators(function);
    const auto note = [&](Value& value) {
      if (dominators.dominates(&value, &place))
        (value.getType()->isPointerTy() ? pointers_ : values_).push_back(&value);
    };
    llvm::for_each(module_.globals(), note);
    llvm::for_each(function.args(), note);
    llvm::for_each(llvm::instructions(function), note);
    llvm::BasicBlock& top = function.getEntryBlock();
    if (pointers_.empty() || random.oneIn(8))
      pointers_.push_back(llvm::IRBuilder<>(&top, top.begin()).CreateAlloca(anyType()));
  }

  void apply() {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&place_);
    if (call && call->getCalledFunction() && !call->getCalledFunction()->isIntrinsic() &&
        random_.oneIn(2))
      return retypeCall(*call);
    if (place_.isTerminator() && random_.oneIn(2))
      return addJump();
    switch (random_.below(8)) {
    case 0:
      return keep(valueOf(anyType()));
    case 1:
      return keep(castOf(valueOf(anyType())));
    case 2:
      return copyBlock();
    case 3:
      return keep(comparePointers());
    case 4:
      return cloneAnother();
    default:
      return replaceOperand();
    }
  }

  void applyLlvmStrategy() {
    llvm::RandomIRBuilder builder(static_cast<int>(random_.below(1U << 30U)),
                                  {builder_.getInt1Ty(), builder_.getInt32Ty(),
                                   builder_.getInt64Ty(), builder_.getFloatTy()});
    llvm::BasicBlock& block = *place_.getParent();
    switch (random_.below(5)) {
    case 0:
      return llvm::InjectorIRStrategy().mutate(block, builder);
    case 1:
      return llvm::InsertCFGStrategy().mutate(block, builder);
    case 2:
      return llvm::InsertPHIStrategy().mutate(block, builder);
    case 3:
      return llvm::ShuffleBlockStrategy().mutate(block, builder);
    default:
      return llvm::InstModificationIRStrategy().mutate(place_, builder);
    }
  }

private:
  Type* anyType() {
    llvm::SMDiagnostic fault;
    return llvm::parseType(randomType(random_), fault, module_);
  }

  Value* pointer() {
    Value* base = random_.among(pointers_);
    if (!random_.oneIn(4))
      return base;
    if (random_.oneIn(2)) {
      Value* condition = valueOf(builder_.getInt1Ty());
      return builder_.CreateSelect(condition, base, valueOf(base->getType()));
    }
    Value* index = valueOf(builder_.getIntNTy(8U << random_.below(4)));
    return builder_.CreateGEP(anyType(), base, index);
  }

  Value* valueOf(Type* type) {
    if (random_.oneIn(8))
      return random_.oneIn(2) ? llvm::UndefValue::get(type) : llvm::Constant::getNullValue(type);
    if (type->isPointerTy() && random_.oneIn(2))
      return builder_.CreatePointerBitCastOrAddrSpaceCast(pointer(), type);
    const auto fitting =
        llvm::filter_to_vector(values_, [&](Value* it) { return it->getType() == type; });
    if (!fitting.empty() && !random_.oneIn(4))
      return random_.among(fitting);
    Value* source = pointer();
    const llvm::Align alignment(1U << random_.below(5));
    return builder_.CreateAlignedLoad(type, source, alignment, random_.oneIn(16));
  }

  void keep(Value* value) {
    if (value->getType()->isSized())
      builder_.CreateStore(value, pointer());
  }

  Value* castOf(Value* value) {
    constexpr unsigned kCasts = Instruction::CastOpsEnd - Instruction::CastOpsBegin;
    for (unsigned attempt = 0; attempt < 200; ++attempt) {
      Type* type = anyType();
      const auto cast = Instruction::CastOps(Instruction::CastOpsBegin + random_.below(kCasts));
      if (llvm::CastInst::castIsValid(cast, value, type))
        return builder_.CreateCast(cast, value, type);
    }
    return value;
  }

  Value* comparePointers() {
    Value* left = pointer();
    Value* right = valueOf(left->getType());
    return random_.oneIn(2) ? builder_.CreateICmpEQ(left, right)
                            : builder_.CreateICmpULT(left, right);
  }

  void copyBlock() {
    Value* size =
        random_.oneIn(4) ? valueOf(builder_.getInt64Ty()) : builder_.getInt64(random_.below(40));
    Value* destination = pointer();
    if (random_.oneIn(3))
      builder_.CreateMemSet(destination, valueOf(builder_.getInt8Ty()), size, llvm::Align(1));
    else
      builder_.CreateMemCpy(destination, llvm::Align(1), pointer(), llvm::Align(1), size);
  }

  void replaceOperand() {
    if (place_.getNumOperands() == 0)
      return;
    llvm::Use& operand = place_.getOperandUse(random_.below(place_.getNumOperands()));
    if (operand->getType()->isSized() &&
        llvm::canReplaceOperandWithVariable(&place_, operand.getOperandNo()))
      operand.set(valueOf(operand->getType()));
  }

  /// Brings barriers, samples and the like into other branches and loops.
  void cloneAnother() {
    const auto calls =
        llvm::filter_to_vector(llvm::make_pointer_range(llvm::instructions(*place_.getFunction())),
                               llvm::IsaPred<llvm::CallInst, llvm::BinaryOperator, llvm::CmpInst>);
    if (calls.empty())
      return;
    Instruction* clone = random_.among(calls)->clone();
    for (llvm::Use& operand : clone->operands())
      if (llvm::isa<Instruction>(operand) && !llvm::is_contained(pointers_, operand))
        operand.set(valueOf(operand->getType()));
    keep(builder_.Insert(clone));
  }

  void retypeCall(llvm::CallInst& call) {
    auto operands = llvm::to_vector_of<Value*>(call.args());
    Type* result = call.getType();
    const size_t changed = random_.below(operands.size() + 2);
    if (changed < operands.size())
      operands[changed] = valueOf(anyType());
    else if (changed == operands.size() || operands.empty())
      result = random_.oneIn(8) ? builder_.getVoidTy() : anyType();
    else
      operands.erase(operands.begin() + random_.below(operands.size()));
    const auto types = llvm::map_to_vector(operands, [](Value* it) { return it->getType(); });
    // The name gets a number as one more suffix.
    auto* callee = llvm::Function::Create(llvm::FunctionType::get(result, types, false),
                                          llvm::Function::ExternalLinkage,
                                          call.getCalledFunction()->getName(), module_);
    keep(builder_.CreateCall(callee, operands));
  }

  /// The new edge may make a loop, or a second way into one.
  void addJump() {
    llvm::BasicBlock* source = place_.getParent();
    Value* condition = valueOf(builder_.getInt1Ty());
    llvm::BasicBlock* rest = source->splitBasicBlock(&place_);
    llvm::BasicBlock* target = random_.among(
        llvm::to_vector(llvm::make_pointer_range(llvm::drop_begin(*source->getParent()))));
    source->getTerminator()->eraseFromParent();
    llvm::IRBuilder<>(source).CreateCondBr(condition, target, rest);
    for (llvm::PHINode& phi : target->phis())
      phi.addIncoming(llvm::Constant::getNullValue(phi.getType()), source);
  }

  Instruction& place_;
  llvm::Module& module_;
  llvm::IRBuilder<> builder_;
  Random& random_;
  /// Those that the place can use.
  std::vector<Value*> pointers_;
  std::vector<Value*> values_;
};

} // namespace

void mutateInstructions(llvm::Module& module, Random& random) {
  const bool onlyCalls = random.oneIn(3);
  std::vector<Instruction*> places;
  for (llvm::Function& function : module)
    for (Instruction& instruction : llvm::instructions(function))
      if (onlyCalls ? llvm::isa<llvm::CallInst>(instruction)
                    : !llvm::isa<llvm::PHINode>(instruction))
        places.push_back(&instruction);
  if (places.empty())
    return;
  Mutation mutation(*random.among(places), random);
  if (random.oneIn(4))
    mutation.applyLlvmStrategy();
  else
    mutation.apply();
}

} // namespace metal2vulkan::fuzz
