#include "wgsl/operators.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace metal2vulkan::wgsl {
namespace {

using ir::Op;
using enum Precedence;

/// An infix operator, or with `Primary` a built-in function.
struct Spelling {
  Op op;
  std::string_view text;
  Precedence precedence = Primary;
  bool isSigned = false;
};

constexpr Spelling kSpellings[] = {{Op::Add, "+", Sum},
                                   {Op::Sub, "-", Sum},
                                   {Op::Mul, "*", Product},
                                   {Op::UDiv, "/", Product},
                                   {Op::SDiv, "/", Product, true},
                                   {Op::URem, "%", Product},
                                   {Op::SRem, "%", Product, true},
                                   {Op::Shl, "<<", Other},
                                   {Op::LShr, ">>", Other},
                                   {Op::And, "&", Other},
                                   {Op::Or, "|", Other},
                                   {Op::Xor, "^", Other},
                                   {Op::Eq, "==", Other},
                                   {Op::Ne, "!=", Other},
                                   {Op::ULt, "<", Other},
                                   {Op::ULe, "<=", Other},
                                   {Op::SLt, "<", Other, true},
                                   {Op::SLe, "<=", Other, true},
                                   {Op::FEq, "==", Other},
                                   {Op::FLt, "<", Other},
                                   {Op::FLe, "<=", Other},
                                   {Op::FAdd, "+", Sum},
                                   {Op::FSub, "-", Sum},
                                   {Op::FMul, "*", Product},
                                   {Op::FDiv, "/", Product},
                                   {Op::UMin, "min"},
                                   {Op::UMax, "max"},
                                   {Op::SMin, "min", Primary, true},
                                   {Op::SMax, "max", Primary, true},
                                   {Op::BitCount, "countOneBits"},
                                   {Op::BitReverse, "reverseBits"},
                                   {Op::HighestBit, "firstLeadingBit"},
                                   {Op::Any, "any"},
                                   {Op::All, "all"},
                                   {Op::FMin, "min"},
                                   {Op::FMax, "max"},
                                   {Op::Pow, "pow"},
                                   {Op::Fma, "fma"},
                                   {Op::Dot, "dot"},
                                   {Op::FAbs, "abs"},
                                   {Op::Floor, "floor"},
                                   {Op::Ceil, "ceil"},
                                   {Op::RoundToZero, "trunc"},
                                   {Op::RoundToEven, "round"},
                                   {Op::Sqrt, "sqrt"},
                                   {Op::InverseSqrt, "inverseSqrt"},
                                   {Op::Exp, "exp"},
                                   {Op::Exp2, "exp2"},
                                   {Op::Log, "log"},
                                   {Op::Log2, "log2"},
                                   {Op::Sin, "sin"},
                                   {Op::Cos, "cos"},
                                   {Op::DerivativeX, "dpdx"},
                                   {Op::DerivativeY, "dpdy"},
                                   {Op::SubgroupShuffle, "subgroupShuffle"}};

llvm::SmallVector<std::string, 4> textsOf(llvm::ArrayRef<Code> operands) {
  return llvm::map_to_vector<4>(operands, [](const Code& operand) { return operand.text; });
}

Code spellFromTable(const ir::Instruction& instruction, llvm::ArrayRef<Code> given) {
  const auto* row =
      llvm::find_if(kSpellings, [&](const Spelling& it) { return it.op == instruction.op; });
  if (row == std::end(kSpellings))
    return {};
  llvm::SmallVector<Code, 3> operands(given);
  if (row->isSigned)
    for (Code& operand : operands)
      operand = toSigned(operand, instruction.operands[0]->type);
  const Code code = row->precedence == Primary
                        ? call(row->text, textsOf(operands))
                        : infix(operands[0], row->text, operands[1], row->precedence);
  return row->isSigned && instruction.type.isInt() ? fromSigned(code, instruction.type) : code;
}

Code prefix(const char* symbol, const Code& operand) {
  return {symbol + operand.atMost(Primary), Unary};
}

/// `{0}` in each is the operand's type, `{1}` the result's, and `{2}` words with as many lanes.
constexpr const char* kMulHigh = R"((a: {0}, b: {0}) -> {0} {{
  let half = {0}(16u);
  let mask = {0}(0xFFFFu);
  let middle = (a >> half) * (b & mask) + (((a & mask) * (b & mask)) >> half);
  let other = (a & mask) * (b >> half) + (middle & mask);
  return (a >> half) * (b >> half) + (middle >> half) + (other >> half);
}
)";
/// By its bits, as WGSL may assume that no comparison meets a NaN.
constexpr const char* kIsNan = R"((x: {0}) -> {1} {{
  return (bitcast<{2}>(x) & {2}(0x7FFFFFFFu)) > {2}(0x7F800000u);
}
)";

std::string halfHelperText(Op op, ir::Type from, ir::Type to) {
  llvm::SmallVector<std::string, 4> results;
  for (unsigned lane = 0; lane < to.lanes; ++lane) {
    const std::string x = to.isVector() ? std::string{'x', '.', "xyzw"[lane]} : "x";
    results.push_back(op == Op::HalfToWord ? "bitcast<u32>(vec2h(" + x + ", 0.0h))"
                                           : "bitcast<vec2h>(" + x + ").x");
  }
  return "(x: " + nameOf(from) + ") -> " + nameOf(to) + " {\n  return " +
         (to.isVector() ? call(nameOf(to), results).text : results[0]) + ";\n}\n";
}

