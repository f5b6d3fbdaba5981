#include "lower/resources.h"

#include "lower/meshes.h"
#include "lower/stage_inputs.h"
#include "lower/tiles.h"

#include <llvm/IR/Constants.h>

namespace metal2vulkan::lower {
namespace {

using ir::ResourceKind;

constexpr uint64_t kMaxObjectBytes = 16U << 20U;
constexpr uint32_t kMaxUniformBufferBytes = 16U << 10U;
constexpr uint32_t kMaxSlot = 1U << 16U;
/// No argument can have this name.
constexpr const char* kStageInName = "[[stage_in]]";

bool serialize(const llvm::DataLayout& layout, const llvm::Constant& constant,
               llvm::MutableArrayRef<uint8_t> bytes) {
  if (llvm::isa<llvm::UndefValue>(constant) || constant.isNullValue())
    return true;
  llvm::Type* type = constant.getType();
  if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(&constant)) {
    llvm::copy(data->getRawDataValues(), bytes.begin());
    return true;
  }
  if (type->isAggregateType() || type->isVectorTy()) {
    auto* structure = llvm::dyn_cast<llvm::StructType>(type);
    for (unsigned index = 0; const auto* member = constant.getAggregateElement(index); ++index) {
      const uint64_t offset = structure ? layout.getStructLayout(structure)->getElementOffset(index)
                                        : layout.getTypeAllocSize(member->getType()) * index;
      if (offset + layout.getTypeStoreSize(member->getType()) > bytes.size() ||
          !serialize(layout, *member, bytes.drop_front(offset)))
        return false;
    }
    return !llvm::isa<llvm::ConstantExpr>(constant);
  }
  if (!llvm::isa<llvm::ConstantInt, llvm::ConstantFP>(constant))
    return false;
  const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant);
  llvm::StoreIntToMemory(real ? real->getValue().bitcastToAPInt() : constant.getUniqueInteger(),
                         bytes.data(), layout.getTypeStoreSize(type));
  return true;
}

ir::Resource* addObject(Context& context, ResourceKind kind, llvm::StringRef name, uint64_t size) {
  if (size > kMaxObjectBytes) {
    context.refuse(code::kTooLarge, "a variable has more than 16 MiB", "keep it in a buffer");
    return nullptr;
  }
  ir::Resource& object = context.module.addResource(kind, name.str());
  object.size = static_cast<uint32_t>(std::max<uint64_t>(size, 1));
  return &object;
}

ir::Resource* addTable(Context& context, const llvm::GlobalVariable& global) {
  ir::Resource* table = addObject(context, ResourceKind::Table, global.getName(),
                                  context.layout.getTypeAllocSize(global.getValueType()));
  if (!table)
    return nullptr;
  table->contents.resize(table->size);
  if (serialize(context.layout, *global.getInitializer(), table->contents))
    return table;
  context.refuse(code::kUnsupportedType, "the constant '" + global.getName() + "' holds pointers",
                 "keep indices in it instead");
  return nullptr;
}

/// The threads share the work of giving a threadgroup variable its initial value.
void initializeThreadgroupObject(Context& context, const llvm::GlobalVariable& global,
                                 ir::Resource& object) {
  const bool isZero = global.getInitializer()->isNullValue();
  ir::Resource* table = isZero ? nullptr : addTable(context, global);
  if (!isZero && !table)
    return;
  ir::Builder& builder = context.builder;
  const auto unit = static_cast<uint32_t>(llvm::MinAlign(object.size, 4));
  const ir::Type type = ir::intType(8 * unit);
  builder.within(context.prologue, [&] {
    builder.forRange(
        context.input(ir::Builtin::ThreadIndex), builder.word(object.size / unit),
        threadCount(context, ir::Builtin::ThreadsPerThreadgroup), [&](ir::Value index) {
          ir::Value offset = context.expr(index) * unit;
          builder.store(object, offset,
                        table ? builder.load(type, *table, offset, unit) : builder.zero(type),
                        unit);
        });
    builder.barrier();
  });
}

