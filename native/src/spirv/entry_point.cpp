#include "spirv/entry_point.h"

#include <llvm/ADT/STLExtras.h>

namespace metal2vulkan::spirv {
namespace {

using spv::ExecutionMode;
using spv::Op;

spv::ExecutionModel modelOf(const ir::Module& module) {
  using Model = spv::ExecutionModel;
  switch (module.stage) {
  case Stage::Kernel:
    return Model::GLCompute;
  case Stage::Object:
    return Model::TaskEXT;
  case Stage::Mesh:
    return Model::MeshEXT;
  case Stage::Vertex:
    return module.patch ? Model::TessellationEvaluation : Model::Vertex;
  default:
    return Model::Fragment;
  }
}

class Modes {
public:
  Modes(Writer& writer, const ir::Module& module, Id function)
      : writer_(writer), module_(module), function_(function) {}

  void addWorkgroupSize() {
    const auto& size = module_.workgroupSize;
    Words defaults;
    for (ir::Value extent : size)
      defaults.push_back(word(extent->splatBits().value_or(1)));
    add(ExecutionMode::LocalSize, defaults);
    if (llvm::all_of(size, [](ir::Value extent) { return extent->isConstant(); }))
      return;
    const Id built = writer_.global(Op::OpSpecConstantComposite,
                                    writer_.type(ir::kI32.withLanes(3)), writer_.idsOf(size));
    writer_.decorate(built, spv::Decoration::BuiltIn, word(spv::BuiltIn::WorkgroupSize));
  }

  void addFragmentModes() {
    add(ExecutionMode::OriginUpperLeft);
    if (module_.earlyFragmentTests)
      add(ExecutionMode::EarlyFragmentTests);
    if (module_.postDepthCoverage) {
      writer_.require(spv::Capability::SampleMaskPostDepthCoverage);
      add(ExecutionMode::PostDepthCoverage);
    }
    if (writer_.has(spv::Capability::FragmentShaderPixelInterlockEXT))
      add(ExecutionMode::PixelInterlockOrderedEXT);
    if (writes(ir::Builtin::StencilReference))
      add(ExecutionMode::StencilRefReplacingEXT);
    if (!writes(ir::Builtin::FragDepth))
      return;
    add(ExecutionMode::DepthReplacing);
    if (module_.depthOrder != ir::DepthOrder::Any)
      add(module_.depthOrder == ir::DepthOrder::Less ? ExecutionMode::DepthLess
                                                     : ExecutionMode::DepthGreater);
  }

  void addTessellationModes(const ir::Patch& patch) {
    constexpr std::array kSpacings{ExecutionMode::SpacingEqual, ExecutionMode::SpacingEqual,
                                   ExecutionMode::SpacingFractionalOdd,
                                   ExecutionMode::SpacingFractionalEven};
    writer_.require(spv::Capability::Tessellation);
    add(patch.isQuad ? ExecutionMode::Quads : ExecutionMode::Triangles);
    add(kSpacings.at(static_cast<size_t>(patch.tessellator.partition)));
    // Metal names the winding with v going up, and Vulkan with v going down.
    add(patch.tessellator.winding == TessellationOptions::Winding::Clockwise
            ? ExecutionMode::VertexOrderCcw
            : ExecutionMode::VertexOrderCw);
  }

  void addMeshModes(const air::MeshShape& shape) {
    constexpr std::array kTopologies{ExecutionMode::OutputPoints, ExecutionMode::OutputLinesEXT,
                                     ExecutionMode::OutputTrianglesEXT};
    add(kTopologies.at(shape.corners - 1));
    add(ExecutionMode::OutputVertices, shape.maxVertices);
    add(ExecutionMode::OutputPrimitivesEXT, shape.maxPrimitives);
  }

  void addFloatControls(const Options& options, reflect::Requirements& requirements) {
    const bool hasHalf = writer_.has(spv::Capability::Float16);
    // Otherwise a driver may assume that no value is infinite, as ggml's masks are.
    const bool needsInfinities =
        module_.preciseMath || writer_.hasNonFiniteConstant() || module_.mayHave(ir::Op::IsNan);
    for (const uint32_t bits : {16U, 32U}) {
      const std::string suffix = "Float" + std::to_string(bits);
      // Some devices must round all widths alike.
      if (hasHalf && !options.roundsToNearest) {
        writer_.require(spv::Capability::RoundingModeRTE);
        add(ExecutionMode::RoundingModeRTE, bits);
        requirements.properties.insert("shaderRoundingModeRTE" + suffix);
      }
      const std::string property = "shaderSignedZeroInfNanPreserve" + suffix;
      if (needsInfinities && (hasHalf || bits == 32) &&
          (!options.profile || options.profile->features.contains(property))) {
        writer_.require(spv::Capability::SignedZeroInfNanPreserve);
        add(ExecutionMode::SignedZeroInfNanPreserve, bits);
        requirements.properties.insert(property);
      }
    }
  }

private:
  void add(ExecutionMode mode, llvm::ArrayRef<uint32_t> operands = {}) {
    writer_.entryPoint.add(Op::OpExecutionMode, {function_, word(mode)}, operands);
  }

  bool writes(ir::Builtin builtin) const {
    return llvm::any_of(module_.ports,
                        [&](const ir::Port& port) { return port.used && port.builtin == builtin; });
  }

  Writer& writer_;
  const ir::Module& module_;
  Id function_;
};

} // namespace

void declareEntryPoint(Writer& writer, spv::ExecutionModel model, Id function) {
  Words head{word(model), function};
  head.append(wordsOf("main"));
  writer.entryPoint.add(Op::OpEntryPoint, head, std::exchange(writer.interface, {}));
}

void printEntryPoint(Writer& writer, const ir::Module& module, Id function, const Options& options,
                     reflect::Requirements& requirements) {
  declareEntryPoint(writer, modelOf(module), function);
  Modes modes(writer, module, function);
  if (hasThreadgroups(module.stage))
    modes.addWorkgroupSize();
  else if (module.stage == Stage::Fragment)
    modes.addFragmentModes();
  if (module.patch)
    modes.addTessellationModes(*module.patch);
  if (module.meshCounts)
    writer.require(spv::Capability::MeshShadingEXT);
  if (module.mesh)
    modes.addMeshModes(module.mesh->shape);
  modes.addFloatControls(options, requirements);
}

} // namespace metal2vulkan::spirv
