#include "passes/bindings.h"

#include "ir/texture_access.h"

#include <llvm/ADT/STLExtras.h>

namespace metal2vulkan::passes {
namespace {

using ir::Op;

/// How far a shader's own synchronization makes its writes visible.
struct Visibility {
  bool buffers = false;
  bool textures = false;
  bool acrossThreadgroups = false;

  void add(ir::MemoryOrdering ordering) {
    buffers |= ordering.buffers;
    textures |= ordering.textures;
    acrossThreadgroups |= ordering.buffers && ordering.scope == ir::Scope::Device;
  }
};

void recordElementAccess(const ir::Instruction& access, Visibility& visibility) {
  ir::Resource& memory = access.resource();
  const bool isAtomic = access.op == Op::AtomicElement;
  const auto atomic = access.payload<ir::AtomicAccess>();
  memory.used = true;
  memory.read |= !access.type.isVoid();
  memory.written |= isAtomic ? atomic.combine != ir::Combine::Load : access.op == Op::StoreElement;
  memory.coherent |= access.flags.isVolatile;
  memory.alignment = std::max(memory.alignment, access.accessedType().bytes());
  if (isAtomic && atomic.order != ir::MemoryOrder::Relaxed)
    visibility.add({.scope = ir::Scope::Device, .buffers = true});
}

void recordMatrixAccess(const ir::Instruction& access) {
  ir::Resource& memory = access.resource();
  memory.used = true;
  (access.op == Op::MatrixLoad ? memory.read : memory.written) = true;
  memory.alignment = std::max(memory.alignment, ir::kMatrixAlignment);
}

void recordTextureAccess(const ir::Instruction& access) {
  ir::Resource& texture = access.operands[0]->resource();
  texture.used = true;
  texture.read |= infoOf(access.op).effect == ir::Effect::Read || access.op == Op::AtomicTexel;
  texture.written |= infoOf(access.op).effect == ir::Effect::Write;
  if (!ir::takesSampler(access.op))
    return;
  ir::Resource& sampler = access.operands[1]->resource();
  sampler.used = true;
  if (!llvm::is_contained(texture.samplers, &sampler))
    texture.samplers.push_back(&sampler);
}

} // namespace

void recordUses(ir::Module& module) {
  Visibility visibility;
  ir::walk(module, [&](const ir::Instruction& instruction) {
    switch (instruction.op) {
    case Op::Input:
    case Op::Interpolate:
    case Op::Output:
      instruction.port().used = true;
      break;
    case Op::Hidden:
      module.hiddenValues[instruction.payload<ir::HiddenWord>().value].used = true;
      break;
    case Op::LoadElement:
    case Op::StoreElement:
    case Op::AtomicElement:
      recordElementAccess(instruction, visibility);
      break;
    case Op::MatrixLoad:
    case Op::MatrixStore:
      recordMatrixAccess(instruction);
      break;
    case Op::Fence:
    case Op::Barrier:
    case Op::SubgroupBarrier:
      visibility.add(instruction.payload<ir::MemoryOrdering>());
      break;
    default:
      if (ir::takesTexture(instruction))
        recordTextureAccess(instruction);
    }
  });
  // Vulkan's barriers order only coherent memory. What a kernel only reads needs that when another
  // threadgroup may write it, through a slot that holds the same buffer.
  for (ir::Resource& resource : module.resources) {
    if (resource.kind == ir::ResourceKind::Texture || resource.storageImage)
      resource.coherent |= visibility.textures && resource.storageImage;
    else if (!resource.constantSpace && !resource.isHandle())
      resource.coherent |= resource.written ? visibility.buffers : visibility.acrossThreadgroups;
  }
}

} // namespace metal2vulkan::passes
