#include "ir/module.h"

#include <llvm/ADT/STLExtras.h>

namespace metal2vulkan::ir {
namespace {

Type typeOf(Builtin builtin) {
  switch (builtin) {
  case Builtin::ThreadInGrid:
  case Builtin::ThreadInThreadgroup:
  case Builtin::ThreadgroupInGrid:
  case Builtin::ThreadsPerThreadgroup:
  case Builtin::DispatchThreadsPerThreadgroup:
  case Builtin::ThreadsPerGrid:
  case Builtin::ThreadgroupsPerGrid:
  case Builtin::GlobalInvocationId:
  case Builtin::LocalInvocationId:
  case Builtin::WorkgroupId:
  case Builtin::NumWorkgroups:
    return kI32.withLanes(3);
  case Builtin::FragCoord:
    return kF32.withLanes(4);
  case Builtin::Barycentric:
  case Builtin::LinearBarycentric:
  case Builtin::TessCoord:
    return kF32.withLanes(3);
  case Builtin::PointCoord:
    return kF32.withLanes(2);
  case Builtin::FrontFacing:
  case Builtin::ThreadExists:
    return kBool;
  default:
    return kI32;
  }
}

uint32_t wordsOf(HiddenRole role) {
  switch (role) {
  case HiddenRole::BufferAddress:
    return 2;
  case HiddenRole::GridSize:
  case HiddenRole::DispatchBase:
  case HiddenRole::ThreadgroupCount:
  case HiddenRole::StageInOrigin:
  case HiddenRole::StageInSize:
    return 3;
  default:
    return 1;
  }
}

template <typename Item> Item& addNumbered(std::deque<Item>& items) {
  Item& item = items.emplace_back();
  item.id = static_cast<uint32_t>(items.size() - 1);
  return item;
}

} // namespace

std::optional<uint64_t> Instruction::splatBits() const {
  if (op == Op::Constant)
    return literal;
  if (op == Op::ConstantVector && llvm::all_equal(operands))
    return operands[0]->literal;
  return std::nullopt;
}

Value Module::create(Op op, Type type, llvm::ArrayRef<Value> operands, uint64_t literal,
                     Instruction::Subject subject) {
  ops_[static_cast<size_t>(op)] = true;
  if (type.isInt())
    intWidths_[type.bits] = true;
  else if (type.bits == 16)
    (type.kind == Kind::BFloat ? bfloat_ : half_) = true;
  return new (allocator_) Instruction{.op = op,
                                      .type = type,
                                      .flags = {},
                                      .id = instructionCount_++,
                                      .airLine = currentAirLine,
                                      .literal = literal,
                                      .operands = operands.copy(allocator_),
                                      .subject = subject};
}

Value Module::constant(Type type, uint64_t bits) {
  bits &= type.mask();
  Value lane = type.isVector() ? constant(type.scalar(), bits) : nullptr;
  Value& pooled = constantPool_[{type.key(), bits}];
  if (!pooled) {
    pooled = lane ? create(Op::ConstantVector, type, Values(type.lanes, lane))
                  : create(Op::Constant, type, {}, bits);
  }
  return pooled;
}

Function& Module::addFunction(std::string functionName) {
  Function& function = addNumbered(functions);
  function.name = std::move(functionName);
  return function;
}

Variable& Module::addVariable(Type type) {
  Variable& variable = addNumbered(variables);
  variable.type = type;
  return variable;
}

Resource& Module::addResource(ResourceKind kind, std::string resourceName) {
  Resource& resource = addNumbered(resources);
  resource.kind = kind;
  resource.name = std::move(resourceName);
  return resource;
}

Port& Module::addPort(Type type, bool output) {
  Port& port = addNumbered(ports);
  port.type = type;
  port.output = output;
  return port;
}

Construct& Module::addConstruct(size_t regionCount) {
  Construct& construct = constructs_.emplace_back();
  construct.regions.resize(regionCount);
  return construct;
}

Port& Module::builtinInput(Builtin builtin) {
  for (Port& port : ports)
    if (port.builtin == builtin && !port.output)
      return port;
  Port& port = addPort(typeOf(builtin), false);
  port.builtin = builtin;
  port.arrayLength = builtin == Builtin::SampleMask ? 1 : 0;
  port.flat = stage == Stage::Fragment && port.type.isInt() && builtin != Builtin::SampleMask;
  return port;
}

uint16_t Module::hiddenValue(HiddenRole role, std::optional<uint32_t> metalIndex) {
  const auto found = llvm::find_if(hiddenValues, [&](const HiddenValue& value) {
    return value.role == role && value.metalIndex == metalIndex;
  });
  const auto index = static_cast<uint16_t>(found - hiddenValues.begin());
  if (found == hiddenValues.end())
    hiddenValues.push_back({.role = role, .metalIndex = metalIndex, .words = wordsOf(role)});
  return index;
}

} // namespace metal2vulkan::ir
