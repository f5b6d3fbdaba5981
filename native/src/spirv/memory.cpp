#include "spirv/memory.h"

#include <llvm/ADT/STLExtras.h>

namespace metal2vulkan::spirv {
namespace {

using ir::Combine;
using ir::ResourceKind;
using spv::Capability;
using spv::Decoration;
using spv::Op;
using spv::StorageClass;

/// A load cannot release, and a store cannot acquire.
uint32_t semanticsOf(ir::MemoryOrder order, bool reads, bool writes) {
  using Mask = spv::MemorySemanticsMask;
  const bool both = order == ir::MemoryOrder::AcquireRelease;
  const bool acquires = reads && (both || order == ir::MemoryOrder::Acquire);
  const bool releases = writes && (both || order == ir::MemoryOrder::Release);
  if (!acquires && !releases)
    return 0;
  const Mask oneWay = acquires ? Mask::Acquire : Mask::Release;
  return word((acquires && releases ? Mask::AcquireRelease : oneWay) | Mask::UniformMemory |
              Mask::WorkgroupMemory);
}

} // namespace

Op atomicOpcodeOf(Combine how, bool isFloat) {
  switch (how) {
#define ATOMIC(how, opcode)                                                                        \
  case Combine::how:                                                                               \
    return Op::OpAtomic##opcode;
    ATOMIC(Sub, ISub)
    ATOMIC(UMin, UMin)
    ATOMIC(UMax, UMax)
    ATOMIC(SMin, SMin)
    ATOMIC(SMax, SMax)
    ATOMIC(And, And)
    ATOMIC(Or, Or)
    ATOMIC(Xor, Xor)
    ATOMIC(Load, Load)
    ATOMIC(Store, Store)
    ATOMIC(Exchange, Exchange)
    ATOMIC(CompareExchange, CompareExchange)
#undef ATOMIC
  default:
    return isFloat ? Op::OpAtomicFAddEXT : Op::OpAtomicIAdd;
  }
}

MemoryPrinter::MemoryPrinter(Writer& writer, const ir::Module& module)
    : writer_(writer), module_(module), usedByCallees_(module.resources.size()) {
  for (const ir::Function& callee : llvm::drop_begin(module.functions))
    ir::walk(callee.body, [&](const ir::Instruction& instruction) {
      if (std::holds_alternative<ir::Resource*>(instruction.subject))
        usedByCallees_[instruction.resource().id] = true;
    });
}

StorageClass MemoryPrinter::storageOf(const ir::Resource& memory) const {
  switch (memory.kind) {
  case ResourceKind::Buffer:
    return memory.uniformBuffer ? StorageClass::Uniform : StorageClass::StorageBuffer;
  case ResourceKind::Address:
    return StorageClass::PhysicalStorageBuffer;
  case ResourceKind::Threadgroup:
    return memory.isPayload ? StorageClass::TaskPayloadWorkgroupEXT : StorageClass::Workgroup;
  case ResourceKind::Thread:
    return usedByCallees_[memory.id] ? StorageClass::Private : StorageClass::Function;
  default:
    return StorageClass::Private;
  }
}

Id MemoryPrinter::declareBuffer(const ir::Resource& buffer, ir::Type element) {
  // Drivers take `NonWritable` to mean that nothing changes the memory, even beside `Aliased`.
  const bool mayChange =
      buffer.written || (buffer.aliased && (buffer.isReadAfterWrite || buffer.coherent));
  // NVIDIA's driver also applies `NonWritable` to every other buffer of the same type.
  auto& blocks = storageBlocks_.at(mayChange ? 1 : 0);
  Id block = buffer.uniformBuffer ? 0 : blocks.lookup(element.key());
  if (block == 0) {
    const Id array = buffer.uniformBuffer
                         ? writer_.newType(Op::OpTypeArray, {writer_.type(element),
                                                             writer_.idOf(buffer.elementCount)})
                         : writer_.newType(Op::OpTypeRuntimeArray, writer_.type(element));
    writer_.decorate(array, Decoration::ArrayStride, element.bytes());
    block = writer_.newType(Op::OpTypeStruct, array);
    writer_.decorate(block, Decoration::Block);
    writer_.decorateMember(block, 0, Decoration::Offset, 0U);
    if (!buffer.uniformBuffer)
      blocks[element.key()] = block;
  }
  const Id variable = writer_.globalVariable(block, storageOf(buffer));
  writer_.decorate(variable, Decoration::DescriptorSet, buffer.set);
  writer_.decorate(variable, Decoration::Binding, buffer.binding);
  if (buffer.uniformBuffer)
    return variable;
  if (!mayChange)
    writer_.decorate(variable, Decoration::NonWritable);
  if (buffer.aliased)
    writer_.decorate(variable, Decoration::Aliased);
  if (buffer.coherent && !writer_.hasVulkanMemoryModel())
    writer_.decorate(variable, Decoration::Coherent);
  return variable;
}

Id MemoryPrinter::contentsOf(const ir::Resource& table, Id arrayType) {
  const ir::Type element = table.elementType;
  std::vector<Id> elements;
  for (size_t start = 0; start < table.contents.size(); start += llvm::bit_ceil(element.bytes())) {
    Words lanes;
    for (unsigned lane = 0; lane < element.lanes; ++lane) {
      const size_t offset =
          std::min(start + size_t{lane} * element.laneBytes(), table.contents.size());
      uint64_t bits = 0;
      llvm::copy(llvm::ArrayRef(table.contents).drop_front(offset).take_front(element.laneBytes()),
                 reinterpret_cast<uint8_t*>(&bits));
      lanes.push_back(writer_.constant(element.scalar(), bits));
    }
    elements.push_back(element.isVector() ? writer_.sharedConstant(Op::OpConstantComposite,
                                                                   writer_.type(element), lanes)
                                          : lanes.front());
  }
  return writer_.global(Op::OpConstantComposite, arrayType, elements);
}

Id MemoryPrinter::declareArray(const ir::Resource& memory) {
  const Id array = writer_.sharedType(
      Op::OpTypeArray, {writer_.type(memory.elementType), writer_.idOf(memory.elementCount)});
  const StorageClass storage = storageOf(memory);
  if (memory.kind == ResourceKind::Table) {
    const Id table = writer_.globalVariable(array, storage, contentsOf(memory, array));
    writer_.decorate(table, Decoration::NonWritable);
    return table;
  }
  if (storage != StorageClass::Function)
    return writer_.globalVariable(array, storage);
  const Id local = writer_.newId();
  entryLocals.add(Op::OpVariable, {writer_.pointerTo(array, storage), local, word(storage)});
  return local;
}

Id MemoryPrinter::variableOf(const ir::Resource& memory, ir::Type type) {
  Id& variable = variables_[{memory.id, type.key()}];
  if (variable == 0) {
    variable =
        memory.kind == ResourceKind::Buffer ? declareBuffer(memory, type) : declareArray(memory);
    writer_.name(variable, memory.name);
  }
  return variable;
}

Id MemoryPrinter::pointerFor(const ir::Instruction& access, ir::Type type) {
  const ir::Resource& memory = access.resource();
  if (memory.isExternalMemory() && type.bits < 32)
    writer_.require(type.bits == 8 ? Capability::StorageBuffer8BitAccess
                                   : Capability::StorageBuffer16BitAccess);
  const Id pointer = writer_.pointerTo(writer_.type(type), storageOf(memory));
  const Id place = writer_.idOf(access.operands[0]);
  if (memory.kind == ResourceKind::Address) {
    writer_.require(Capability::PhysicalStorageBufferAddresses);
    return writer_.emit(Op::OpConvertUToPtr, pointer, place);
  }
  const Id variable = variableOf(memory, type);
  if (memory.kind == ResourceKind::Buffer)
    return writer_.emit(Op::OpAccessChain, pointer, {variable, writer_.number(0), place});
  return writer_.emit(Op::OpAccessChain, pointer, {variable, place});
}

spv::Scope MemoryPrinter::scopeOf(const ir::Resource& memory) const {
  return memory.isExternalMemory() ? writer_.deviceScope() : spv::Scope::Workgroup;
}

Words MemoryPrinter::memoryOperands(const ir::Instruction& access) {
  using Mask = spv::MemoryAccessMask;
  const ir::Resource& memory = access.resource();
  const bool isAddress = memory.kind == ResourceKind::Address;
  Words operands{0};
  // An address has no variable to carry `Coherent`.
  if (access.flags.isVolatile || (isAddress && memory.coherent))
    operands[0] |= word(Mask::Volatile);
  if (isAddress) {
    operands[0] |= word(Mask::Aligned);
    operands.push_back(word(access.literal));
  }
  // Under Vulkan's model each access says what GLSL's says of the variable.
  const bool isCoherent = memory.kind == ResourceKind::Threadgroup ||
                          (memory.isExternalMemory() && memory.coherent && !memory.uniformBuffer);
  if (writer_.hasVulkanMemoryModel() && isCoherent) {
    operands[0] |=
        word(Mask::NonPrivatePointer |
             (access.type.isVoid() ? Mask::MakePointerAvailable : Mask::MakePointerVisible));
    operands.push_back(writer_.number(word(scopeOf(memory))));
  }
  return operands[0] == 0 ? Words{} : operands;
}

Id MemoryPrinter::printAtomic(const ir::Instruction& access, Id pointer, ir::Type type) {
  const auto [how, order] = access.payload<ir::AtomicAccess>();
  if (type.bits == 64)
    writer_.require(Capability::Int64Atomics);
  if (type.isFloat())
    writer_.require(Capability::AtomicFloat32AddEXT);
  Words operands{pointer, writer_.number(word(scopeOf(access.resource()))),
                 writer_.number(semanticsOf(order, how != Combine::Store, how != Combine::Load))};
  if (how == Combine::CompareExchange)
    operands.push_back(writer_.number(semanticsOf(order, true, false)));
  operands.append(writer_.idsOf(access.operands.drop_front()));
  if (how != Combine::Store)
    return writer_.emit(atomicOpcodeOf(how, type.isFloat()), writer_.type(type), operands);
  writer_.code.add(Op::OpAtomicStore, operands);
  return 0;
}

Id MemoryPrinter::printAccess(const ir::Instruction& access) {
  const ir::Type type = access.accessedType();
  const Id pointer = pointerFor(access, type);
  if (access.op == ir::Op::AtomicElement)
    return printAtomic(access, pointer, type);

  Words operands{pointer};
  operands.append(writer_.idsOf(access.operands.drop_front()));
  operands.append(memoryOperands(access));
  if (access.op == ir::Op::LoadElement)
    return writer_.emit(Op::OpLoad, writer_.type(type), operands);
  writer_.code.add(Op::OpStore, operands);
  return 0;
}

Id MemoryPrinter::printMatrixAccess(const ir::Instruction& access) {
  using Layout = spv::CooperativeMatrixLayout;
  Words operands{pointerFor(access, ir::matrixUnitOf(access.resource()))};
  operands.append(writer_.idsOf(access.operands.drop_front(2)));
  operands.append(
      {writer_.number(word(access.literal != 0 ? Layout::ColumnMajorKHR : Layout::RowMajorKHR)),
       writer_.idOf(access.operands[1])});
  operands.append(memoryOperands(access));
  if (access.op == ir::Op::MatrixLoad)
    return writer_.emit(Op::OpCooperativeMatrixLoadKHR, writer_.type(access.type), operands);
  writer_.code.add(Op::OpCooperativeMatrixStoreKHR, operands);
  return 0;
}

void MemoryPrinter::declarePushConstants() {
  Words offsets;
  for (const ir::HiddenValue& value : module_.hiddenValues)
    for (uint32_t index = 0; value.used && index < value.words; ++index)
      offsets.push_back(value.offset + 4 * index);
  firstPushOffset_ = offsets.front();
  const Id block = writer_.newType(Op::OpTypeStruct, Words(offsets.size(), writer_.type(ir::kI32)));
  writer_.decorate(block, Decoration::Block);
  for (const auto [member, offset] : llvm::enumerate(offsets))
    writer_.decorateMember(block, member, Decoration::Offset, offset);
  pushConstants_ = writer_.globalVariable(block, StorageClass::PushConstant);
  writer_.name(pushConstants_, "hidden");
}

Id MemoryPrinter::printHidden(const ir::Instruction& hidden) {
  if (pushConstants_ == 0)
    declarePushConstants();
  const auto [value, index] = hidden.payload<ir::HiddenWord>();
  const uint32_t member = (module_.hiddenValues[value].offset - firstPushOffset_) / 4 + index;
  const Id type = writer_.type(ir::kI32);
  const Id pointer =
      writer_.emit(Op::OpAccessChain, writer_.pointerTo(type, StorageClass::PushConstant),
                   {pushConstants_, writer_.number(member)});
  return writer_.emit(Op::OpLoad, type, pointer);
}

} // namespace metal2vulkan::spirv
