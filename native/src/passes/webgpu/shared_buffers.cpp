#include "passes/webgpu/passes.h"

namespace metal2vulkan::passes::webgpu {
namespace {

using ir::Op;

/// The first slot among those that hold the same buffer.
uint32_t firstSlot(uint32_t slot, const WebGpuOptions& options) {
  for (const std::set<uint32_t>& slots : options.sharedBuffers)
    if (slots.contains(slot))
      return *slots.begin();
  return slot;
}

bool accessesSlot(const ir::Instruction& access) {
  return ir::isByteAccess(access.op) && access.resource().kind == ir::ResourceKind::Buffer &&
         access.resource().metalIndex;
}

} // namespace

void shareBuffers(ir::Module& module, const Options& options) {
  struct Group {
    ir::Resource* owner = nullptr;
    bool isOne = false;
  };
  std::map<uint32_t, Group> groups;
  const auto groupOf = [&](const ir::Resource& buffer) -> Group& {
    return groups[firstSlot(*buffer.metalIndex, options.webgpu)];
  };
  // Arguments that function constants switch may have one slot too. They stay apart if only read.
  ir::walk(module, [&](const ir::Instruction& access) {
    if (!accessesSlot(access))
      return;
    ir::Resource& buffer = access.resource();
    Group& group = groupOf(buffer);
    group.isOne |=
        access.op != Op::Load || (group.owner && group.owner->metalIndex != buffer.metalIndex);
    if (!group.owner || buffer.metalIndex < group.owner->metalIndex)
      group.owner = &buffer;
  });
  ir::walk(module, [&](ir::Instruction& access) {
    if (!accessesSlot(access))
      return;
    ir::Resource& buffer = access.resource();
    const Group& group = groupOf(buffer);
    if (!group.isOne || group.owner == &buffer)
      return;
    buffer.webgpu.sharedWith = group.owner;
    buffer.uniformBuffer = group.owner->uniformBuffer = false;
    access.subject = group.owner;
  });
}

} // namespace metal2vulkan::passes::webgpu
