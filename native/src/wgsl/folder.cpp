#include "wgsl/folder.h"

#include "wgsl/textures.h"

#include <algorithm>

namespace metal2vulkan::wgsl {
namespace {

using ir::Op;

constexpr size_t kMaxFoldedLength = 72;

bool readsMemory(const ir::Instruction& value) {
  if (value.op == Op::LoadElement)
    return value.resource().written;
  return value.op != Op::Get && infoOf(value.op).effect != ir::Effect::Pure;
}

/// Such a load is a barrier too.
bool broadcasts(const ir::Instruction& value) {
  return value.op == Op::LoadElement && value.flags.isBroadcast;
}

/// Whether the place of its evaluation matters, beyond what it reads.
bool staysInPlace(const ir::Instruction& value) {
  return value.op == Op::Copy || value.op == Op::AtomicElement || broadcasts(value);
}

bool exchanges(const ir::Instruction& instruction) {
  return instruction.op == Op::AtomicElement &&
         instruction.payload<ir::AtomicAccess>().combine == ir::Combine::CompareExchange;
}

/// A vector of equal lanes names its operand once.
llvm::ArrayRef<ir::Value> spelledOperands(const ir::Instruction& user) {
  const llvm::ArrayRef<ir::Value> operands = user.operands;
  return user.op == Op::Construct && llvm::all_equal(operands) ? operands.take_front() : operands;
}

} // namespace

Folder::Folder(const ir::Module& module, Globals& globals, Lines& lines)
    : globals_(globals), lines_(lines), mapsLines_(module.mapsLines),
      values_(module.instructionCount()), variableReaders_(module.variables.size()) {
  for (const ir::Function& function : module.functions)
    countUses(function.body);
}

void Folder::countUses(const ir::Region& region) {
  for (const ir::Instruction* instruction : region) {
    values_[instruction->id].region = &region;
    for (ir::Value operand : spelledOperands(*instruction)) {
      State& state = values_[operand->id];
      state.isFoldable = ++state.usesLeft == 1 && state.region == &region &&
                         !exchanges(*instruction) && !repeatsOperand(*instruction, operand);
    }
    for (const ir::Region& inner : instruction->regions())
      countUses(inner);
  }
}

llvm::SmallVector<Code, 4> Folder::take(const ir::Instruction& user) {
  taken_ = {};
  llvm::SmallVector<Code, 4> codes;
  for (const ir::Instruction* operand : spelledOperands(user)) {
    State& state = values_[operand->id];
    if (!state.region) {
      codes.push_back(globals_.codeOf(*operand));
      continue;
    }
    codes.push_back(--state.usesLeft == 0 ? std::move(state.code) : state.code);
    taken_.memory |= state.reads.memory;
    taken_.variables.append(state.reads.variables);
  }
  return codes;
}

bool Folder::isPlace(const ir::Instruction& value) const {
  switch (value.op) {
  case Op::Get:
  case Op::Input:
  case Op::Hidden:
    return true;
  case Op::Extract:
    return values_[value.operands[0]->id].isPlace;
  case Op::LoadElement:
    return value.resource().uniformBuffer && value.operands[0]->isConstant();
  default:
    return false;
  }
}

void Folder::define(const ir::Instruction& value, Code code) {
  State& state = values_[value.id];
  state.code = std::move(code);
  state.folded = &value;
  state.isPlace = isPlace(value);
  state.reads = std::move(taken_);
  state.reads.memory |= readsMemory(value);
  if (value.op == Op::Get)
    state.reads.variables.push_back(&value.variable());
  if (broadcasts(value))
    startStatement(value);
  if (staysInPlace(value) ||
      !(state.isPlace || (state.isFoldable && state.code.text.size() <= kMaxFoldedLength)))
    bind(state);
  else if (!state.reads.empty())
    wait(state);
}

void Folder::defineAs(const ir::Instruction& value, const std::string& name) {
  values_[value.id].code = {name};
}

void Folder::attribute(const ir::Instruction& instruction) {
  if (!mapsLines_)
    return;
  if (instruction.airLine != 0)
    lines_.origins.emplace_back(instruction.airLine, lines_.text.size());
  for (const ir::Instruction* operand : spelledOperands(instruction))
    if (values_[operand->id].folded)
      attribute(*operand);
}

void Folder::bind(State& state) {
  attribute(*std::exchange(state.folded, nullptr));
  const std::string name = globals_.names.numbered("t");
  lines_.add("let " + name + " = " + state.code.text + ";");
  state.code = {name};
  state.reads = {};
  state.isPlace = true;
}

void Folder::wait(State& state) {
  state.turn = turns_++;
  waiting_.push_back(&state);
  if (state.reads.memory)
    memoryReaders_.push_back(&state);
  for (const ir::Variable* variable : state.reads.variables)
    variableReaders_[variable->id].push_back(&state);
}

void Folder::startStatement(const ir::Instruction& statement) {
  while (!waiting_.empty() && !waiting_.back()->isWaiting())
    waiting_.pop_back();
  if (waiting_.empty())
    return;
  llvm::SmallVector<State*> stale;
  const auto expire = [&](auto& readers) {
    llvm::append_range(stale, readers);
    readers.clear();
  };
  const auto note = [&](const ir::Instruction& instruction) {
    if (instruction.op == Op::Call)
      expire(waiting_);
    else if (instruction.op == Op::Set)
      expire(variableReaders_[instruction.variable().id]);
  };
  note(statement);
  for (const ir::Region& inner : statement.regions())
    ir::walk(inner, note);
  if (statement.op != Op::Set && statement.op != Op::Output)
    expire(memoryReaders_);

  std::ranges::sort(stale, {}, &State::turn);
  for (State* state : stale)
    if (state->isWaiting())
      bind(*state);
}

} // namespace metal2vulkan::wgsl
