#include "lower/instructions.h"

#include "ir/bits.h"
#include "lower/conversions.h"
#include "lower/elementary.h"
#include "lower/math_library.h"
#include "lower/memory.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace metal2vulkan::lower {
namespace {

using llvm::CmpInst;
using llvm::Instruction;

template <typename Apply>
ir::Values mapLeaves(Context& context, const llvm::Operator& operation, Apply apply) {
  const Leaves first = context.leaves(operation.getOperand(0));
  const Leaves last = context.leaves(operation.getOperand(operation.getNumOperands() - 1));
  ir::Values results;
  for (const auto [left, right] : llvm::zip(first, last))
    results.push_back(apply(context.expr(left), context.expr(right)));
  return results;
}

std::optional<Op> binaryOpOf(unsigned opcode) {
  switch (opcode) {
#define BINARY(name)                                                                               \
  case Instruction::name:                                                                          \
    return Op::name;
    BINARY(Add)
    BINARY(Sub)
    BINARY(Mul)
    BINARY(UDiv)
    BINARY(SDiv)
    BINARY(URem)
    BINARY(SRem)
    BINARY(Shl)
    BINARY(LShr)
    BINARY(AShr)
    BINARY(And)
    BINARY(Or)
    BINARY(Xor)
    BINARY(FAdd)
    BINARY(FSub)
    BINARY(FMul)
    BINARY(FDiv)
#undef BINARY
  default:
    return std::nullopt;
  }
}

Expr applyBinary(Op op, Expr left, Expr right) {
  if (left.type().isBool() && ir::infoOf(op).signature != ir::Signature::BitBinary)
    return left.resized(32).apply(op, right.resized(32)).resized(1);
  if (op != Op::SRem)
    return left.apply(op, right);
  // Vulkan leaves the remainder of negative operands undefined.
  return left - left.apply(Op::SDiv, right) * right;
}

/// Without fast math Metal rounds a quotient correctly, where Vulkan may be 2.5 units off. That is
/// too little to show in a half, and a power of two divides exactly. A bfloat can be a divisor
/// above 2^126, for which Vulkan promises nothing.
bool needsRoundedQuotient(const llvm::Operator& division) {
  const auto& math = llvm::cast<llvm::FPMathOperator>(division);
  const llvm::APFloat* divisor = nullptr;
  using namespace llvm::PatternMatch;
  return !division.getType()->getScalarType()->isHalfTy() && !math.hasAllowReciprocal() &&
         !math.hasApproxFunc() &&
         !(match(division.getOperand(1), m_APFloat(divisor)) && divisor->getExactInverse(nullptr));
}

Expr compareFloats(CmpInst::Predicate predicate, Expr left, Expr right) {
  switch (predicate) {
  case CmpInst::FCMP_FALSE:
    return left.with(left.builder().zero(left.type().of(ir::kBool)));
  case CmpInst::FCMP_OEQ:
    return left == right;
  case CmpInst::FCMP_UNE:
    return left != right;
  case CmpInst::FCMP_OLT:
    return left < right;
  case CmpInst::FCMP_OLE:
    return left <= right;
  case CmpInst::FCMP_OGT:
    return left > right;
  case CmpInst::FCMP_OGE:
    return left >= right;
  case CmpInst::FCMP_ONE: {
    const Expr below = left < right;
    return below | (left > right);
  }
  case CmpInst::FCMP_UNO: {
    const Expr leftIsNan = isNan(left);
    return leftIsNan | isNan(right);
  }
  default:
    return !compareFloats(CmpInst::getInversePredicate(predicate), left, right);
  }
}

ir::Values lowerComparison(Context& context, const CmpInst& comparison) {
  const CmpInst::Predicate predicate = comparison.getPredicate();
  if (comparison.getOperand(0)->getType()->isPointerTy()) {
    const Pointer left = pointerOf(context, comparison.getOperand(0));
    return {
        comparePointers(context, predicate, left, pointerOf(context, comparison.getOperand(1)))};
  }
  // A shader that compares means it, also for NaNs and infinities under fast math.
  context.builder.flags.precise = true;
  return mapLeaves(context, llvm::cast<llvm::Operator>(comparison), [&](Expr left, Expr right) {
    return comparison.isFPPredicate() ? ir::Value{compareFloats(predicate, left, right)}
                                      : compareIntegers(context.builder, predicate, left, right);
  });
}

ir::Values lowerElementAddress(Context& context, const llvm::GEPOperator& operation) {
  if (operation.getSourceElementType()->isScalableTy())
    context.refuse(code::kUnsupportedType, "scalable vectors are not supported");
  if (operation.getType()->isVectorTy() || context.failure())
    return context.zeros(operation.getType());
  Pointer pointer = pointerOf(context, operation.getPointerOperand());
  uint64_t constantBytes = 0;
  for (auto step = llvm::gep_type_begin(operation); step != llvm::gep_type_end(operation); ++step) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(step.getOperand());
    if (llvm::StructType* structure = step.getStructTypeOrNull()) {
      constantBytes +=
          context.layout.getStructLayout(structure)->getElementOffset(constant->getZExtValue());
      continue;
    }
    const uint64_t stride = step.getSequentialElementStride(context.layout).getKnownMinValue();
    if (constant)
      constantBytes += constant->getValue().sextOrTrunc(64).getZExtValue() * stride;
    else
      pointer = advance(context, pointer, context.value(step.getOperand()), stride);
  }
  return advance(context, pointer, constantBytes).leaves();
}

