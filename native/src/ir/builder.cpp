#include "ir/builder.h"

#include "ir/floats.h"
#include "ir/fold.h"

#include <llvm/ADT/STLExtras.h>

#include <limits>

namespace metal2vulkan::ir {

void Builder::within(Region& region, Body body) {
  Region* outer = std::exchange(region_, &region);
  body();
  region_ = outer;
}

Value Builder::real(Type type, double value) { return constant(type, toFloatBits(type, value)); }

Value Builder::emit(Op op, Type type, llvm::ArrayRef<Value> operands, uint64_t literal,
                    Instruction::Subject subject) {
  Value instruction = module_.create(op, type, operands, literal, subject);
  instruction->flags = flags;
  append(instruction);
  return instruction;
}

Value Builder::make(Op op, Type type, llvm::ArrayRef<Value> operands, uint64_t literal) {
  if (op == Op::Extract)
    return extract(operands[0], static_cast<unsigned>(literal));
  if (op == Op::Construct)
    return construct(operands);
  if (Value folded = fold(*this, op, type, operands))
    return folded;
  return emit(op, type, operands, literal);
}

Value Builder::unary(Op op, Value operand) {
  if (op == Op::Any || op == Op::All)
    return operand->type.isVector() ? emit(op, kBool, {operand}) : operand;
  return make(op, op == Op::IsNan ? operand->type.of(kBool) : operand->type, {operand});
}

Value Builder::binary(Op op, Value left, Value right) {
  const Signature signature = infoOf(op).signature;
  const bool compares = signature == Signature::IntCompare || signature == Signature::FloatCompare;
  return make(op, compares ? left->type.of(kBool) : left->type, {left, right});
}

Value Builder::select(Value condition, Value whenTrue, Value whenFalse) {
  if (whenTrue->type.isVector() && !condition->type.isVector())
    condition = splat(condition, whenTrue->type.lanes);
  return make(Op::Select, whenTrue->type, {condition, whenTrue, whenFalse});
}

Value Builder::cast(Op op, Type to, Value operand) {
  return make(op, operand->type.of(to), {operand});
}

Value Builder::resize(Value operand, unsigned bits, bool isSigned) {
  const Type from = operand->type;
  if (from.bits == bits)
    return operand;
  const Type to = from.of(intType(bits));
  if (from.isBool())
    return select(operand, constant(to, isSigned ? to.mask() : 1), zero(to));
  if (bits == 1)
    return binary(Op::Ne, binary(Op::And, operand, constant(from, 1)), zero(from));
  if (bits < from.bits)
    return cast(Op::Trunc, to, operand);
  return cast(isSigned ? Op::SExt : Op::ZExt, to, operand);
}

Value Builder::convertFloat(Value operand, Type to) {
  if (const auto bits = operand->splatBits(); bits && operand->type.isFloat())
    return real(operand->type.of(to), fromFloatBits(operand->type, *bits));
  // Going from a narrow type to float and back changes nothing.
  if (operand->op == Op::FConvert && operand->type.bits == 32 &&
      operand->operands[0]->type.scalar() == to.scalar())
    return operand->operands[0];
  return cast(Op::FConvert, to, operand);
}

Value Builder::combine(Combine how, Value left, Value right) {
  const bool isFloat = left->type.isFloat();
  switch (how) {
  case Combine::Add:
    return binary(isFloat ? Op::FAdd : Op::Add, left, right);
  case Combine::Sub:
    return binary(isFloat ? Op::FSub : Op::Sub, left, right);
  case Combine::Mul:
    return binary(isFloat ? Op::FMul : Op::Mul, left, right);
  case Combine::UMin:
    return binary(Op::UMin, left, right);
  case Combine::UMax:
    return binary(Op::UMax, left, right);
  case Combine::SMin:
    return binary(Op::SMin, left, right);
  case Combine::SMax:
    return binary(Op::SMax, left, right);
  case Combine::FMin:
    return binary(Op::FMin, left, right);
  case Combine::FMax:
    return binary(Op::FMax, left, right);
  case Combine::And:
    return binary(Op::And, left, right);
  case Combine::Or:
    return binary(Op::Or, left, right);
  case Combine::Xor:
    return binary(Op::Xor, left, right);
  default:
    return right;
  }
}

Value Builder::identity(Combine how, Type type) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  switch (how) {
  case Combine::Mul:
    return type.isFloat() ? real(type, 1) : constant(type, 1);
  case Combine::UMin:
  case Combine::And:
    return constant(type, type.mask());
  case Combine::SMin:
    return constant(type, type.mask() >> 1U);
  case Combine::SMax:
    return constant(type, ~(type.mask() >> 1U));
  case Combine::FMin:
    return real(type, kInfinity);
  case Combine::FMax:
    return real(type, -kInfinity);
  default:
    return zero(type);
  }
}

Value Builder::extract(Value vector, unsigned lane) {
  if (lane >= vector->type.lanes)
    return zero(vector->type.scalar());
  if (!vector->type.isVector())
    return vector;
  if (vector->op == Op::Construct || vector->op == Op::ConstantVector)
    return vector->operands[lane];
  if (vector->op == Op::Swizzle)
    return extract(vector->operands[0], (vector->literal >> (8 * lane)) & 0xFFU);
  return emit(Op::Extract, vector->type.scalar(), {vector}, lane);
}

