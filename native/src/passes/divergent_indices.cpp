#include "ir/rewrite.h"
#include "ir/texture_access.h"
#include "passes/graphics.h"
#include "passes/uniformity.h"

namespace metal2vulkan::passes {

void markDivergentIndices(ir::Module& module) {
  if (llvm::none_of(module.resources, [](const ir::Resource& it) { return it.isArray(); }))
    return;
  // An index may come from a sample that is replaced, so all are judged first.
  const Uniformity uniformity(module);
  std::vector<bool> needsGradients(module.instructionCount());
  ir::walk(module, [&](ir::Instruction& access) {
    if (!ir::takesTexture(access))
      return;
    Uniform agreement = Uniform::Threadgroup;
    for (const size_t handle : llvm::seq<size_t>(ir::takesSampler(access.op) ? 2 : 1))
      if (ir::Value index = ir::descriptorIndex(access, handle))
        agreement = std::min(agreement, uniformity.of(*index));
    access.flags.nonUniform = agreement < Uniform::Threadgroup;
    needsGradients[access.id] = agreement < Uniform::Quad && ir::hasImplicitLevel(access);
  });

  ir::Rewriter rewriter(module);
  ir::Builder& builder = rewriter.builder();
  rewriter.run([&](ir::Instruction& sample) {
    if (!needsGradients[sample.id])
      return &sample;
    return ir::sampleWithGradients(builder, sample,
                                   ir::gradientsOf(builder, ir::directionOf(builder, sample)));
  });
}

} // namespace metal2vulkan::passes
