#include "lower/handle_tables.h"

#include "air/texture_type.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace metal2vulkan::lower {
namespace {

constexpr uint32_t kTextureSlots = 128;
constexpr uint32_t kSamplerSlots = 16;

/// An `array_ref` need not state its length. It then reaches to the next slot that is taken.
uint32_t lengthOf(const air::EntryPoint& entry, const air::Argument& array) {
  if (!array.typeName.starts_with("array_ref") || array.arrayLength.global ||
      array.arrayLength.value > 1U)
    return std::max(array.arrayLength.value.value_or(1), 1U);
  const uint32_t first = array.index.value.value_or(0);
  uint32_t end = std::max(array.role == "texture" ? kTextureSlots : kSamplerSlots, first + 1);
  for (const air::Argument& other : entry.arguments)
    if (other.role == array.role && other.enabled.value != 0U && other.index.value > first)
      end = std::min(end, other.index.value.value_or(end));
  return end - first;
}

/// A buffer whose elements are themselves handles has no struct to describe them.
std::vector<air::Argument> bareHandlesOf(const air::Argument& buffer) {
  const bool isSampler =
      air::elementTypeName(buffer.typeName).split(',').first.rtrim("> ") == "sampler";
  if (!isSampler && !air::shapeOfType(buffer.typeName))
    return {};
  air::Argument handle{.role = isSampler ? "sampler" : "texture", .typeName = buffer.typeName};
  if (buffer.layout.size > kHandleBytes && !buffer.typeName.starts_with("array_ref"))
    handle.place.arrays.push_back({kHandleBytes, buffer.layout.size / kHandleBytes});
  return {handle};
}

class OffsetFinder {
public:
  struct Offset {
    int64_t bytes = 0;
    /// Whether a run-time index has been left out of it.
    bool indexed = false;
  };
  using Offsets = llvm::SmallVector<Offset, 2>;

  explicit OffsetFinder(const llvm::Argument& table) : table_(table) {}

  bool isLost() const { return lost_; }

  Offsets find(const llvm::Value* pointer) {
    constexpr unsigned kMaxSteps = 256;
    lost_ = lost_ || ++steps_ > kMaxSteps;
    if (lost_)
      return {};
    if (pointer == &table_)
      return {Offset{}};
    if (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer))
      return afterStep(*step);
    if (llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::BitCastInst, llvm::AddrSpaceCastInst,
                  llvm::FreezeInst>(pointer))
      return ofOperands(*llvm::cast<llvm::Instruction>(pointer));
    const auto* parameter = llvm::dyn_cast<llvm::Argument>(pointer);
    lost_ = parameter ? parameter->getParent() != table_.getParent()
                      : !llvm::isa<llvm::Constant, llvm::AllocaInst>(pointer);
    return {};
  }

private:
  Offsets ofOperands(const llvm::Instruction& merge) {
    Offsets offsets;
    // A loop's way back adds what a run-time index would.
    if (!active_.insert(&merge).second)
      return offsets;
    for (const llvm::Value* operand : merge.operand_values())
      if (operand->getType()->isPointerTy())
        offsets.append(find(operand));
    active_.erase(&merge);
    for (Offset& offset : offsets)
      offset.indexed = offset.indexed || llvm::isa<llvm::PHINode>(merge);
    return offsets;
  }

  Offsets afterStep(const llvm::GEPOperator& step) {
    const llvm::DataLayout& layout = table_.getParent()->getDataLayout();
    Offsets offsets = find(step.getPointerOperand());
    for (Offset& offset : offsets) {
      const auto first = llvm::gep_type_begin(step);
      for (auto index = first; index != llvm::gep_type_end(step); ++index) {
        const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(index.getOperand());
        if (!constant || constant->getBitWidth() > 64) {
          offset.indexed = true;
        } else if (llvm::StructType* structure = index.getStructTypeOrNull()) {
          add(offset,
              layout.getStructLayout(structure)->getElementOffset(constant->getZExtValue()));
        } else {
          // After `a[i]`, such a step may undo part of the index rather than name a member.
          const uint64_t stride = index.getSequentialElementStride(layout);
          lost_ = lost_ || (offset.indexed && index == first && !constant->isZero() &&
                            (stride >= kHandleBytes || constant->isNegative()));
          add(offset, stride * static_cast<uint64_t>(constant->getSExtValue()));
        }
      }
    }
    return offsets;
  }

  static void add(Offset& offset, uint64_t bytes) {
    offset.bytes = static_cast<int64_t>(static_cast<uint64_t>(offset.bytes) + bytes);
  }

  const llvm::Argument& table_;
  llvm::SmallPtrSet<const llvm::Value*, 8> active_;
  unsigned steps_ = 0;
  bool lost_ = false;
};

} // namespace

bool HandleMember::isAt(uint64_t offset) const {
  if (offset < declaration.place.offset)
    return false;
  offset -= declaration.place.offset;
  for (const air::MemberPlace::Array& array : declaration.place.arrays) {
    if (array.length != 0 && offset / array.stride >= array.length)
      return false;
    offset %= array.stride;
  }
  return offset == 0;
}

std::vector<HandleMember> handleMembersOf(const air::EntryPoint& entry,
                                          const air::Argument& argument) {
  if (argument.role == "texture" || argument.role == "sampler") {
    if (!argument.typeName.starts_with("array") && argument.arrayLength.value == 1U)
      return {};
    HandleMember elements{argument, &argument};
    elements.declaration.place.arrays.push_back({kHandleBytes, lengthOf(entry, argument)});
    return {elements};
  }
  std::vector<HandleMember> members;
  if (argument.role != "indirect_buffer" && argument.role != "buffer")
    return members;
  const bool isBare = argument.handles.empty();
  const bool isRef = argument.typeName.starts_with("array_ref");
  const uint32_t stride =
      isBare && isRef ? kHandleBytes : std::max(argument.layout.size, kHandleBytes);
  for (air::Argument handle : isBare ? bareHandlesOf(argument) : argument.handles) {
    // A pointer, unlike a reference, may lead to any number of elements.
    auto& arrays = handle.place.arrays;
    const uint32_t length = isRef ? 0 : argument.bufferSize.value_or(0) / stride;
    if (length != 1)
      arrays.insert(arrays.begin(), {stride, length});
    handle.place.path.insert(0, argument.name.str() + (length != 1 ? "[]" : ""));
    members.push_back({std::move(handle), &argument});
  }
  return members;
}

std::optional<llvm::SmallVector<uint64_t, 2>> offsetsInto(const llvm::Argument& table,
                                                          const llvm::Value* pointer) {
  OffsetFinder finder(table);
  llvm::SmallVector<uint64_t, 2> offsets;
  for (const OffsetFinder::Offset& offset : finder.find(pointer)) {
    if (offset.bytes < 0)
      return std::nullopt;
    offsets.push_back(static_cast<uint64_t>(offset.bytes));
  }
  return finder.isLost() ? std::nullopt : std::optional(offsets);
}

} // namespace metal2vulkan::lower