bool requireThreadgroups(Context& context) {
  if (!hasThreadgroups(context.entry.stage))
    context.refuse(code::kUnsupportedArgument, "a " + llvm::Twine(toString(context.entry.stage)) +
                                                   " function cannot use threadgroup memory");
  return hasThreadgroups(context.entry.stage);
}

ir::Resource* addGlobal(Context& context, const llvm::Value& value) {
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&value);
  if (!global || !global->hasInitializer() || global->isExternallyInitialized()) {
    context.refuse(code::kUnresolvedSymbol,
                   "'" + value.getName() + "' is not data that this module defines",
                   "pass it as an argument of the entry point");
    return nullptr;
  }
  if (global->getAddressSpace() == air::kDevice && !global->isConstant()) {
    context.refuse(code::kUnsupportedArgument,
                   "the program-scope device variable '" + value.getName() + "' is not supported",
                   "keep it in a buffer");
    return nullptr;
  }
  if (global->getAddressSpace() != air::kThreadgroup)
    return addTable(context, *global);
  if (!requireThreadgroups(context))
    return nullptr;
  ir::Resource* object = addObject(context, ResourceKind::Threadgroup, global->getName(),
                                   context.layout.getTypeAllocSize(global->getValueType()));
  if (object && !llvm::isa<llvm::UndefValue>(global->getInitializer()))
    initializeThreadgroupObject(context, *global, *object);
  return object;
}

/// The one matrix type that a type is made of, or null.
llvm::Type* soleMatrixIn(Context& context, llvm::Type* type) {
  while (type->isAggregateType() && type->getNumContainedTypes() > 0 &&
         llvm::all_equal(type->subtypes()))
    type = type->getContainedType(0);
  return context.isMatrix(type) ? type : nullptr;
}

ir::Resource* addLocal(Context& context, const llvm::AllocaInst& local) {
  const auto size = local.getAllocationSize(context.layout);
  if (!size) {
    context.refuse(code::kUnsupportedInstruction, "a local array has no constant length");
    return nullptr;
  }
  ir::Resource* object = addObject(context, ResourceKind::Thread, "local", *size);
  if (const llvm::Type* matrix = soleMatrixIn(context, local.getAllocatedType()); matrix && object)
    object->matrixLaneBytes = matrix->getScalarSizeInBits() / 8;
  return object;
}

ir::Resource& addArgument(Context& context, ResourceKind kind, const air::Argument& argument) {
  ir::Resource& resource = context.module.addResource(kind, argument.name.str());
  resource.metalIndex = slotOf(context, argument);
  return resource;
}

ir::Resource* addThreadgroupArgument(Context& context, const air::Argument& argument) {
  if (!requireThreadgroups(context))
    return nullptr;
  ir::Resource& memory = addArgument(context, ResourceKind::Threadgroup, argument);
  const uint32_t slot = memory.metalIndex.value_or(0);
  if (slot >= ir::kFunctionConstantIds - ir::kThreadgroupLengthIds)
    context.refuse(code::kInvalidAir, "[[threadgroup(" + llvm::Twine(slot) + ")]] is out of range");
  const auto& lengths = context.options.threadgroupMemory;
  if (const auto length = lengths.find(slot); length != lengths.end())
    memory.size = length->second;
  else
    memory.specializedSize = context.builder.specializationConstant(
        ir::kThreadgroupLengthIds + slot, context.builder.word(std::max(argument.layout.size, 1U)));
  return &memory;
}

/// Programs index such an array as far as the buffer goes, whatever size the type has.
bool endsInOpenArray(const air::TypeLayout& layout) {
  return !layout.members.empty() &&
         (layout.members.back().arrayLength == 1 || endsInOpenArray(layout.members.back()));
}

