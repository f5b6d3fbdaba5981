#include "compiler.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

#include <bit>

using namespace llvm;

namespace metal2vulkan::reference {
namespace {

/// Whether an integer goes on to become a pointer.
bool becomesPointer(const Value& value, unsigned depth = 0) {
  return depth < 4 && any_of(
                          value.users(),
                          [&](const User* user) {
                            const bool passesOn = isa<PHINode, SelectInst, FreezeInst>(user) ||
                                                  Operator::getOpcode(user) == Instruction::Add;
                            return isa<IntToPtrInst>(user) ||
                                   (passesOn && user->getOperand(0) == &value &&
                                    becomesPointer(*user, depth + 1));
                          });
}

bool loadsPointer(const Instruction& instruction) {
  return isa<LoadInst>(instruction) && instruction.getType()->isIntegerTy(64) &&
         becomesPointer(instruction);
}

bool holdsComputedLane(const Value* value) {
  if (const auto* insert = dyn_cast<InsertElementInst>(value))
    return holdsComputedLane(insert->getOperand(1)) || holdsComputedLane(insert->getOperand(0));
  return isa<BinaryOperator, FPTruncInst, FPExtInst>(value);
}

bool showsBitsOfComputedReal(const Instruction& instruction) {
  if (!isa<BitCastInst>(instruction))
    return false;
  const Value* source = instruction.getOperand(0);
  return holdsComputedLane(source) && source->getType()->isFPOrFPVectorTy() &&
         instruction.getType()->isIntOrIntVectorTy() &&
         source->getType()->getScalarSizeInBits() == instruction.getType()->getScalarSizeInBits();
}

bool isShared(const Value* pointer) {
  const auto space = static_cast<Space>(pointer->getType()->getPointerAddressSpace());
  return space == Space::Device || space == Space::Threadgroup;
}

/// Whether lanes can see one another at all. If not, each thread runs to its end in one go.
bool needsLockstep(const Compilation& compilation) {
  for (Function* function : compilation.functions)
    for (Instruction& instruction : instructions(*function)) {
      if (const auto* call = dyn_cast<CallInst>(&instruction);
          call &&
          isCollective(call->getCalledOperand()->getName(), compilation.program.signature.stage))
        return true;
      for (const Value* operand : instruction.operands())
        if (operand->getType()->isPointerTy() &&
            static_cast<Space>(operand->getType()->getPointerAddressSpace()) == Space::Threadgroup)
          return true;
    }
  return false;
}

class Instrumenter {
public:
  Instrumenter(Compilation& compilation, Arithmetic arithmetic)
      : compilation_(compilation), program_(compilation.program), arithmetic_(arithmetic),
        layout_(compilation.module.getDataLayout()), builder_(compilation.module.getContext()) {}

  void run(Function& function, bool lockstep, bool countBlocks) {
    lockstep_ = lockstep;
    std::vector<std::pair<BasicBlock*, std::vector<Instruction*>>> blocks;
    for (BasicBlock& block : function) {
      blocks.emplace_back(&block, std::vector<Instruction*>());
      for (Instruction& instruction : block)
        blocks.back().second.push_back(&instruction);
    }
    for (auto& [block, original] : blocks) {
      inStep_ = false;
      builder_.SetInsertPoint(block->getFirstInsertionPt());
      if (countBlocks)
        builder_.CreateStore(builder_.getInt8(1),
                             compilation_.hostAddress(&program_.blocksRun[nextBlock_++]));
      for (Instruction* instruction : original)
        rewrite(*instruction);
    }
    limitLoops(function);
  }

private:
  void rewrite(Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    const bool fast = isa<FPMathOperator>(instruction) && instruction.hasAllowReciprocal();
    instruction.dropPoisonGeneratingAnnotations();
    instruction.dropUnknownNonDebugMetadata();
    if (isa<FPMathOperator>(instruction))
      instruction.copyFastMathFlags(FastMathFlags());
    replaceUndefinedOperands(instruction);
    if (Value* replacement = replace(instruction, fast)) {
      if (!instruction.getType()->isVoidTy())
        instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    }
  }