ir::Values lowerBitcast(Context& context, const llvm::Operator& operation) {
  const llvm::Value* operand = operation.getOperand(0);
  const llvm::Type* type = operation.getType();
  if (type->isPointerTy() || type == operand->getType())
    return ir::Values(context.leaves(operand));
  const ir::Type scalar = context.scalarType(type);
  if (scalar.bits == operand->getType()->getScalarSizeInBits() && !scalar.isBool() &&
      context.keptLanes(type) == context.keptLanes(operand->getType()))
    return mapLeaves(context, operation,
                     [&](Expr value, Expr) { return value.cast(Op::Bitcast, scalar); });
  ir::Values lanes = ir::splitBits(context.builder, context.leaves(operand), scalar.bits);
  if (context.failure())
    return {};
  lanes.resize(context.keptLanes(type), context.builder.zero(lanes.front()->type));
  ir::Values leaves = context.fromLanes(type, lanes);
  for (ir::Value& leaf : leaves)
    leaf = context.builder.cast(Op::Bitcast, scalar, leaf);
  return leaves;
}

ir::Values lowerCast(Context& context, const llvm::Operator& operation) {
  const unsigned opcode = operation.getOpcode();
  const ir::Type to = context.scalarType(operation.getType());
  const bool isSigned =
      opcode == Instruction::SExt || opcode == Instruction::SIToFP || opcode == Instruction::FPToSI;
  return mapLeaves(context, operation, [&](Expr value, Expr) {
    if (!to.isFloat() && !value.type().isFloat())
      return value.resized(to.bits, isSigned);
    return convertNumber(value, isSigned, to, isSigned);
  });
}

/// The difference of two pointers into one root needs no address.
std::optional<ir::Value> lowerPointerDifference(Context& context, const llvm::Operator& operation) {
  const auto* left = llvm::dyn_cast<llvm::PtrToIntOperator>(operation.getOperand(0));
  const auto* right = llvm::dyn_cast<llvm::PtrToIntOperator>(operation.getOperand(1));
  if (!left || !right || operation.getType()->isVectorTy())
    return std::nullopt;
  const Pointer from = pointerOf(context, right->getPointerOperand());
  const Pointer to = pointerOf(context, left->getPointerOperand());
  if (from.roots->size() != 1 || *from.roots != *to.roots || from.mayBe(kAddressRoot))
    return std::nullopt;
  return (context.expr(to.offset) - from.offset)
      .resized(context.scalarType(operation.getType()).bits, true);
}

ir::Values lowerSelect(Context& context, const llvm::Operator& operation) {
  const Leaves conditions = context.leaves(operation.getOperand(0));
  const Leaves whenTrue = context.leaves(operation.getOperand(1));
  const Leaves whenFalse = context.leaves(operation.getOperand(2));
  ir::Values results;
  for (size_t leaf = 0; leaf < whenTrue.size() && !context.failure(); ++leaf)
    results.push_back(context.builder.select(conditions[conditions.size() == 1 ? 0 : leaf],
                                             whenTrue[leaf], whenFalse[leaf]));
  return results;
}

ir::Value laneOf(Context& context, const llvm::Value* vector, uint64_t lane) {
  const Leaves leaves = context.leaves(vector);
  if (leaves.size() == 1)
    return context.builder.extract(leaves.front(), std::min<uint64_t>(lane, ir::kMaxLanes));
  return lane < leaves.size() ? leaves[lane]
                              : context.builder.zero(context.scalarType(vector->getType()));
}

