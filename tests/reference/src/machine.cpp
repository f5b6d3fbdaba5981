#include "machine.h"

#include "reference/scene.h"
#include "stage_thread.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace metal2vulkan::reference {
namespace {

/// A sampler is its state itself, told from a pointer by this bit, as in AIR 1.8.
constexpr uint64_t kSamplerState = 1ULL << 63;

uint32_t divideUp(uint32_t count, uint32_t size) { return (count + size - 1) / size; }
uint32_t volume(const Size3& size) { return size[0] * size[1] * size[2]; }

Size3 positionIn(const Size3& size, uint32_t index) {
  return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

template <typename Operation>
Size3 each(const Size3& left, const Size3& right, Operation operation) {
  return {operation(left[0], right[0]), operation(left[1], right[1]), operation(left[2], right[2])};
}

} // namespace

Machine::Machine(Program& program, const std::vector<Intrinsic>& intrinsics,
                 const Dispatch& dispatch, const RunOptions& options, Outcome& outcome)
    : dispatch(dispatch), rounding(options.variation.rounding),
      memory(program, dispatch, options, outcome), program_(program), intrinsics_(intrinsics),
      options_(options), outcome_(outcome), freshFrame_(program.frameSize + 8) {
  if (volume(dispatch.threadgroupSize) == 0 || !std::has_single_bit(dispatch.simdWidth) ||
      dispatch.simdWidth > 64)
    throw Error("an empty threadgroup, or a SIMD width that is not a power of two up to 64");
  program.registers.machine = this;
  program.registers.fuel = options.maxSteps;
  std::ranges::fill(program.registers.garbage, options.variation.garbage);
  std::ranges::fill(program.blocksRun, 0);
  for (const Variable& variable : program.variables)
    if (variable.space == Space::Thread)
      std::fill_n(&freshFrame_[variable.frameOffset], variable.size, options.variation.garbage);
}

void Machine::initialize() {
  for (size_t number = 0; number < program_.constantVariables.size(); ++number) {
    const FunctionConstant& constant = program_.signature.constants[number];
    const auto given = dispatch.constants.find(constant.index);
    if (given == dispatch.constants.end())
      continue;
    const Value value({constant.type, 0},
                      memory.variable(program_.constantVariables[number]).data());
    for (uint32_t lane = 0; lane < constant.type.lanes; ++lane)
      value.setBits(lane, given->second.at(lane));
  }
  frames_ = freshFrame_;
  program_.registers.frame = frames_.data();
  program_.initialize();
}

bool Machine::isConstantDefined(uint64_t address) const {
  for (size_t number = 0; number < program_.constantVariables.size(); ++number)
    if (addressOf(program_.constantVariables[number] + 1) == address)
      return dispatch.constants.contains(program_.signature.constants[number].index);
  return false;
}

uint32_t Machine::evaluate(const Computed& number) {
  if (!number.variable)
    return number.value;
  const Bytes& bytes = memory.variable(*number.variable);
  uint32_t value = 0;
  std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof(value)));
  return value;
}

void Machine::call(uint32_t callee) {
  --program_.registers.fuel;
  intrinsics_[callee].perLane(*this, Call(program_.callees[callee], program_.registers.frame));
}

std::vector<uint32_t> Machine::ordered(uint32_t count) const {
  std::vector<uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  const uint32_t seed = options_.variation.order;
  if (seed == 1)
    std::ranges::reverse(order);
  else if (seed > 1)
    std::ranges::sort(order, {}, [&](uint32_t index) { return mix(seed, index); });
  return order;
}

void Machine::resolveArguments() {
  std::set<std::pair<Role, uint32_t>> slots;
  for (const auto& [number, argument] : dispatch.arguments) {
    const ParameterPlan& plan = program_.parameters.at(number);
    const Role role = program_.signature.parameters[number].role;
    if (role >= Role::BuiltIn || evaluate(plan.enabled) == 0)
      continue;
    if (!slots.emplace(role, evaluate(plan.index)).second)
      memory.fail(Fault::Undefined, "the constants leave two arguments in one slot");
    uint64_t address = argument | kSamplerState;
    if (role == Role::Threadgroup)
      address = memory.addThreadgroupArgument(number, static_cast<uint32_t>(argument));
    else if (role != Role::Sampler)
      address = memory.addressOfBuffer({static_cast<uint32_t>(argument), 0});
    Value(plan.slot, freshFrame_.data()).setBits(0, address);
  }
}