  /// Gives what stands for the instruction, or null if it stays.
  Value* replace(Instruction& instruction, bool fast) {
    switch (instruction.getOpcode()) {
    case Instruction::Alloca:
      return addLocal(cast<AllocaInst>(instruction));
    case Instruction::GetElementPtr:
      // The offset is computed here, while the module still has AIR's data layout.
      return builder_.CreatePtrAdd(instruction.getOperand(0),
                                   emitGEPOffset(&builder_, layout_, &instruction, true));
    case Instruction::Load:
    case Instruction::Store:
      checkAccess(instruction);
      return nullptr;
    case Instruction::Call:
      return replaceCall(cast<CallInst>(instruction), fast);
    case Instruction::FAdd:
    case Instruction::FSub:
    case Instruction::FMul:
    case Instruction::FDiv:
      if (arithmetic_ == Arithmetic::Native)
        return nullptr;
      [[fallthrough]];
    case Instruction::FRem:
    case Instruction::FPToSI:
    case Instruction::FPToUI:
      return callRuntime(std::string("llvm.") + instruction.getOpcodeName(), instruction.getType(),
                         SmallVector<Value*>(instruction.operands()), fast);
    case Instruction::UDiv:
    case Instruction::SDiv:
    case Instruction::URem:
    case Instruction::SRem:
      guardDivision(instruction);
      return nullptr;
    case Instruction::Shl:
    case Instruction::LShr:
    case Instruction::AShr:
      return guardShift(instruction);
    case Instruction::ExtractElement:
    case Instruction::InsertElement:
      return guardLane(instruction);
    case Instruction::BitCast:
      return hideNanBits(instruction);
    case Instruction::ShuffleVector:
      return fillUnusedLanes(cast<ShuffleVectorInst>(instruction));
    case Instruction::Unreachable:
      callRuntime("llvm.trap", builder_.getVoidTy(), {}, false);
      return leave(*instruction.getFunction());
    case Instruction::AtomicRMW:
    case Instruction::AtomicCmpXchg:
      throw Error("an LLVM atomic instruction");
    default:
      return nullptr;
    }
  }

  /// What stands for a call that is dropped.
  Value* nothing(Type* type) {
    return type->isVoidTy() ? builder_.getFalse() : Constant::getNullValue(type);
  }

  Value* garbage(Type* type) {
    if (layout_.getTypeStoreSize(type) > kGarbageSize)
      return Constant::getNullValue(type);
    if (type->isIntOrIntVectorTy(1))
      return builder_.CreateTrunc(garbage(type->getWithNewBitWidth(8)), type);
    return builder_.CreateAlignedLoad(type, compilation_.hostAddress(program_.registers.garbage),
                                      Align(1));
  }

  void replaceUndefinedOperands(Instruction& instruction) {
    // A shuffle seldom selects from its undefined operand.
    if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction);
        shuffle &&
        all_of(shuffle->getShuffleMask(),
               [&](int lane) {
                 return lane <
                        static_cast<int>(valueTypeOf(shuffle->getOperand(0)->getType()).lanes);
               }) &&
        !isa<Constant>(shuffle->getOperand(0)))
      return;
    auto* phi = dyn_cast<PHINode>(&instruction);
    for (Use& use : instruction.operands()) {
      auto* constant = dyn_cast<Constant>(use.get());
      if (constant == nullptr ||
          !(isa<UndefValue>(constant) || constant->containsUndefOrPoisonElement()))
        continue;
      const IRBuilder<>::InsertPointGuard restore(builder_);
      if (phi != nullptr)
        builder_.SetInsertPoint(phi->getIncomingBlock(use)->getTerminator());
      Value* value = garbage(constant->getType());
      if (!isa<UndefValue>(constant))
        for (unsigned lane = 0; Constant* element = constant->getAggregateElement(lane); ++lane)
          if (!isa<UndefValue>(element))
            value = builder_.CreateInsertElement(value, element, lane);
      if (phi != nullptr)
        phi->setIncomingValueForBlock(phi->getIncomingBlock(use), value);
      else
        use.set(value);
    }
  }

  Value* fillUnusedLanes(ShuffleVectorInst& shuffle) {
    if (!is_contained(shuffle.getShuffleMask(), PoisonMaskElem))
      return nullptr;
    SmallVector<int> mask;
    const auto lanes = static_cast<int>(shuffle.getShuffleMask().size());
    for (int lane = 0; lane < lanes; ++lane)
      mask.push_back(shuffle.getMaskValue(lane) == PoisonMaskElem ? lanes + lane : lane);
    return builder_.CreateShuffleVector(builder_.Insert(shuffle.clone()),
                                        garbage(shuffle.getType()), mask);
  }

