#include "passes/bindings.h"

#include <map>

namespace metal2vulkan::passes {
namespace {

using ir::ResourceKind;

/// The stages of a draw share the 128 bytes of push constants that every device has.
constexpr uint32_t kFirstFragmentConstant = 64;
constexpr uint32_t kFirstObjectConstant = 32;

std::pair<uint32_t, uint32_t> constantRangeOf(Stage stage) {
  switch (stage) {
  case Stage::Vertex:
    return {0, kFirstFragmentConstant};
  case Stage::Mesh:
    return {0, kFirstObjectConstant};
  case Stage::Object:
    return {kFirstObjectConstant, kFirstFragmentConstant};
  default:
    return {stage == Stage::Fragment ? kFirstFragmentConstant : 0, UINT32_MAX};
  }
}

uint32_t baseOf(ResourceKind kind, const BindingLayout& layout) {
  if (kind == ResourceKind::Buffer)
    return layout.bufferBase;
  if (kind == ResourceKind::Attachment)
    return layout.colorBase;
  return kind == ResourceKind::Texture ? layout.textureBase : layout.samplerBase;
}

Failure placeHiddenValues(ir::Module& module) {
  const auto [first, end] = constantRangeOf(module.stage);
  uint32_t offset = first;
  for (ir::HiddenValue& value : module.hiddenValues)
    if (value.used)
      value.offset = std::exchange(offset, offset + 4 * value.words);
  if (offset > end)
    return makeError(code::kTooLarge,
                     "the function needs more than " + llvm::Twine(end - first) +
                         " bytes of hidden values",
                     "test fewer buffers for null, or bind fewer at unaligned offsets");
  return std::nullopt;
}

} // namespace

const BindingLayout& layoutFor(Stage stage, const Options& options) {
  if (stage == Stage::Kernel)
    return options.kernelBindings;
  if (hasThreadgroups(stage))
    return stage == Stage::Mesh ? options.meshBindings : options.objectBindings;
  return stage == Stage::Vertex ? options.vertexBindings : options.fragmentBindings;
}

Failure assignBindings(ir::Module& module, const Options& options) {
  const BindingLayout& layout = layoutFor(module.stage, options);
  uint32_t nextConstexprSampler = layout.constexprSamplerBase;
  uint32_t nextExtra = layout.extraBase;
  std::set<std::pair<ResourceKind, uint32_t>> slots;
  std::map<uint32_t, const ir::Resource*> owners;
  for (ir::Resource& resource : module.resources) {
    if (!resource.used || !resource.isDescriptor())
      continue;
    resource.set = layout.set;
    if (resource.samplerState)
      resource.binding = nextConstexprSampler++;
    else if (resource.metalIndex && slots.emplace(resource.kind, *resource.metalIndex).second)
      resource.binding = baseOf(resource.kind, layout) + *resource.metalIndex;
    else
      resource.binding = nextExtra++;
    if (const auto [owner, isFree] = owners.emplace(resource.binding, &resource); !isFree)
      return makeError(code::kBindingCollision,
                       "'" + owner->second->name + "' and '" + resource.name +
                           "' both fall on binding " + llvm::Twine(resource.binding),
                       "move the bases in the 'bindings' option further apart");
  }
  return options.target == Target::Wgsl ? std::nullopt : placeHiddenValues(module);
}

} // namespace metal2vulkan::passes
