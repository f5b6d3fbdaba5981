#include "ir/rewrite.h"
#include "passes/graphics.h"

namespace metal2vulkan::passes {
namespace {

/// Whether running for each sample gives anything else than running for each pixel.
bool showsItsRate(const ir::Module& module) {
  const auto differs = [](const ir::Port& port) {
    return port.used &&
           (port.builtin == ir::Builtin::SampleId || port.sampling == ir::Sampling::Sample);
  };
  const auto isWritten = [](const ir::Resource& resource) {
    return resource.written && resource.kind != ir::ResourceKind::Thread;
  };
  return llvm::any_of(module.ports, differs) || llvm::any_of(module.resources, isWritten);
}

bool isCentered(const ir::Port& port) {
  const bool isInterpolated = port.builtin == ir::Builtin::None
                                  ? !port.flat && !port.perPrimitive
                                  : port.builtin == ir::Builtin::Barycentric ||
                                        port.builtin == ir::Builtin::LinearBarycentric;
  return isInterpolated && port.sampling == ir::Sampling::Center;
}

} // namespace

void shadeEachSample(ir::Module& module) {
  const auto sampleId = llvm::find_if(
      module.ports, [](const ir::Port& port) { return port.builtin == ir::Builtin::SampleId; });
  if (sampleId == module.ports.end() || !showsItsRate(module))
    return;
  ir::Rewriter rewriter(module);
  ir::Builder& builder = rewriter.builder();
  rewriter.run([&](ir::Instruction& input) {
    if (input.op != ir::Op::Input || !isCentered(input.port()))
      return &input;
    return builder.emit(ir::Op::Interpolate, input.type, {builder.zero(ir::kF32.withLanes(2))}, 0,
                        input.subject);
  });
  // Vulkan goes by what is used, and Metal by what is declared.
  if (!std::exchange(sampleId->used, true))
    builder.within(module.entry().body, [&] { builder.input(*sampleId); });
}

} // namespace metal2vulkan::passes
