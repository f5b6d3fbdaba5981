#include "ir/rewrite.h"
#include "passes/webgpu/passes.h"

namespace metal2vulkan::passes::webgpu {
namespace {

using ir::Builtin;
using ir::Op;
using ir::Value;

const char* missingAttribute(const ir::Port& port) {
  switch (port.builtin) {
  case Builtin::PointCoord:
    return "point_coord";
  case Builtin::Barycentric:
  case Builtin::LinearBarycentric:
    return "barycentric_coord";
  case Builtin::Layer:
    return port.output ? "render_target_array_index" : nullptr;
  case Builtin::ViewportIndex:
    return port.output ? "viewport_array_index" : nullptr;
  case Builtin::StencilReference:
    return "stencil";
  default:
    return nullptr;
  }
}

Value adaptInput(ir::Builder& builder, ir::Instruction& input) {
  switch (input.port().builtin) {
  case Builtin::BaseVertex:
    return builder.hidden(ir::HiddenRole::BaseVertex);
  case Builtin::BaseInstance:
    return builder.hidden(ir::HiddenRole::BaseInstance);
  // No vertex function can choose another.
  case Builtin::Layer:
  case Builtin::ViewportIndex:
    return builder.word(0);
  default:
    return &input;
  }
}

/// WebGPU wants a colour to have at least the lanes of its attachment.
void widenColor(ir::Builder& builder, ir::Instruction& output) {
  ir::Values lanes = builder.lanesOf(output.operands[0]);
  const ir::Type lane = lanes.front()->type;
  while (lanes.size() < 3)
    lanes.push_back(builder.zero(lane));
  lanes.push_back(lane.isFloat() ? builder.real(lane, 1) : builder.word(1));
  output.operands[0] = builder.construct(lanes);
  output.port().type = output.operands[0]->type;
}

/// Both stages must declare how a varying is interpolated, where Metal lets the fragment's decide.
void matchInterpolation(ir::Module& module, const WebGpuOptions& options) {
  for (const ir::DeclaredPort& declared : module.declaredPorts) {
    if (!declared.output || !declared.port || declared.key.empty())
      continue;
    ir::Port& port = module.ports[declared.port->id];
    const auto given = options.interpolation.find(declared.key);
    port.flat |= port.type.isInt();
    if (given == options.interpolation.end())
      continue;
    const llvm::StringRef name = given->second;
    port.flat |= name == "flat";
    port.perspective = !name.starts_with("linear");
    if (name.contains(','))
      port.sampling = name.ends_with("sample") ? ir::Sampling::Sample : ir::Sampling::Centroid;
  }
}

} // namespace

Failure adaptPorts(ir::Module& module, const Options& options, std::vector<Diagnostic>& warnings) {
  if (module.stage == Stage::Kernel)
    return std::nullopt;
  const auto isPosition = [](const ir::Port& port) { return port.builtin == Builtin::Position; };
  if (module.stage == Stage::Vertex && llvm::none_of(module.ports, isPosition))
    return lacks("vertex functions without a position", "make it a kernel");
  matchInterpolation(module, options.webgpu);

  Failure failure;
  bool sizesPoints = false;
  ir::Rewriter rewriter(module);
  ir::Builder& builder = rewriter.builder();
  rewriter.run([&](ir::Instruction& access) -> Value {
    if (access.op != Op::Input && access.op != Op::Output)
      return &access;
    const ir::Port& port = access.port();
    if (const char* attribute = missingAttribute(port))
      failure = lacks("[[" + llvm::Twine(attribute) + "]]");
    if (access.op == Op::Input)
      return adaptInput(builder, access);
    if (port.builtin == Builtin::PointSize) {
      sizesPoints |= access.operands[0] != builder.real(ir::kF32, 1);
      return nullptr;
    }
    if (module.stage == Stage::Fragment && port.builtin == Builtin::None &&
        access.operands[0]->type.lanes < ir::kMaxLanes)
      widenColor(builder, access);
    return &access;
  });
  if (sizesPoints) {
    warnings.push_back(lacks("[[point_size]], so a point would cover one pixel",
                             "draw lines or triangles with this function"));
    warnings.back().severity = Severity::Warning;
  }
  return failure;
}

} // namespace metal2vulkan::passes::webgpu