ir::Values lowerExtractElement(Context& context, const llvm::Operator& operation) {
  const ir::Value index = context.value(operation.getOperand(1)).resized(32);
  if (const auto lane = index->splatBits())
    return {laneOf(context, operation.getOperand(0), *lane)};
  const ir::Values lanes = context.lanes(operation.getOperand(0));
  return context.failure() ? ir::Values{} : ir::Values{context.builder.pick(lanes, index)};
}

ir::Values lowerInsertElement(Context& context, const llvm::Operator& operation) {
  ir::Values lanes = context.lanes(operation.getOperand(0));
  const Expr value = context.value(operation.getOperand(1));
  const Expr index = context.value(operation.getOperand(2)).resized(32);
  for (size_t lane = 0; lane < lanes.size(); ++lane)
    lanes[lane] = select(index == lane, value, lanes[lane]);
  return context.fromLanes(operation.getType(), lanes);
}

ir::Values lowerShuffle(Context& context, const llvm::ShuffleVectorInst& shuffle) {
  const unsigned sourceLanes = llvm::cast<llvm::VectorType>(shuffle.getOperand(0)->getType())
                                   ->getElementCount()
                                   .getKnownMinValue();
  const auto mask = shuffle.getShuffleMask().take_front(context.keptLanes(shuffle.getType()));
  // An undefined lane repeats a defined one, which keeps a swizzle one instruction.
  const auto* defined = llvm::find_if(mask, [](int lane) { return lane >= 0; });
  llvm::SmallVector<unsigned, 4> picks;
  for (const int lane : mask)
    picks.push_back(lane >= 0 ? lane : (defined == mask.end() ? 0 : *defined));
  const bool isSwizzle = sourceLanes <= ir::kMaxLanes && picks.size() <= ir::kMaxLanes &&
                         !context.isMatrix(shuffle.getType()) &&
                         llvm::all_of(picks, [&](unsigned lane) { return lane < sourceLanes; });
  if (isSwizzle)
    return {context.builder.swizzle(context.value(shuffle.getOperand(0)), picks)};
  ir::Values lanes;
  for (const unsigned lane : picks)
    lanes.push_back(laneOf(context, shuffle.getOperand(lane / sourceLanes), lane % sourceLanes));
  return context.fromLanes(shuffle.getType(), lanes);
}

/// How many leaves of an aggregate come before a member.
size_t firstLeafOf(Context& context, const llvm::Type* type, llvm::ArrayRef<unsigned> path) {
  size_t first = 0;
  for (const unsigned index : path) {
    if (type->isArrayTy()) {
      type = type->getArrayElementType();
      first += index * context.leafTypes(type).size();
      continue;
    }
    for (const llvm::Type* earlier : type->subtypes().take_front(index))
      first += context.leafTypes(earlier).size();
    type = type->getStructElementType(index);
  }
  return first;
}

ir::Values lowerExtractValue(Context& context, const llvm::ExtractValueInst& extract) {
  const llvm::Value* aggregate = extract.getAggregateOperand();
  const Leaves leaves = context.leaves(aggregate);
  if (context.failure())
    return {};
  return ir::Values(leaves.slice(firstLeafOf(context, aggregate->getType(), extract.getIndices()),
                                 context.leafTypes(extract.getType()).size()));
}

ir::Values lowerInsertValue(Context& context, const llvm::InsertValueInst& insert) {
  ir::Values leaves(context.leaves(insert.getAggregateOperand()));
  const Leaves member = context.leaves(insert.getInsertedValueOperand());
  if (!context.failure())
    llvm::copy(member,
               leaves.begin() + firstLeafOf(context, insert.getType(), insert.getIndices()));
  return leaves;
}

ir::Values lowerPointerCast(Context& context, const llvm::Operator& operation) {
  ir::Builder& builder = context.builder;
  if (operation.getOpcode() == Instruction::IntToPtr) {
    const Expr address = context.value(operation.getOperand(0)).resized(64);
    const RootSet& roots = context.roots.of(&operation);
    if (roots == RootSet{kAddressRoot})
      return {builder.word(kAddressRoot), builder.word(0), address};
    if (roots.empty())
      context.refuse(code::kUnsupportedInstruction,
                     "an integer is cast to a thread or threadgroup pointer");
    return decodePointer(context, roots, ir::joinBits(builder, {address}, ir::kI32.withLanes(2)));
  }
  ir::Value words = encodePointer(context, pointerOf(context, operation.getOperand(0)), true);
  return {builder.resize(ir::joinBits(builder, words, ir::kI64),
                         context.scalarType(operation.getType()).bits)};
}

} // namespace

