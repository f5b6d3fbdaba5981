#include "spirv/arithmetic.h"

#include <spirv/unified1/GLSL.std.450.h>

namespace metal2vulkan::spirv {
namespace {

using ir::Op;

#define CORE(op, opcode)                                                                           \
  case Op::op:                                                                                     \
    return spv::Op::Op##opcode;

spv::Op logicalOpcodeOf(Op op) {
  switch (op) {
    CORE(And, LogicalAnd)
    CORE(Or, LogicalOr)
  default:
    return spv::Op::OpLogicalNotEqual;
  }
}

/// `OpNop` where no single core instruction takes the same operands.
spv::Op opcodeOf(const ir::Instruction& instruction) {
  if (instruction.type.isBool() && infoOf(instruction.op).signature == ir::Signature::BitBinary)
    return logicalOpcodeOf(instruction.op);
  switch (instruction.op) {
    CORE(Add, IAdd)
    CORE(Sub, ISub)
    CORE(Mul, IMul)
    CORE(UDiv, UDiv)
    CORE(SDiv, SDiv)
    CORE(URem, UMod)
    CORE(SRem, SRem)
    CORE(Shl, ShiftLeftLogical)
    CORE(LShr, ShiftRightLogical)
    CORE(AShr, ShiftRightArithmetic)
    CORE(BitCount, BitCount)
    CORE(BitReverse, BitReverse)
    CORE(And, BitwiseAnd)
    CORE(Or, BitwiseOr)
    CORE(Xor, BitwiseXor)
    CORE(Not, LogicalNot)
    CORE(Any, Any)
    CORE(All, All)
    CORE(Eq, IEqual)
    CORE(Ne, INotEqual)
    CORE(ULt, ULessThan)
    CORE(ULe, ULessThanEqual)
    CORE(SLt, SLessThan)
    CORE(SLe, SLessThanEqual)
    CORE(FEq, FOrdEqual)
    CORE(FNe, FUnordNotEqual)
    CORE(FLt, FOrdLessThan)
    CORE(FLe, FOrdLessThanEqual)
    CORE(IsNan, IsNan)
    CORE(FAdd, FAdd)
    CORE(FSub, FSub)
    CORE(FMul, FMul)
    CORE(FDiv, FDiv)
    CORE(Dot, Dot)
    CORE(FNeg, FNegate)
    CORE(DerivativeX, DPdx)
    CORE(DerivativeY, DPdy)
    CORE(Trunc, UConvert)
    CORE(ZExt, UConvert)
    CORE(SExt, SConvert)
    CORE(FConvert, FConvert)
    CORE(SToF, ConvertSToF)
    CORE(UToF, ConvertUToF)
    CORE(FToS, ConvertFToS)
    CORE(FToU, ConvertFToU)
    CORE(Bitcast, Bitcast)
    CORE(Copy, CopyObject)
    CORE(Select, Select)
    CORE(Construct, CompositeConstruct)
  default:
    return spv::Op::OpNop;
  }
}

#undef CORE

GLSLstd450 glslFunctionOf(Op op) {
  switch (op) {
#define GLSL(op, function)                                                                         \
  case Op::op:                                                                                     \
    return GLSLstd450##function;
    GLSL(UMin, UMin)
    GLSL(UMax, UMax)
    GLSL(SMin, SMin)
    GLSL(SMax, SMax)
    GLSL(HighestBit, FindUMsb)
    GLSL(FMin, NMin)
    GLSL(FMax, NMax)
    GLSL(Pow, Pow)
    GLSL(Fma, Fma)
    GLSL(FAbs, FAbs)
    GLSL(Floor, Floor)
    GLSL(Ceil, Ceil)
    GLSL(RoundToZero, Trunc)
    GLSL(RoundToEven, RoundEven)
    GLSL(Sqrt, Sqrt)
    GLSL(InverseSqrt, InverseSqrt)
    GLSL(Exp, Exp)
    GLSL(Exp2, Exp2)
    GLSL(Log, Log)
    GLSL(Log2, Log2)
    GLSL(Sin, Sin)
    GLSL(Cos, Cos)
#undef GLSL
  default:
    return GLSLstd450Bad;
  }
}

Id printOperation(Writer& writer, const ir::Instruction& instruction) {
  const Id type = writer.type(instruction.type);
  Words operands = writer.idsOf(instruction.operands);
  if (const spv::Op opcode = opcodeOf(instruction); opcode != spv::Op::OpNop)
    return writer.emit(opcode, type, operands);
  switch (instruction.op) {
  case Op::Extract:
    return writer.emit(spv::Op::OpCompositeExtract, type, {operands[0], word(instruction.literal)});
  case Op::Swizzle:
    operands.push_back(operands[0]);
    for (unsigned lane = 0; lane < instruction.type.lanes; ++lane)
      operands.push_back((instruction.literal >> (8 * lane)) & 0xFFU);
    return writer.emit(spv::Op::OpVectorShuffle, type, operands);
  case Op::UMulHigh: {
    const Id halves = writer.sharedType(spv::Op::OpTypeStruct, {type, type});
    return writer.emit(spv::Op::OpCompositeExtract, type,
                       {writer.emit(spv::Op::OpUMulExtended, halves, operands), 1});
  }
  default: {
    const GLSLstd450 function = glslFunctionOf(instruction.op);
    return function == GLSLstd450Bad ? 0 : writer.emitGlsl(function, type, operands);
  }
  }
}

bool mayBeRearranged(Op op) {
  const ir::Signature signature = infoOf(op).signature;
  return signature == ir::Signature::FloatBinary || signature == ir::Signature::FloatTernary ||
         signature == ir::Signature::FloatCompare || op == Op::Dot || op == Op::FConvert;
}

} // namespace

Id printArithmetic(Writer& writer, const ir::Instruction& instruction) {
  const Id id = printOperation(writer, instruction);
  if (id != 0 && instruction.flags.precise && mayBeRearranged(instruction.op))
    writer.decorate(id, spv::Decoration::NoContraction);
  return id;
}

Id printOverride(Writer& writer, const ir::Instruction& instruction) {
  const Id type = writer.type(instruction.type);
  if (instruction.op != Op::Override) {
    Words operands{word(opcodeOf(instruction))};
    operands.append(writer.idsOf(instruction.operands));
    return writer.global(spv::Op::OpSpecConstantOp, type, operands);
  }
  const uint64_t bits = instruction.operands[0]->literal;
  const std::array words{llvm::Lo_32(bits), llvm::Hi_32(bits)};
  const Id id =
      instruction.type.isBool()
          ? writer.global(bits != 0 ? spv::Op::OpSpecConstantTrue : spv::Op::OpSpecConstantFalse,
                          type, {})
          : writer.global(spv::Op::OpSpecConstant, type,
                          llvm::ArrayRef(words).take_front(instruction.type.bits / 32));
  writer.decorate(id, spv::Decoration::SpecId, word(instruction.literal));
  return id;
}

} // namespace metal2vulkan::spirv
