#include "lower/memory.h"

#include "ir/bits.h"
#include "lower/resources.h"
#include "lower/table_access.h"

namespace metal2vulkan::lower {
namespace {

void appendFields(Context& context, llvm::Type* type, uint64_t offset,
                  llvm::SmallVectorImpl<Field>& fields) {
  if (auto* structure = llvm::dyn_cast<llvm::StructType>(type)) {
    const llvm::StructLayout* layout = context.layout.getStructLayout(structure);
    for (const auto [index, member] : llvm::enumerate(structure->elements()))
      appendFields(context, member, offset + layout->getElementOffset(index), fields);
  } else if (type->isArrayTy()) {
    const uint64_t stride = context.layout.getTypeAllocSize(type->getArrayElementType());
    for (uint64_t index = 0; index < type->getArrayNumElements(); ++index)
      appendFields(context, type->getArrayElementType(), offset + index * stride, fields);
  } else if (type->isPointerTy()) {
    fields.push_back({offset, ir::kI32.withLanes(2), true});
  } else {
    if (type->isVectorTy() && type->getScalarSizeInBits() % 8 != 0)
      context.refuse(code::kUnsupportedType,
                     "a vector in memory has lanes that are not whole bytes");
    for (const ir::Type leaf : context.leafTypes(type)) {
      fields.push_back({offset, leaf});
      offset += leaf.bytes();
    }
  }
}

/// The bits that the type takes in memory.
ir::Type storedType(ir::Type type) {
  return type.isFloat() ? type : type.of(ir::intType(8 * type.laneBytes()));
}

uint32_t capped(uint64_t alignment) { return static_cast<uint32_t>(llvm::MinAlign(alignment, 64)); }

} // namespace

llvm::SmallVector<Field, 4> fieldsOf(Context& context, llvm::Type* type) {
  llvm::SmallVector<Field, 4> fields;
  // Refuses an aggregate that is too large before it is walked.
  if (type->isAggregateType())
    context.leafTypes(type);
  if (!context.failure())
    appendFields(context, type, 0, fields);
  return fields;
}

Expr inBoundBuffer(Context& context, const ir::Resource& memory, Expr offset) {
  if (memory.kind != ir::ResourceKind::Buffer ||
      !takesRemainder(context.options, memory.metalIndex.value_or(0)))
    return offset;
  ir::Value remainder = context.builder.hidden(ir::HiddenRole::BufferRemainder, memory.metalIndex);
  return offset + (context.expr(remainder) & ~3U);
}

ir::Values withMemory(Context& context, const Pointer& pointer, llvm::ArrayRef<ir::Type> results,
                      llvm::function_ref<ir::Values(ir::Resource&, ir::Value)> body) {
  // Pointers that were kept together share their roots, but a handle is never memory.
  RootSet choices;
  for (const RootId id : *pointer.roots) {
    const Root& root = context.roots[id];
    if (id != kNullRoot && (!root.isHandle() || !root.members.empty()))
      choices.push_back(id);
  }
  if (choices.empty() && !pointer.roots->empty() && pointer.roots->back() != kNullRoot)
    context.refuse(code::kInvalidAir, "a texture or sampler is accessed as memory");
  return branchOnRoot(context, pointer, choices, results, [&](RootId root) -> ir::Values {
    ir::Resource* memory = memoryOf(context, root);
    if (!memory)
      return {};
    if (root == kAddressRoot)
      return body(*memory, pointer.address);
    return body(*memory, inBoundBuffer(context, *memory, context.expr(pointer.offset)));
  });
}

ir::Value load(Context& context, const Pointer& pointer, ir::Type type, uint64_t alignment) {
  ir::Builder& builder = context.builder;
  const ir::Type stored = storedType(type);
  ir::Value value =
      withMemory(context, pointer, stored, [&](ir::Resource& memory, ir::Value place) {
        return ir::Values{builder.load(stored, memory, place, capped(alignment))};
      })[0];
  return builder.resize(value, type.bits);
}

void store(Context& context, const Pointer& pointer, ir::Value value, uint64_t alignment) {
  ir::Builder& builder = context.builder;
  ir::Value stored = builder.resize(value, storedType(value->type).bits);
  withMemory(context, pointer, {}, [&](ir::Resource& memory, ir::Value place) {
    // Writing to constant data is undefined, so this root cannot be the one at run time.
    if (memory.kind != ir::ResourceKind::Table && !memory.uniformBuffer)
      builder.store(memory, place, stored, capped(alignment));
    return ir::Values{};
  });
}

ir::Values lowerLoad(Context& context, const llvm::LoadInst& instruction) {
  const Pointer source = pointerOf(context, instruction.getPointerOperand());
  context.builder.flags.isVolatile = !instruction.isSimple();
  ir::Values leaves;
  const HandleRead read = context.roots.handlesReadBy(instruction);
  for (const Field& field : fieldsOf(context, instruction.getType())) {
    const Pointer place = advance(context, source, field.offset);
    const uint64_t alignment = llvm::MinAlign(instruction.getAlign().value(), field.offset);
    ir::Value value = !read.members.empty() && (field.isPointer || field.type.bits == 64)
                          ? loadWithHandles(context, read, place, field.type, alignment)
                          : load(context, place, field.type, alignment);
    if (field.isPointer)
      leaves.append(decodePointer(context, context.roots.of(&instruction), value));
    else
      leaves.push_back(value);
  }
  return leaves;
}

void lowerStore(Context& context, const llvm::StoreInst& instruction) {
  const llvm::Value* stored = instruction.getValueOperand();
  if (llvm::isa<llvm::UndefValue>(stored))
    return;
  const Pointer destination = pointerOf(context, instruction.getPointerOperand());
  const auto fields = fieldsOf(context, stored->getType());
  refuseHandleStore(context, instruction);
  Leaves leaves = context.leaves(stored);
  if (context.failure())
    return;
  context.builder.flags.isVolatile = !instruction.isSimple();
  for (const Field& field : fields) {
    ir::Value value = leaves.front();
    if (field.isPointer) {
      const Pointer pointer{&context.roots.of(stored), leaves[0], leaves[1], leaves[2]};
      value = encodePointer(context, pointer, context.roots.keepsAddresses(*destination.roots));
    }
    leaves = leaves.drop_front(field.isPointer ? kPointerLeaves : 1);
    store(context, advance(context, destination, field.offset), value,
          llvm::MinAlign(instruction.getAlign().value(), field.offset));
  }
}

} // namespace metal2vulkan::lower