ir::Resource* addBuffer(Context& context, const Root& root) {
  const air::Argument& argument = *root.argument;
  const unsigned space = root.value->getType()->getPointerAddressSpace();
  const bool isBuffer = argument.role == "buffer" || argument.role == "indirect_buffer";
  if (!isBuffer || space == air::kThread || space > air::kThreadgroup ||
      argument.arrayLength.value != 1U) {
    refuseArgument(context, argument);
    return nullptr;
  }
  if (space == air::kThreadgroup)
    return addThreadgroupArgument(context, argument);
  ir::Resource& buffer = addArgument(context, ResourceKind::Buffer, argument);
  buffer.layout = argument.layout;
  buffer.rasterOrdered = isRasterOrdered(context, argument);
  buffer.constantSpace = space == air::kConstant;
  buffer.size = argument.bufferSize.value_or(0);
  buffer.uniformBuffer = context.options.uniformBuffers && buffer.constantSpace &&
                         buffer.size > 0 && buffer.size <= kMaxUniformBufferBytes &&
                         !endsInOpenArray(buffer.layout) &&
                         !takesRemainder(context.options, buffer.metalIndex.value_or(0));
  return &buffer;
}

ir::Resource& addAddressSpace(Context& context) {
  ir::Resource& memory = context.module.addResource(ResourceKind::Address, "address");
  memory.rasterOrdered = llvm::any_of(context.entry.arguments, [&](const air::Argument& argument) {
    return argument.mayHoldAddresses && isRasterOrdered(context, argument);
  });
  return memory;
}

ir::Resource* addMemory(Context& context, const Root& root) {
  switch (root.kind) {
  case Root::Kind::Address:
    return &addAddressSpace(context);
  case Root::Kind::Argument:
    return root.argument->role == "payload" ? addPayload(context, *root.argument)
                                            : addBuffer(context, root);
  case Root::Kind::Imageblock:
    return addTileMemory(context);
  case Root::Kind::Local:
    return addLocal(context, *llvm::cast<llvm::AllocaInst>(root.value));
  case Root::Kind::Global:
    return addGlobal(context, *root.value);
  default:
    context.refuse(code::kUnsupportedInstruction, "memory is accessed at a fixed address");
    return nullptr;
  }
}

} // namespace

ir::Resource* memoryOf(Context& context, RootId root) {
  constexpr unsigned kMemoryView = 0;
  if (ir::Resource* known = context.resources.lookup({root, kMemoryView}))
    return known;
  ir::Resource* made = addMemory(context, context.roots[root]);
  if (context.failure())
    return nullptr;
  return context.resources[{root, kMemoryView}] = made;
}

ir::Resource& stageInBuffer(Context& context, uint32_t slot) {
  for (ir::Resource& known : context.module.resources)
    if (known.metalIndex == slot && known.name == kStageInName)
      return known;
  ir::Resource& buffer = context.module.addResource(ResourceKind::Buffer, kStageInName);
  buffer.metalIndex = slot;
  buffer.layout = {.typeName = "uint", .size = 4};
  return buffer;
}

bool isRasterOrdered(const Context& context, const air::Argument& argument) {
  return context.entry.stage == Stage::Fragment && argument.has("raster_order_group");
}

bool takesRemainder(const Options& options, uint32_t slot) {
  const auto hasSlot = [&](const std::set<uint32_t>& slots) { return slots.contains(slot); };
  return hasSlot(options.unalignedBuffers) ||
         (options.target == Target::Wgsl && llvm::any_of(options.webgpu.sharedBuffers, hasSlot));
}

uint32_t slotOf(Context& context, const air::Argument& argument) {
  if (!argument.index.value && argument.index.global)
    context.requireConstants("the slot of '" + argument.name + "'");
  else if (argument.index.value.value_or(kMaxSlot) >= kMaxSlot)
    context.refuse(code::kInvalidAir, "the argument '" + argument.name + "' has no valid slot");
  return argument.index.value.value_or(0);
}

void refuseArgument(Context& context, const air::Argument& argument) {
  const llvm::StringRef role = argument.role;
  context.refuse(code::kUnsupportedArgument,
                 "'" + argument.typeName + " " + argument.name + " [[" + role +
                     "]]' is not supported yet in a " + toString(context.entry.stage) + " function",
                 "do without it, or switch it off with a function constant");
}

} // namespace metal2vulkan::lower