Size3 Machine::positionInGrid(const Threadgroup& group, uint32_t thread) const {
  return each(each(group.position, dispatch.threadgroupSize, std::multiplies()),
              positionIn(group.size, thread), std::plus());
}

std::optional<Size3> Machine::builtIn(const std::string& attribute, const Threadgroup& group,
                                      uint32_t thread) const {
  const uint32_t width = dispatch.simdWidth;
  const auto scalar = [](uint32_t value) { return Size3{value, 0, 0}; };
  const std::string_view name = attribute;
  if (name == "thread_position_in_grid")
    return positionInGrid(group, thread);
  if (name == "thread_position_in_threadgroup")
    return positionIn(group.size, thread);
  if (name == "threadgroup_position_in_grid")
    return group.position;
  if (name == "thread_index_in_simdgroup")
    return scalar(thread % width);
  if (name == "simdgroup_index_in_threadgroup")
    return scalar(thread / width);
  if (name == "thread_index_in_threadgroup")
    return scalar(thread);
  if (name == "threads_per_threadgroup")
    return group.size;
  if (name == "dispatch_threads_per_threadgroup")
    return dispatch.threadgroupSize;
  if (name == "threads_per_grid" || name == "grid_size")
    return dispatch.grid;
  if (name == "grid_origin")
    return scalar(0);
  if (name == "threadgroups_per_grid")
    return each(dispatch.grid, dispatch.threadgroupSize, divideUp);
  if (name == "threads_per_simdgroup" || name == "thread_execution_width")
    return scalar(width);
  if (name == "simdgroups_per_threadgroup")
    return scalar(divideUp(group.threads, width));
  if (name == "dispatch_simdgroups_per_threadgroup")
    return scalar(divideUp(volume(dispatch.threadgroupSize), width));
  if (name == "thread_index_in_quadgroup")
    return scalar(thread % 4);
  if (name == "quadgroup_index_in_threadgroup")
    return scalar(thread / 4);
  if (name == "quadgroups_per_threadgroup")
    return scalar(divideUp(group.threads, 4));
  if (name == "dispatch_quadgroups_per_threadgroup")
    return scalar(divideUp(volume(dispatch.threadgroupSize), 4));
  return std::nullopt;
}

void Machine::prepareThreads(const Threadgroup& group) {
  for (uint32_t thread = 0; thread < group.threads; ++thread)
    std::memcpy(frameOf(thread), freshFrame_.data(), program_.frameSize);
  program_.registers.fuel -= int64_t{group.threads} * (2 + (program_.frameSize / 256));
  if (program_.signature.stage != Stage::Kernel) {
    for (uint32_t thread = 0; thread < group.threads; ++thread)
      StageThread(*this, program_, positionInGrid(group, thread), frameOf(thread)).readInputs();
    return;
  }
  for (size_t number = 0; number < program_.parameters.size(); ++number) {
    const Parameter& parameter = program_.signature.parameters[number];
    // A resource of another kind stays null, and only its use is unsupported.
    const bool isBuiltIn = parameter.role == Role::BuiltIn &&
                           program_.parameters[number].slot.type.scalar != Scalar::Address;
    for (uint32_t thread = 0; isBuiltIn && thread < group.threads; ++thread) {
      const std::optional<Size3> lanes = builtIn(parameter.attribute, group, thread);
      if (!lanes)
        return memory.fail(Fault::Unsupported, parameter.attribute);
      const Value value(program_.parameters[number].slot, frameOf(thread));
      for (uint32_t lane = 0; lane < value.lanes(); ++lane)
        value.setBits(lane, lanes->at(lane));
    }
  }
}

void Machine::discard() {
  helpers_ |= 1ULL << lane_;
  memory.dropsStores = true;
}

void Machine::resume(uint32_t thread, uint32_t lane) {
  lane_ = lane;
  program_.registers.frame = frameOf(thread);
  memory.clock.setLane(lane);
  memory.dropsStores = isHelper(lane);
  // What only a helper runs is not seen in the result.
  const Bytes blocksBefore = isHelper(lane) ? program_.blocksRun : Bytes();
  points_[thread] = program_.resume(points_[thread]);
  std::ranges::copy(blocksBefore, program_.blocksRun.begin());
  memory.dropsStores = false;
  memory.settle();
}

