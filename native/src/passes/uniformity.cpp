#include "passes/uniformity.h"

#include <algorithm>

namespace metal2vulkan::passes {
namespace {

using ir::Builtin;
using ir::Op;

Uniform ofInput(const ir::Port& port) {
  switch (port.builtin) {
  case Builtin::ThreadgroupInGrid:
  case Builtin::ThreadsPerThreadgroup:
  case Builtin::DispatchThreadsPerThreadgroup:
  case Builtin::ThreadsPerGrid:
  case Builtin::ThreadgroupsPerGrid:
  case Builtin::SubgroupSize:
  case Builtin::BaseVertex:
  case Builtin::BaseInstance:
    return Uniform::Threadgroup;
  case Builtin::SimdGroupIndex:
    return Uniform::SimdGroup;
  case Builtin::SubgroupId:
    return Uniform::Subgroup;
  case Builtin::SubgroupLane:
    return Uniform::None;
  case Builtin::FrontFacing:
    return Uniform::Quad;
  default:
    return port.flat ? Uniform::Quad : Uniform::None;
  }
}

/// Whether all lanes get one result, whatever each of them puts in.
bool combinesAllLanes(const ir::Instruction& instruction) {
  if (instruction.op != Op::SimdReduce)
    return instruction.op == Op::SimdBallot;
  return instruction.payload<ir::GroupOperation>().isWhole();
}

} // namespace

Uniformity::Uniformity(const ir::Module& module, const JointArms& jointArms, bool hasSurplusThreads)
    : instructions_(module.instructionCount(), Uniform::Threadgroup),
      variables_(module.variables.size(), Uniform::Threadgroup), written_(module.resources.size()),
      variableSpans_(module.variables.size()), isKernel_(module.stage == Stage::Kernel) {
  ir::walk(module, [&](const ir::Instruction& instruction) {
    if (instruction.op == Op::Store || instruction.op == Op::Atomic) {
      written_[instruction.resource().id] = true;
      writesBuffers_ |= instruction.resource().isExternalMemory();
    }
  });
  if (uint32_t position = 0; !jointArms.empty())
    measure(module.functions.front().body, jointArms, position);
  const Guests surplus{{0, UINT32_MAX}, hasSurplusThreads ? Uniform::None : Uniform::Threadgroup};
  // Real shaders settle in a few rounds; giving up on contrived ones keeps the time linear.
  constexpr unsigned kMaxRounds = 64;
  unsigned round = 0;
  do {
    if (++round == kMaxRounds)
      std::ranges::fill(variables_, Uniform::None);
    changed_ = false;
    for (const ir::Function& function : module.functions)
      visit(function.body, function.id == 0 ? Uniform::Threadgroup : Uniform::None, nullptr,
            surplus);
  } while (changed_);
}

void Uniformity::measure(const ir::Region& region, const JointArms& jointArms, uint32_t& position) {
  const uint32_t first = position;
  for (const ir::Instruction* instruction : region) {
    if (instruction->op == Op::Get || instruction->op == Op::Set) {
      Span& span = variableSpans_[instruction->variable().id];
      span = {std::min(span.first, position), position};
    }
    ++position;
    for (const ir::Region& inner : instruction->regions())
      measure(inner, jointArms, position);
  }
  if (jointArms.contains(&region))
    jointArms_[&region] = {first, position - 1};
}

void Uniformity::lower(Uniform& known, Uniform found) {
  changed_ = changed_ || found < known;
  known = std::min(known, found);
}

Uniform Uniformity::ofResult(const ir::Instruction& instruction) const {
  switch (instruction.op) {
  case Op::Get:
  case Op::Set:
    return variables_[instruction.variable().id];
  case Op::Input:
    return ofInput(instruction.port());
  case Op::Load: {
    // Memory that can change may look different to two threads.
    const ir::Resource& memory = instruction.resource();
    const bool isFixed = memory.kind == ir::ResourceKind::Table ||
                         (memory.kind == ir::ResourceKind::Buffer && !written_[memory.id]);
    return isFixed && !instruction.flags.isVolatile ? Uniform::Threadgroup : Uniform::None;
  }
  case Op::MatrixLoad: {
    const ir::Resource& memory = instruction.resource();
    return memory.kind == ir::ResourceKind::Buffer && written_[memory.id] ? Uniform::None
                                                                          : Uniform::Subgroup;
  }
  case Op::MatrixStore:
  case Op::MatrixProduct:
    return Uniform::Subgroup;
  case Op::LoadElement:
  case Op::StoreElement:
    return instruction.accessedType().isMatrix() ? Uniform::Subgroup : Uniform::None;
  default: {
    const ir::Effect effect = infoOf(instruction.op).effect;
    return effect == ir::Effect::Pure || effect == ir::Effect::Control ? Uniform::Threadgroup
                                                                       : Uniform::None;
  }
  }
}

Uniform Uniformity::withGuests(const ir::Instruction& instruction, const Guests& guests) const {
  bool isBarred = false;
  if (instruction.op == Op::Set) {
    const Span& uses = variableSpans_[instruction.variable().id];
    isBarred = uses.first < guests.arm.first || uses.last > guests.arm.last;
  } else if (instruction.op == Op::Load) {
    // A guest would race with a thread that writes the same memory through another slot.
    const ir::Resource& memory = instruction.resource();
    isBarred = writesBuffers_ && memory.isExternalMemory() && !memory.constantSpace;
  }
  return isBarred ? guests.level : Uniform::Threadgroup;
}

void Uniformity::visit(const ir::Region& region, Uniform control, Uniform* loop, Guests guests) {
  for (const ir::Instruction* instruction : region) {
    Uniform& level = instructions_[instruction->id];
    if (isKernel_ && combinesAllLanes(*instruction)) {
      level = std::min({level, control, Uniform::SimdGroup});
      continue;
    }
    level = std::min({level, control, ofResult(*instruction)});
    for (const ir::Instruction* operand : instruction->operands)
      level = std::min(level, of(*operand));
    level = std::min(level, withGuests(*instruction, guests));
    if (instruction->op == Op::Set)
      lower(variables_[instruction->variable().id], level);
    else if (instruction->op == Op::Break)
      lower(*loop, level);
    for (const ir::Region& inner : instruction->regions()) {
      const auto joint = level < control ? jointArms_.find(&inner) : jointArms_.end();
      if (joint != jointArms_.end() && control == Uniform::Threadgroup)
        visit(inner, control, loop, {joint->second, std::min(guests.level, level)});
      else
        visit(inner, level, instruction->op == Op::Loop ? &level : loop, guests);
    }
  }
}

} // namespace metal2vulkan::passes