Code callHelper(const ir::Instruction& instruction, llvm::ArrayRef<Code> operands,
                Globals& globals) {
  const ir::Type to = instruction.type;
  const std::string lanes = to.isVector() ? std::to_string(to.lanes) : "";
  if (instruction.op == Op::HalfToWord || instruction.op == Op::WordToHalf) {
    const char* name = instruction.op == Op::HalfToWord ? "half_to_bits" : "half_from_bits";
    return call(globals.helper(name + lanes,
                               halfHelperText(instruction.op, instruction.operands[0]->type, to)),
                operands[0].text);
  }
  const bool testsNan = instruction.op == Op::IsNan;
  const std::string from = nameOf(to.of(testsNan ? ir::kF32 : ir::kI32));
  const std::string text =
      llvm::formatv(false, testsNan ? kIsNan : kMulHigh, from, nameOf(to), nameOf(to.of(ir::kI32)));
  const std::string& name = globals.helper((testsNan ? "is_nan" : "mul_high") + lanes, text);
  return instruction.operands[0]->type.bits == 16 ? call(name, call(from, operands[0].text).text)
                                                  : call(name, textsOf(operands));
}

Code spellReduction(const ir::Instruction& instruction, const Code& operand) {
  using enum ir::Combine;
  using Span = ir::GroupOperation::Span;
  const auto [how, span, cluster] = instruction.payload<ir::GroupOperation>();
  constexpr std::array kNames{"Add", "",    "Mul", "Min", "Max", "Min",
                              "Max", "Min", "Max", "And", "Or",  "Xor"};
  if (span != Span::All && how != Add && how != Mul)
    return {};
  std::string name = "subgroup";
  if (span != Span::All)
    name += span == Span::Inclusive ? "Inclusive" : "Exclusive";
  name += kNames.at(static_cast<size_t>(how));
  if (how != SMin && how != SMax)
    return call(name, operand.text);
  return fromSigned(call(name, toSigned(operand, instruction.type).text), instruction.type);
}

std::string lettersOf(const ir::Instruction& pick) {
  std::string letters;
  for (unsigned lane = 0; lane < pick.type.lanes; ++lane)
    letters += "xyzw"[(pick.literal >> (8 * lane)) & 3U];
  return letters;
}

void noteRequirements(Op op, Globals& globals) {
  // Metal leaves these to the lanes that are active, with no rule on control flow.
  if (op == Op::DerivativeX || op == Op::DerivativeY)
    globals.ignoredRules.insert("derivative_uniformity");
  if (op == Op::SubgroupShuffle || op == Op::SubgroupBallot || op == Op::SubgroupReduce) {
    globals.extensions.insert("subgroups");
    globals.ignoredRules.insert("subgroup_uniformity");
  }
}

} // namespace

Code spellOperation(const ir::Instruction& instruction, llvm::ArrayRef<Code> operands,
                    Globals& globals) {
  const ir::Type type = instruction.type;
  noteRequirements(instruction.op, globals);
  switch (instruction.op) {
  case Op::Add:
    if (const auto bits = instruction.operands[1]->splatBits();
        bits > 0xFFFF0000U && !type.isVector())
      return infix(operands[0], "-", {laneLiteral(type, -*bits & type.mask())}, Sum);
    break;
  case Op::Xor:
    if (type.isBool())
      return infix(operands[0], "!=", operands[1], Other);
    break;
  case Op::AShr:
    return fromSigned(infix(toSigned(operands[0], type), ">>", operands[1], Other), type);
  case Op::Not:
    return prefix("!", operands[0]);
  case Op::FNeg:
    return prefix("-", operands[0]);
  case Op::FNe:
    // Some implementations make `!=` false for a NaN.
    return prefix("!", infix(operands[0], "==", operands[1], Other));
  case Op::FConvert:
  case Op::UToF:
  case Op::FToU:
    return call(nameOf(type), operands[0].text);
  case Op::SToF:
    return call(nameOf(type), toSigned(operands[0], instruction.operands[0]->type).text);
  case Op::FToS:
    return fromSigned(call(nameOf(type, true), operands[0].text), type);
  case Op::Bitcast:
    return call("bitcast<" + nameOf(type) + ">", operands[0].text);
  case Op::Copy:
    return operands[0];
  case Op::Select:
    return call("select", {operands[2].text, operands[1].text, operands[0].text});
  case Op::Extract:
  case Op::Swizzle:
    return lanes(operands[0], lettersOf(instruction));
  case Op::Construct:
    return call(nameOf(type), textsOf(operands));
  case Op::UMulHigh:
  case Op::IsNan:
  case Op::HalfToWord:
  case Op::WordToHalf:
    return callHelper(instruction, operands, globals);
  case Op::SubgroupBallot:
    return lanes(call("subgroupBallot", operands[0].text), "xy");
  case Op::SubgroupReduce:
    return spellReduction(instruction, operands[0]);
  default:
    break;
  }
  return spellFromTable(instruction, operands);
}

} // namespace metal2vulkan::wgsl
