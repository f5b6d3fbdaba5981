#include "ir/texture_access.h"
#include "passes/webgpu/passes.h"

namespace metal2vulkan::passes::webgpu {
namespace {

using ir::Op;
using ir::ResourceKind;

// Tint's limits, which are above the least that WGSL allows.
constexpr uint64_t kMaxTableElements = 32'767;
constexpr uint64_t kMaxLocalElements = 65'535;

constexpr uint32_t kMaxDescriptors = 1000;

Failure checkTextureAccess(const ir::Instruction& access) {
  const ir::Resource& texture = access.operands[0]->resource();
  const std::string example = ", such as '" + texture.name + "'";
  if (texture.kind == ResourceKind::Attachment)
    return lacks("framebuffer fetch, as of '" + texture.name + "'",
                 "read a copy of the attachment as a texture");
  if (texture.shape.dimension == air::Dimension::Buffer)
    return lacks("texture buffers" + example, "use a buffer");
  if (texture.shape.multisampled && (texture.shape.arrayed || texture.storageImage))
    return lacks("multisampled textures that are arrays or writable" + example);
  for (const ir::Instruction* handle : access.operands)
    if (handle->op == Op::Handle && handle->resource().isUnbounded())
      return lacks("arrays of unknown length, such as '" + handle->resource().name + "'",
                   "give the array a length");
  for (const ir::Instruction* handle : access.operands)
    if (handle->op == Op::Handle && handle->resource().count > kMaxDescriptors)
      return makeError(code::kLimitExceeded,
                       "the array '" + handle->resource().name +
                           "' has more elements than a bind group can",
                       "use a texture with layers");
  if (access.op == Op::AtomicTexel)
    return lacks("atomics on textures" + example, "use a buffer");
  if (access.op == Op::SampledLevel)
    return lacks("query of a sample's level", "compute it from derivatives");
  return std::nullopt;
}

Failure check(const ir::Instruction& instruction, Stage stage) {
  const Op op = instruction.op;
  if (ir::takesTexture(instruction))
    return checkTextureAccess(instruction);
  if (op == Op::IsHelper)
    return lacks("test for a helper thread", "do without it: a helper's stores are dropped");
  if (op == Op::Interpolate)
    return lacks("interpolation at a chosen place", "declare the varying as centroid or sample");
  if (ir::isByteAccess(op) && instruction.resource().kind == ResourceKind::Address)
    return lacks("device addresses", "bind the memory to a [[buffer(n)]]");
  if (op == Op::Atomic && instruction.resource().kind != ResourceKind::Thread) {
    if (instruction.accessedType().bits == 64)
      return lacks("64-bit atomics");
    if (instruction.payload<ir::AtomicAccess>().order != ir::MemoryOrder::Relaxed)
      return lacks("atomics that acquire or release", "use memory_order_relaxed");
  }
  if (op == Op::Fence || (op == Op::SimdBarrier && stage != Stage::Kernel)) {
    // A thread sees its own writes to a texture without a fence.
    const auto ordering = instruction.payload<ir::MemoryOrdering>();
    if (ordering.buffers || (op == Op::Fence && !ordering.textures))
      return lacks("memory fences", "use a threadgroup barrier");
  }
  if (ir::isSimdOperation(op) && stage == Stage::Vertex)
    return lacks("SIMD-group operations in vertex functions");
  return std::nullopt;
}

Failure check(const ir::Resource& resource, Stage stage) {
  if (stage == Stage::Vertex && resource.written && resource.isDescriptor())
    return lacks("writes in vertex functions, as to '" + resource.name + "'",
                 "write it in a kernel");
  if (resource.rasterOrdered)
    return lacks("raster order groups, as of '" + resource.name + "'");
  const uint64_t count = resource.elementCount ? resource.elementCount->splatBits().value_or(0) : 0;
  if ((resource.kind == ResourceKind::Table && count > kMaxTableElements) ||
      (resource.kind == ResourceKind::Thread && count > kMaxLocalElements))
    return makeError(code::kTooLarge, "'" + resource.name + "' is larger than WGSL allows",
                     "keep it in a buffer");
  return std::nullopt;
}

bool writesMemory(const ir::Module& module) {
  return llvm::any_of(module.resources,
                      [](const ir::Resource& it) { return it.written && it.isDescriptor(); });
}

/// Whether it could be seen that the depth test ran after the function.
bool dependsOnEarlyTests(const ir::Module& module) {
  return module.earlyFragmentTests && (module.mayHave(Op::Discard) || writesMemory(module) ||
                                       llvm::any_of(module.ports, [](const ir::Port& port) {
                                         return port.output && port.builtin != ir::Builtin::None;
                                       }));
}

/// WebGPU runs a function for each sample only if it reads something of the sample.
bool writesForEachSampleUnseen(const ir::Module& module) {
  const auto isSampleId = [](const ir::Port& port) {
    return port.builtin == ir::Builtin::SampleId;
  };
  const auto readsSample = [&](const ir::Port& port) {
    return port.used && (isSampleId(port) || port.sampling == ir::Sampling::Sample);
  };
  return llvm::any_of(module.ports, isSampleId) && llvm::none_of(module.ports, readsSample) &&
         writesMemory(module);
}

} // namespace

Failure refuseMissingOperations(const ir::Module& module) {
  if (module.patch)
    return lacks("tessellation");
  if (module.meshCounts)
    return lacks("object or mesh functions");
  if (module.imageblock || module.tile)
    return lacks("imageblocks or tiles");
  if (module.postDepthCoverage)
    return lacks("[[post_depth_coverage]]");
  Failure failure;
  ir::walk(module, [&](const ir::Instruction& instruction) {
    if (failure)
      return;
    failure = check(instruction, module.stage);
    if (failure)
      failure->airLine = instruction.airLine;
  });
  return failure;
}

Failure refuseWhatRemains(const ir::Module& module) {
  for (const ir::HiddenValue& value : module.hiddenValues)
    if (value.used && value.role == ir::HiddenRole::BufferAddress)
      return lacks("device addresses", "keep an index instead of the pointer");
  for (const ir::Resource& resource : module.resources)
    if (Failure failure = resource.used ? check(resource, module.stage) : std::nullopt)
      return failure;
  if (dependsOnEarlyTests(module))
    return lacks("[[early_fragment_tests]]");
  if (writesForEachSampleUnseen(module))
    return lacks("way to run for each sample without reading it", "use the value of [[sample_id]]");

  Failure failure;
  ir::walk(module, [&](const ir::Instruction& instruction) {
    for (const ir::Instruction* operand : instruction.operands)
      if (operand->op == Op::Override && operand->type.bits == 64)
        failure = makeError(code::kConstantRequired,
                            "WGSL has no 64-bit override for function constant " +
                                llvm::Twine((operand->literal - ir::kFunctionConstantIds) / 2),
                            "give the constant a value");
  });
  return failure;
}

} // namespace metal2vulkan::passes::webgpu