bool Machine::runSimdGroup(uint32_t first, uint32_t count) {
  const uint32_t* points = &points_[first];
  uint64_t active = std::exchange(released_[first / dispatch.simdWidth], 0);
  memory.clock.beginSimdGroup();
  while (!stopped()) {
    for (const uint32_t lane : laneOrder_)
      if (((active >> lane) & 1) != 0 && lane < count && !stopped())
        resume(first + lane, lane);
    const uint32_t lowest = *std::min_element(points, points + count);
    if (lowest == kFinished || stopped())
      break;
    active = 0;
    for (uint32_t lane = 0; lane < count; ++lane)
      active |= uint64_t{points[lane] == lowest} << lane;
    program_.registers.fuel -= std::popcount(active);
    if (const uint32_t callee = program_.points[lowest]; callee != kNoCallee) {
      intrinsics_[callee].together(*this,
                                   GroupCall(program_.callees[callee], frameOf(first),
                                             program_.frameSize, active, dispatch.simdWidth));
      memory.settle();
    }
    // The SIMD-group has arrived as soon as any of its lanes has.
    if (std::exchange(waiting_, false)) {
      released_[first / dispatch.simdWidth] = active;
      return true;
    }
  }
  return false;
}

void Machine::runThreadgroup(const Threadgroup& group) {
  const uint32_t width = dispatch.simdWidth;
  const std::vector<uint32_t> simdGroups = ordered(divideUp(group.threads, width));
  memory.beginThreadgroup();
  prepareThreads(group);
  points_.assign(group.threads, 0);
  released_.assign(simdGroups.size(), 0);
  outcome_.simdGroupsRun += simdGroups.size();
  for (bool unfinished = true; unfinished && !stopped();) {
    unfinished = false;
    memory.clock.passThreadgroupBarrier();
    for (const uint32_t index : simdGroups)
      unfinished |= runSimdGroup(index * width, std::min(width, group.threads - (index * width)));
  }
}

void Machine::runStage(const Threadgroup& group) {
  helpers_ = 0;
  for (uint32_t thread = 0; thread < group.threads; ++thread)
    if (const Size3 at = positionInGrid(group, thread);
        program_.signature.stage == Stage::Fragment && !Scene::covers(at[0], at[1]))
      helpers_ |= 1ULL << thread;
  if (helpers_ == lowBits(group.threads))
    return;
  runThreadgroup(group);
  for (uint32_t thread = 0; thread < group.threads && !stopped(); ++thread)
    if (!isHelper(thread))
      StageThread(*this, program_, positionInGrid(group, thread), frameOf(thread)).writeOutputs();
}

void Machine::run() {
  const Stage stage = program_.signature.stage;
  if (stage != Stage::Kernel && dispatch.threadgroupSize != threadsTogether(stage))
    throw Error("a threadgroup that is not one vertex or one quad");
  initialize();
  resolveArguments();
  frames_.resize((size_t{volume(dispatch.threadgroupSize)} * program_.frameSize) + 8);
  laneOrder_ = ordered(dispatch.simdWidth);
  const Size3 counts = each(dispatch.grid, dispatch.threadgroupSize, divideUp);
  for (const uint32_t index : ordered(volume(counts))) {
    if (stopped())
      break;
    const Size3 position = positionIn(counts, index);
    const Size3 left = each(
        dispatch.grid, each(position, dispatch.threadgroupSize, std::multiplies()), std::minus());
    const Size3 size =
        each(left, dispatch.threadgroupSize, [](uint32_t a, uint32_t b) { return std::min(a, b); });
    if (stage == Stage::Kernel)
      runThreadgroup({position, size, volume(size)});
    else
      runStage({position, size, volume(size)});
  }
  if (stopped())
    memory.fail(Fault::Runaway, "more than " + std::to_string(options_.maxSteps) + " steps");
  else
    outcome_.steps = options_.maxSteps - program_.registers.fuel;
  outcome_.blocksRun = program_.blocksRun;
  memory.finish();
}

uint8_t* hooks::access(Machine* machine, uint64_t address, uint64_t packedAccess) {
  return machine->memory.access(address, std::bit_cast<Access>(packedAccess));
}

void hooks::call(Machine* machine, uint32_t callee) { machine->call(callee); }

} // namespace metal2vulkan::reference
