#include "passes/bindings.h"
#include "passes/webgpu/passes.h"

#include <llvm/Support/MathExtras.h>

namespace metal2vulkan::passes::webgpu {
namespace {

// What every device has.
constexpr uint64_t kUniformBuffers = 12;
constexpr uint64_t kUniformBufferBytes = 65'536;

constexpr uint32_t kUniformAlignment = 16;

uint32_t placeHiddenValues(ir::Module& module) {
  uint32_t size = 0;
  for (ir::HiddenValue& value : module.hiddenValues)
    if (value.used)
      value.offset = std::exchange(size, size + 4 * value.words);
  return llvm::alignTo(size, kUniformAlignment);
}

/// Gives the size of the buffer of hidden values with the uniform buffers that join it.
uint32_t packUniformBuffers(ir::Module& module, const WebGpuOptions& options, uint32_t size) {
  std::vector<ir::Resource*> uniforms;
  for (ir::Resource& buffer : module.resources)
    if (buffer.used && buffer.uniformBuffer)
      uniforms.push_back(&buffer);
  const auto given = options.limits.find("maxUniformBuffersPerShaderStage");
  const uint64_t limit = given == options.limits.end() ? kUniformBuffers : given->second;
  const auto tooMany = [&] { return uniforms.size() + (size > 0 ? 1 : 0) > limit; };

  const bool packsAll = !options.packedBuffers && tooMany();
  std::erase_if(uniforms, [&](ir::Resource* buffer) {
    const uint32_t end = size + llvm::alignTo(buffer->size, kUniformAlignment);
    const bool isAsked = options.packedBuffers && buffer->metalIndex &&
                         options.packedBuffers->contains(*buffer->metalIndex);
    if ((!packsAll && !isAsked) || end > kUniformBufferBytes)
      return false;
    buffer->webgpu.packedOffset = std::exchange(size, end);
    return true;
  });
  return size;
}

} // namespace

Failure assignGroup(ir::Module& module, const Options& options) {
  if (Failure failure = assignBindings(module, options))
    return failure;
  const BindingLayout& layout = layoutFor(module.stage, options);
  ir::HiddenBuffer hidden{layout.set, layout.extraBase,
                          packUniformBuffers(module, options.webgpu, placeHiddenValues(module))};
  for (const ir::Resource& resource : module.resources)
    if (resource.used && resource.isDescriptor())
      hidden.binding = std::max(hidden.binding, resource.binding + 1);
  if (hidden.size > 0)
    module.hiddenBuffer = hidden;

  // WebGPU counts each variable's size in such steps.
  for (ir::Resource& memory : module.resources)
    if (memory.kind == ir::ResourceKind::Threadgroup)
      memory.alignment = 16;

  for (ir::Resource& buffer : module.resources) {
    if (buffer.webgpu.packedOffset)
      buffer.binding = hidden.binding;
    if (const ir::Resource* owner = buffer.webgpu.sharedWith) {
      buffer.used = owner->used;
      buffer.read = owner->read;
      buffer.written = owner->written;
      buffer.set = owner->set;
      buffer.binding = owner->binding;
    }
  }
  return std::nullopt;
}

} // namespace metal2vulkan::passes::webgpu
