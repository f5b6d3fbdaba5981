#include "ir/expr.h"
#include "passes/memory.h"

namespace metal2vulkan::passes {
namespace {

using ir::Op;
using ir::ResourceKind;
using ir::Type;

/// A table is one SPIR-V instruction, which has at most 65,535 words.
constexpr uint32_t kMaxTableElements = 65'532;
/// Above this size a table holds no element smaller than a word. A driver may take time that is
/// quadratic in the number of elements.
constexpr size_t kLargeTableBytes = 1024;

/// What the accesses of one object have in common.
struct Accesses {
  /// Void while there are none.
  Type first;
  bool haveOneType = true;
  bool haveOneLaneSize = true;
  bool hasAtomic = false;
  /// The widest piece that each store is a whole number of.
  uint32_t storeUnit = 4;
  /// How many more accesses move whole words than store less than one.
  int wordMajority = 0;

  void add(const ir::Instruction& access, Type type) {
    if (first.isVoid())
      first = type;
    hasAtomic = hasAtomic || access.op == Op::Atomic;
    const uint64_t alignment = access.op == Op::Atomic ? type.bytes() : access.literal;
    haveOneType = haveOneType && type == first && alignment >= strideOf(type);
    haveOneLaneSize = haveOneLaneSize && type.bits == first.bits && alignment >= type.laneBytes();
    const uint64_t unit = llvm::MinAlign(alignment, type.bytes());
    if (access.op == Op::Store)
      storeUnit = llvm::MinAlign(storeUnit, unit);
    wordMajority += unit >= 4 ? 1 : (access.op == Op::Store ? -1 : 0);
  }

  Type widestElement(ResourceKind kind, const Features& features) const {
    if (hasAtomic)
      return ir::kI32;
    if ((first.isFloat() || features.hasInt(first.bits)) && haveOneLaneSize)
      return haveOneType ? first : first.scalar();
    // In a thread's own memory, a part of a word is stored without atomics.
    if (kind == ResourceKind::Thread && wordMajority > 0)
      return ir::kI32;
    return features.hasInt(8 * storeUnit) ? ir::intType(8 * storeUnit) : ir::kI32;
  }
};

ir::Value countElements(ir::Module& module, const ir::Resource& memory) {
  ir::Builder builder(module, &module.overrides);
  const uint32_t stride = strideOf(memory.elementType);
  const ir::Expr bytes(builder,
                       memory.specializedSize ? memory.specializedSize : builder.word(memory.size));
  // An array cannot be empty.
  return select(bytes == 0, 1, (bytes + (stride - 1)) / stride);
}

} // namespace

Failure chooseElementTypes(ir::Module& module, const Features& features) {
  std::vector<Accesses> accesses(module.resources.size());
  ir::walk(module, [&](const ir::Instruction& access) {
    if (ir::isByteAccess(access.op))
      accesses[access.resource().id].add(access, storedType(access.accessedType(), features));
  });
  for (ir::Resource& memory : module.resources) {
    const bool hasViews =
        memory.kind == ResourceKind::Address ||
        (memory.kind == ResourceKind::Buffer && !memory.uniformBuffer && features.bufferViews);
    if (hasViews || accesses[memory.id].first.isVoid())
      continue;
    // Without a layout extension, a uniform buffer's array has a stride of 16 bytes.
    if (memory.elementType.isVoid())
      memory.elementType = memory.uniformBuffer
                               ? ir::kI32.withLanes(4)
                               : accesses[memory.id].widestElement(memory.kind, features);
    if (memory.contents.size() > kLargeTableBytes && strideOf(memory.elementType) < 4)
      memory.elementType = ir::kI32;
    const auto isTooLong = [&] {
      return memory.contents.size() > size_t{kMaxTableElements} * strideOf(memory.elementType);
    };
    if (isTooLong())
      memory.elementType = ir::kI32.withLanes(4);
    if (isTooLong())
      return makeError(code::kTooLarge, "the constant '" + memory.name + "' has 1 MiB or more",
                       "keep it in a buffer");
    memory.elementCount = countElements(module, memory);
  }
  return std::nullopt;
}

} // namespace metal2vulkan::passes