  Value* guardShift(Instruction& shift) {
    Value* amount = shift.getOperand(1);
    Type* type = shift.getType();
    Value* fits =
        builder_.CreateICmpULT(amount, ConstantInt::get(type, type->getScalarSizeInBits()));
    if (auto* known = dyn_cast<Constant>(fits); known && known->isAllOnesValue())
      return nullptr;
    return builder_.CreateSelect(fits, builder_.Insert(shift.clone()), garbage(type));
  }

  Value* guardLane(Instruction& instruction) {
    Value* lane = instruction.getOperand(instruction.getNumOperands() - 1);
    if (isa<ConstantInt>(lane))
      return nullptr;
    Value* fits = builder_.CreateICmpULT(
        builder_.CreateZExt(lane, builder_.getInt64Ty()),
        builder_.getInt64(valueTypeOf(instruction.getOperand(0)->getType()).lanes));
    return builder_.CreateSelect(fits, builder_.Insert(instruction.clone()),
                                 garbage(instruction.getType()));
  }

  /// Nothing says which NaN an operation gives.
  Value* hideNanBits(Instruction& cast) {
    Value* real = cast.getOperand(0);
    Type* type = cast.getType();
    if (!castsOfComputedReals_.contains(&cast))
      return nullptr;
    const APInt quiet =
        APFloat::getQNaN(real->getType()->getScalarType()->getFltSemantics()).bitcastToAPInt();
    return builder_.CreateSelect(builder_.CreateFCmpUNO(real, real),
                                 builder_.CreateOr(garbage(type), ConstantInt::get(type, quiet)),
                                 builder_.Insert(cast.clone()));
  }

