#include "passes/webgpu/literals.h"
#include "passes/webgpu/passes.h"

namespace metal2vulkan::passes::webgpu {
namespace {

using ir::ResourceKind;

/// The most elements that every implementation takes in an array's constructor.
constexpr size_t kMaxPortableElements = 2047;

bool hasOnlyLiterals(const ir::Resource& table, ir::Type lane) {
  for (size_t at = 0; at < table.contents.size(); at += lane.bytes())
    if (!hasLiteral(lane, bitsAt(table, at, lane)))
      return false;
  return true;
}

} // namespace

void keepInWords(ir::Module& module, const Options& options) {
  std::vector<ir::Type> lastTypes(module.resources.size());
  ir::walk(module, [&](const ir::Instruction& access) {
    if (!ir::isByteAccess(access.op) || access.resource().uniformBuffer)
      return;
    ir::Resource& memory = access.resource();
    const ir::Type type = access.accessedType();
    const ir::Type former = std::exchange(lastTypes[memory.id], type);
    // A device may change the bits of an integer that passes for a NaN or a denormal.
    bool needsWords = !former.isVoid() && former.kind != type.kind;
    if (memory.kind == ResourceKind::Buffer)
      // A last element of three lanes would need four bytes that the buffer may lack.
      needsWords |= type.lanes == 3 || access.flags.isVolatile || options.wordAccess;
    else if (memory.kind == ResourceKind::Table && former.isVoid() && type.kind == ir::Kind::Float)
      needsWords |= !hasOnlyLiterals(memory, type.scalar());
    if (needsWords)
      memory.elementType = ir::kI32;
  });
  for (ir::Resource& table : module.resources)
    if (table.contents.size() >
        kMaxPortableElements * (lastTypes[table.id].scalar() == ir::kF16 ? 2 : 4))
      table.elementType = ir::kI32.withLanes(4);
}

} // namespace metal2vulkan::passes::webgpu
