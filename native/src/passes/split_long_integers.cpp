#include "ir/rewrite.h"
#include "passes/long_division.h"
#include "passes/number_types.h"

namespace metal2vulkan::passes {
namespace {

using ir::Expr;
using ir::Op;
using ir::Value;

bool isLong(ir::Type type) { return type.isInt() && type.bits == 64; }

class Splitter {
public:
  explicit Splitter(ir::Module& module)
      : module_(module), rewriter_(module), builder_(rewriter_.builder()),
        pairs_(module.instructionCount()), highVariables_(module.variables.size()) {}

  void run() {
    for (size_t id = 0; id < highVariables_.size(); ++id) {
      ir::Type& type = module_.variables[id].type;
      if (!isLong(type))
        continue;
      type = type.of(ir::kI32);
      highVariables_[id] = &module_.addVariable(type);
    }
    // By index, as a division adds a function.
    for (size_t id = 0, count = module_.functions.size(); id < count; ++id)
      rewriter_.run(module_.functions[id].body,
                    [&](ir::Instruction& instruction) { return rewrite(instruction); });
  }

private:
  /// Users of a split value still name the old instruction, and find its words in `pairs_`.
  Value rewrite(ir::Instruction& instruction) {
    const bool givesLong = isLong(instruction.type);
    if (!givesLong && llvm::none_of(instruction.operands, [](Value v) { return isLong(v->type); }))
      return &instruction;
    builder_.flags.addressing = false;
    if (instruction.op == Op::Set) {
      const WordPair value = pairOf(instruction.operands[0]);
      builder_.set(instruction.variable(), value.low);
      builder_.set(*highVariables_[instruction.variable().id], value.high);
      return nullptr;
    }
    if (instruction.op != Op::Get && ir::infoOf(instruction.op).effect != ir::Effect::Pure)
      return keep(instruction);
    if (!givesLong)
      return computeFromPairs(instruction);
    pairs_[instruction.id] = computePair(instruction);
    return nullptr;
  }

  Value keep(ir::Instruction& instruction) {
    for (Value& operand : instruction.operands)
      if (const auto pair = knownPair(operand))
        operand = pair->low.resized(64) | (pair->high.resized(64) << 32);
    return &instruction;
  }

  std::optional<WordPair> knownPair(Value value) const {
    return value->id < pairs_.size() ? pairs_[value->id] : std::nullopt;
  }

  WordPair pairOf(Value value) {
    if (const auto pair = knownPair(value))
      return *pair;
    // Lane by lane, so that constant vectors fold.
    ir::Values lows;
    ir::Values highs;
    for (Value lane : builder_.lanesOf(value)) {
      lows.push_back(expr(lane).resized(32));
      highs.push_back((expr(lane) >> 32).resized(32));
    }
    return {expr(builder_.construct(lows)), expr(builder_.construct(highs))};
  }

  Value computeFromPairs(const ir::Instruction& instruction) {
    const Op op = instruction.op;
    const WordPair first = pairOf(instruction.operands[0]);
    if (op == Op::Trunc)
      return first.low.resized(instruction.type.bits);
    if (op == Op::SToF || op == Op::UToF)
      return pairToFloat(first, op == Op::SToF).toFloat(instruction.type);
    return compare(op, first, pairOf(instruction.operands[1]));
  }

  WordPair computePair(const ir::Instruction& instruction) {
    const Op op = instruction.op;
    switch (op) {
    case Op::Get:
      return {expr(builder_.get(instruction.variable())),
              expr(builder_.get(*highVariables_[instruction.variable().id]))};
    case Op::ZExt:
    case Op::SExt:
      return extendToPair(expr(instruction.operands[0]).resized(32, op == Op::SExt),
                          op == Op::SExt);
    case Op::FToS:
    case Op::FToU:
      return floatToPair(expr(instruction.operands[0]).toFloat(), op == Op::FToS);
    default:
      if (ir::infoOf(op).signature != ir::Signature::IntBinary)
        return computeWordByWord(instruction);
      return computeArithmetic(op, pairOf(instruction.operands[0]),
                               pairOf(instruction.operands[1]));
    }
  }

  WordPair computeWordByWord(const ir::Instruction& instruction) {
    ir::Values lows;
    ir::Values highs;
    for (Value operand : instruction.operands) {
      const WordPair pair =
          isLong(operand->type) ? pairOf(operand) : WordPair{expr(operand), expr(operand)};
      lows.push_back(pair.low);
      highs.push_back(pair.high);
    }
    const ir::Type type = instruction.type.of(ir::kI32);
    return {expr(builder_.make(instruction.op, type, lows, instruction.literal)),
            expr(builder_.make(instruction.op, type, highs, instruction.literal))};
  }

  WordPair computeArithmetic(Op op, WordPair left, WordPair right) {
    switch (op) {
    case Op::Add:
      return add(left, right);
    case Op::Sub:
      return subtract(left, right);
    case Op::Mul:
      return multiply(left, right);
    case Op::Shl:
      return shiftLeft(left, right.low);
    case Op::LShr:
    case Op::AShr:
      return shiftRight(left, right.low, op == Op::AShr);
    case Op::UMin:
    case Op::SMin:
      return choose(compare(op == Op::UMin ? Op::ULt : Op::SLt, left, right), left, right);
    case Op::UMax:
    case Op::SMax:
      return choose(compare(op == Op::UMax ? Op::ULt : Op::SLt, left, right), right, left);
    default:
      return division_.apply(op, left, right);
    }
  }

  Expr expr(Value value) { return {builder_, value}; }

  ir::Module& module_;
  ir::Rewriter rewriter_;
  ir::Builder& builder_;
  std::vector<std::optional<WordPair>> pairs_;
  /// By the id of the variable that keeps the low words.
  std::vector<ir::Variable*> highVariables_;
  LongDivision division_;
};

} // namespace

void splitLongIntegers(ir::Module& module, const Features& features) {
  if (!features.int64 && module.mayHaveInt(64))
    Splitter(module).run();
}

} // namespace metal2vulkan::passes