  void guardDivision(Instruction& division) {
    Type* type = division.getType();
    Value* divisor = division.getOperand(1);
    Value* undefined = builder_.CreateIsNull(divisor);
    if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem) {
      Constant* least =
          ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
      undefined =
          builder_.CreateSelect(builder_.CreateICmpEQ(divisor, Constant::getAllOnesValue(type)),
                                builder_.CreateICmpEQ(division.getOperand(0), least), undefined);
    }
    if (auto* known = dyn_cast<Constant>(undefined); known && known->isNullValue())
      return;
    callRuntime("reference.check_division", builder_.getVoidTy(), {undefined}, false);
    division.setOperand(1, builder_.CreateSelect(undefined, ConstantInt::get(type, 1), divisor));
  }

  Value* addLocal(AllocaInst& local) {
    const std::optional<TypeSize> size = local.getAllocationSize(layout_);
    if (!size)
      throw Error("a local of run-time size");
    program_.variables.push_back({.name = "a local of " + local.getFunction()->getName().str(),
                                  .space = Space::Thread,
                                  .size = static_cast<uint32_t>(*size),
                                  .frameOffset = program_.reserveFrame(2 * size->getFixedValue()),
                                  .initial = {}});
    return builder_.CreateIntToPtr(builder_.getInt64(addressOf(program_.variables.size())),
                                   local.getType());
  }

  /// Lanes wait for one another before every shared access, but a run of loads needs that once.
  void keepInStep(bool writes) {
    if (lockstep_ && (writes || !inStep_))
      builder_.CreateCall(compilation_.yieldMarker(), builder_.getInt32(kNoCallee));
    inStep_ = !writes;
  }

  Value* callHook(const void* hook, Type* result, SmallVector<Value*> operands) {
    operands.insert(operands.begin(),
                    builder_.CreateLoad(builder_.getPtrTy(),
                                        compilation_.hostAddress(&program_.registers.machine)));
    SmallVector<Type*> types;
    for (const Value* operand : operands)
      types.push_back(operand->getType());
    return builder_.CreateCall(FunctionType::get(result, types, false),
                               compilation_.hostAddress(hook), operands);
  }

  void checkAccess(Instruction& instruction) {
    const bool isStore = isa<StoreInst>(instruction);
    Value* pointer = getLoadStorePointerOperand(&instruction);
    Type* type = getLoadStoreType(&instruction);
    Access access{.size = static_cast<uint32_t>(layout_.getTypeStoreSize(type)),
                  .alignment = static_cast<uint16_t>(getLoadStoreAlignment(&instruction).value()),
                  .scalar = valueTypeOf(type).scalar,
                  .isStore = isStore,
                  .isSynchronized = instruction.isVolatile()};
    if (access.size > kGarbageSize)
      throw Error("an access of more than a kibibyte");
    if (access.scalar == Scalar::None || access.size % byteSize(access.scalar) != 0)
      access.scalar = Scalar::Int8;
    if (pointers_.contains(&instruction))
      access.scalar = Scalar::Address;
    if (isShared(pointer))
      keepInStep(isStore);
    Value* host = callHook(reinterpret_cast<const void*>(&hooks::access), builder_.getPtrTy(),
                           {builder_.CreatePtrToInt(pointer, builder_.getInt64Ty()),
                            builder_.getInt64(std::bit_cast<uint64_t>(access))});
    instruction.setOperand(isStore ? 1 : 0, host);
    setLoadStoreAlignment(&instruction, Align(1));
  }

  Value* replaceCall(CallInst& call, bool fast) {
    call.setAttributes({});
    call.setTailCallKind(CallInst::TCK_None);
    const auto* function = dyn_cast<Function>(call.getCalledOperand());
    if (function == nullptr) {
      callRuntime("an indirect call", builder_.getVoidTy(), {}, false);
      return nothing(call.getType());
    }
    if (!function->isDeclaration()) {
      inStep_ = false;
      return nullptr;
    }
    const StringRef name = function->getName();
    for (const char* hint : {"llvm.lifetime.", "llvm.assume", "llvm.dbg.",
                             "llvm.experimental.noalias.", "llvm.invariant."})
      if (name.starts_with(hint))
        return nothing(call.getType());
    const auto isRealOrPointer = [](const Value* value) {
      return value->getType()->isFPOrFPVectorTy() || value->getType()->isPointerTy();
    };
    if (function->isIntrinsic() && !call.arg_empty() && none_of(call.args(), isRealOrPointer))
      return nullptr;
    if (isCollective(name, program_.signature.stage))
      inStep_ = false;
    else if (name.starts_with("air.atomic.") ||
             (name.starts_with("llvm.mem") && any_of(call.args(), [](const Value* value) {
                return value->getType()->isPointerTy() && isShared(value);
              })))
      keepInStep(true);
    return callRuntime(name.str(), call.getType(), SmallVector<Value*>(call.args()), fast);
  }

  /// The type in which the runtime sees a value: integer lanes are whole bytes.
  static Type* storedType(Type* type) {
    return type->isIntOrIntVectorTy()
               ? type->getWithNewBitWidth(8 * byteSize(valueTypeOf(type).scalar))
               : type;
  }

  uint32_t findCallee(const std::string& name, Type* result, ArrayRef<Value*> operands, bool fast) {
    std::vector<Type*> types{result};
    for (const Value* operand : operands)
      types.push_back(operand->getType());
    const auto [found, isNew] =
        callees_.try_emplace({name, fast, types}, static_cast<uint32_t>(program_.callees.size()));
    if (!isNew)
      return found->second;
    std::vector<Slot> slots;
    for (Type* type : types) {
      const ValueType valueType = valueTypeOf(type);
      if (valueType.scalar == Scalar::None && !type->isVoidTy())
        throw Error(name);
      slots.push_back({valueType, program_.reserveFrame(uint64_t{valueType.lanes} *
                                                        byteSize(valueType.scalar))});
    }
    program_.callees.push_back({name, slots.front(), {slots.begin() + 1, slots.end()}, fast});
    return found->second;
  }

  Value* callRuntime(const std::string& name, Type* resultType, ArrayRef<Value*> operands,
                     bool fast) {
    // Texture reads pair the texel with a residency status, which is always zero here.
    if (resultType->isStructTy() && StringRef(name).starts_with("air."))
      return builder_.CreateInsertValue(
          Constant::getNullValue(resultType),
          callRuntime(name, resultType->getStructElementType(0), operands, fast), 0);
    const uint32_t index = findCallee(name, resultType, operands, fast);
    const Callee& callee = program_.callees[index];
    for (const auto [operand, slot] : zip(operands, callee.operands))
      builder_.CreateAlignedStore(
          builder_.CreateZExtOrBitCast(operand, storedType(operand->getType())),
          compilation_.frameAddress(builder_, slot.offset), Align(1));
    Value* call = isCollective(name, program_.signature.stage)
                      ? builder_.CreateCall(compilation_.yieldMarker(), builder_.getInt32(index))
                      : callHook(reinterpret_cast<const void*>(&hooks::call), builder_.getVoidTy(),
                                 {builder_.getInt32(index)});
    if (resultType->isVoidTy())
      return call;
    return builder_.CreateTruncOrBitCast(
        builder_.CreateAlignedLoad(storedType(resultType),
                                   compilation_.frameAddress(builder_, callee.result.offset),
                                   Align(1)),
        resultType);
  }

  Value* leave(Function& function) {
    Type* type = function.getReturnType();
    return type->isVoidTy() ? builder_.CreateRetVoid()
                            : builder_.CreateRet(Constant::getNullValue(type));
  }

  void limitLoops(Function& function) {
    SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
    FindFunctionBackedges(function, backEdges);
    SetVector<BasicBlock*> headers;
    for (const auto& edge : backEdges)
      headers.insert(const_cast<BasicBlock*>(edge.second));
    if (headers.empty())
      return;
    BasicBlock* exhausted = BasicBlock::Create(function.getContext(), "", &function);
    builder_.SetInsertPoint(exhausted);
    leave(function);
    Constant* fuel = compilation_.hostAddress(&program_.registers.fuel);
    for (BasicBlock* header : headers) {
      BasicBlock* body = header->splitBasicBlock(header->getFirstInsertionPt());
      header->getTerminator()->eraseFromParent();
      builder_.SetInsertPoint(header);
      Value* left = builder_.CreateSub(builder_.CreateLoad(builder_.getInt64Ty(), fuel),
                                       builder_.getInt64(1));
      builder_.CreateStore(left, fuel);
      builder_.CreateCondBr(builder_.CreateIsNeg(left), exhausted, body);
    }
  }

  /// What must be seen before the rewrite changes the instructions around it.
  DenseSet<const Instruction*> findAll(bool (*matches)(const Instruction&)) const {
    DenseSet<const Instruction*> found;
    for (const Function& function : compilation_.module)
      for (const Instruction& instruction : instructions(function))
        if (matches(instruction))
          found.insert(&instruction);
    return found;
  }

  Compilation& compilation_;
  Program& program_;
  Arithmetic arithmetic_;
  const DataLayout& layout_;
  IRBuilder<> builder_;
  const DenseSet<const Instruction*> pointers_ = findAll(loadsPointer);
  const DenseSet<const Instruction*> castsOfComputedReals_ = findAll(showsBitsOfComputedReal);
  std::map<std::tuple<std::string, bool, std::vector<Type*>>, uint32_t> callees_;
  uint32_t nextBlock_ = 0;
  bool lockstep_ = false;
  bool inStep_ = false;
};

} // namespace

void instrument(Compilation& compilation, Arithmetic arithmetic) {
  const bool lockstep = needsLockstep(compilation);
  SmallVector<Constant*> globals;
  for (GlobalVariable& global : compilation.module.globals())
    if (compilation.variables.contains(&global))
      globals.push_back(&global);
  convertUsersOfConstantsToInstructions(globals);
  for (Constant* global : globals) {
    const uint64_t address =
        addressOf(compilation.variables.lookup(cast<GlobalVariable>(global)) + 1);
    global->replaceAllUsesWith(ConstantExpr::getIntToPtr(
        ConstantInt::get(Type::getInt64Ty(global->getContext()), address), global->getType()));
  }

  compilation.program.blocksRun.resize(compilation.program.signature.blocks.size());
  std::vector<Function*> others;
  for (Function& function : compilation.module)
    if (!function.isDeclaration() && !is_contained(compilation.functions, &function))
      others.push_back(&function);
  Instrumenter instrumenter(compilation, arithmetic);
  for (Function* function : compilation.functions)
    instrumenter.run(*function, lockstep, true);
  for (Function* function : others)
    instrumenter.run(*function, false, false);
}

} // namespace metal2vulkan::reference