ir::Value compareIntegers(ir::Builder& builder, CmpInst::Predicate predicate, ir::Value left,
                          ir::Value right) {
  const bool isSigned = CmpInst::isSigned(predicate);
  if (left->type.isBool()) {
    left = builder.resize(left, 32, isSigned);
    right = builder.resize(right, 32, isSigned);
  }
  if (CmpInst::isEquality(predicate))
    return builder.binary(predicate == CmpInst::ICMP_EQ ? Op::Eq : Op::Ne, left, right);
  if (llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isGE(predicate))
    std::swap(left, right);
  if (CmpInst::isStrictPredicate(predicate))
    return builder.binary(isSigned ? Op::SLt : Op::ULt, left, right);
  return builder.binary(isSigned ? Op::SLe : Op::ULe, left, right);
}

ir::Values lowerOperator(Context& context, const llvm::Operator& operation) {
  const unsigned opcode = operation.getOpcode();
  if (opcode == Instruction::Sub)
    if (const auto difference = lowerPointerDifference(context, operation))
      return {*difference};
  if (opcode == Instruction::FDiv && needsRoundedQuotient(operation))
    return mapLeaves(context, operation, [](Expr left, Expr right) {
      return libraryFunction(air::IntrinsicId::Divide, Precision::Precise, left.toFloat(),
                             right.toFloat())
          .toFloat(left.type());
    });
  if (const auto op = binaryOpOf(opcode))
    return mapLeaves(context, operation,
                     [op = *op](Expr left, Expr right) { return applyBinary(op, left, right); });
  switch (opcode) {
  case Instruction::FNeg:
    return mapLeaves(context, operation, [](Expr value, Expr) { return -value; });
  case Instruction::FRem:
    return mapLeaves(context, operation, [](Expr left, Expr right) {
      const Expr dividend = left.toFloat();
      return exactRemainder(dividend, right.toFloat()).toFloat(left.type());
    });
  case Instruction::ICmp:
  case Instruction::FCmp:
    return lowerComparison(context, llvm::cast<CmpInst>(operation));
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::SExt:
  case Instruction::FPTrunc:
  case Instruction::FPExt:
  case Instruction::SIToFP:
  case Instruction::UIToFP:
  case Instruction::FPToSI:
  case Instruction::FPToUI:
    return lowerCast(context, operation);
  case Instruction::BitCast:
    return lowerBitcast(context, operation);
  case Instruction::AddrSpaceCast:
  case Instruction::Freeze:
    return ir::Values(context.leaves(operation.getOperand(0)));
  case Instruction::IntToPtr:
  case Instruction::PtrToInt:
    return lowerPointerCast(context, operation);
  case Instruction::GetElementPtr:
    return lowerElementAddress(context, llvm::cast<llvm::GEPOperator>(operation));
  case Instruction::Alloca:
    return settlePointer(context, context.roots.of(&operation), context.zeros(operation.getType()));
  case Instruction::Load:
    return lowerLoad(context, llvm::cast<llvm::LoadInst>(operation));
  case Instruction::Store:
    lowerStore(context, llvm::cast<llvm::StoreInst>(operation));
    return {};
  case Instruction::Select:
    return lowerSelect(context, operation);
  case Instruction::ExtractElement:
    return lowerExtractElement(context, operation);
  case Instruction::InsertElement:
    return lowerInsertElement(context, operation);
  case Instruction::ShuffleVector:
    return lowerShuffle(context, llvm::cast<llvm::ShuffleVectorInst>(operation));
  case Instruction::ExtractValue:
    return lowerExtractValue(context, llvm::cast<llvm::ExtractValueInst>(operation));
  case Instruction::InsertValue:
    return lowerInsertValue(context, llvm::cast<llvm::InsertValueInst>(operation));
  default:
    context.refuse(code::kUnsupportedInstruction,
                   "the instruction '" + llvm::Twine(Instruction::getOpcodeName(opcode)) +
                       "' is not one that Metal's compiler produces");
    return {};
  }
}

} // namespace metal2vulkan::lower