Values Builder::lanesOf(Value vector) {
  Values lanes;
  for (unsigned lane = 0; lane < vector->type.lanes; ++lane)
    lanes.push_back(extract(vector, lane));
  return lanes;
}

Value Builder::construct(llvm::ArrayRef<Value> lanes) {
  Value first = lanes.front();
  if (lanes.size() == 1)
    return first;
  const Type type = first->type.withLanes(lanes.size());
  if (llvm::all_of(lanes, [](Value lane) { return lane->op == Op::Constant; })) {
    return llvm::all_equal(lanes) ? constant(type, first->literal)
                                  : module_.create(Op::ConstantVector, type, lanes);
  }
  const auto fromOneVector = [&](Value lane) {
    return lane->op == Op::Extract && lane->operands[0] == first->operands[0];
  };
  if (first->op != Op::Extract || !llvm::all_of(lanes, fromOneVector))
    return emit(Op::Construct, type, lanes);
  llvm::SmallVector<unsigned, kMaxLanes> positions;
  for (Value lane : lanes)
    positions.push_back(static_cast<unsigned>(lane->literal));
  return swizzle(first->operands[0], positions);
}

Value Builder::swizzle(Value vector, llvm::ArrayRef<unsigned> lanes) {
  const bool lanesAtHand = vector->op == Op::Construct || vector->op == Op::Swizzle ||
                           vector->isConstant() || !vector->type.isVector();
  if (lanes.size() == 1 || lanesAtHand) {
    Values picked;
    for (const unsigned lane : lanes)
      picked.push_back(extract(vector, lane));
    return construct(picked);
  }
  uint64_t pattern = 0;
  bool unchanged = lanes.size() == vector->type.lanes;
  for (const auto [position, lane] : llvm::enumerate(lanes)) {
    pattern |= uint64_t{std::min<unsigned>(lane, vector->type.lanes - 1)} << (8 * position);
    unchanged = unchanged && lane == position;
  }
  return unchanged ? vector
                   : emit(Op::Swizzle, vector->type.withLanes(lanes.size()), {vector}, pattern);
}

Value Builder::firstLanes(Value vector, unsigned count) {
  static constexpr std::array<unsigned, kMaxLanes> kInOrder{0, 1, 2, 3};
  if (count == vector->type.lanes)
    return vector;
  return swizzle(vector, llvm::ArrayRef(kInOrder).take_front(count));
}

Value Builder::pick(llvm::ArrayRef<Value> choices, Value index) {
  Value picked = choices.front();
  for (size_t position = 1; position < choices.size(); ++position)
    picked =
        select(binary(Op::Eq, index, constant(index->type, position)), choices[position], picked);
  return picked;
}

Variable& Builder::declare(Value initial) {
  Variable& variable = module_.addVariable(initial->type);
  set(variable, initial);
  return variable;
}

Value Builder::hidden(HiddenRole role, std::optional<uint32_t> metalIndex) {
  const uint16_t value = module_.hiddenValue(role, metalIndex);
  Values words;
  for (uint32_t index = 0; index < module_.hiddenValues[value].words; ++index)
    words.push_back(
        emit(Op::Hidden, kI32, {}, toLiteral(HiddenWord{value, static_cast<uint16_t>(index)})));
  return construct(words);
}

Value Builder::specializationConstant(uint32_t id, Value byDefault) {
  for (Value known : module_.overrides)
    if (known->op == Op::Override && known->literal == id)
      return known;
  return module_.overrides.emplace_back(
      module_.create(Op::Override, byDefault->type, {byDefault}, id));
}

Value Builder::load(Type type, Resource& memory, Value offset, uint32_t alignment) {
  return emit(Op::Load, type, {offset}, alignment, &memory);
}

void Builder::store(Resource& memory, Value offset, Value value, uint32_t alignment) {
  emit(Op::Store, kVoid, {offset, value}, alignment, &memory);
}

void Builder::ifElse(Value condition, Body whenTrue, Body whenFalse) {
  Construct& arms = module_.addConstruct(2);
  emit(Op::If, kVoid, {condition}, 0, &arms);
  within(arms.regions[0], whenTrue);
  within(arms.regions[1], whenFalse);
}

void Builder::switchOn(Value selector, std::vector<std::vector<uint32_t>> cases,
                       llvm::function_ref<void(size_t)> body) {
  Construct& arms = module_.addConstruct(cases.size() + 1);
  arms.cases = std::move(cases);
  emit(Op::Switch, kVoid, {selector}, 0, &arms);
  for (size_t arm = 0; arm < arms.regions.size(); ++arm)
    within(arms.regions[arm], [&] { body(arm); });
}

void Builder::loop(Body body) {
  Construct& repeated = module_.addConstruct(1);
  emit(Op::Loop, kVoid, {}, 0, &repeated);
  within(repeated.regions[0], body);
}

void Builder::breakIf(Value condition) {
  ifThen(condition, [&] { breakLoop(); });
}

void Builder::forRange(Value first, Value end, Value step, llvm::function_ref<void(Value)> body) {
  Variable& counter = declare(first);
  loop([&] {
    Value index = get(counter);
    breakIf(binary(Op::ULe, end, index));
    body(index);
    set(counter, binary(Op::Add, index, step));
  });
}

} // namespace metal2vulkan::ir
