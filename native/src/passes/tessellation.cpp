#include "ir/expr.h"
#include "ir/rewrite.h"
#include "passes/stages.h"

#include <llvm/ADT/SetVector.h>

namespace metal2vulkan::passes {
namespace {

using ir::Builtin;
using ir::Expr;
using ir::HiddenRole;
using ir::Op;
using ir::Port;
using Partition = TessellationOptions::Partition;
using FactorStep = TessellationOptions::FactorStep;

/// The two stages before the evaluation stage. No port belongs to more than one stage.
class EarlierStages {
public:
  EarlierStages(ir::Module& module, ir::Patch& patch)
      : module_(module), patch_(patch), vertex_(module, addStage("vertex", patch.vertexStage)),
        control_(module, addStage("control", patch.controlStage)),
        point_(control_.input(addBuiltin(Builtin::InvocationId, ir::kI32, false))) {}

  /// Feeds an input of the evaluation stage from an attribute at its location, or from a built-in.
  /// Gives the control stage's input.
  Port& forward(const Port& target, Builtin source = Builtin::None) {
    Port& attribute = addLike(target, false, 0);
    attribute.builtin = source;
    vertex_.emit(Op::Output, ir::kVoid, {vertex_.input(attribute)}, 0, &addLike(target, true, 0));
    Port& input = addLike(target, false, patch_.controlPoints);
    ir::Value value = control_.emit(Op::Input, target.type, {point_}, 0, &input);
    control_.emit(Op::Output, ir::kVoid, {value, point_}, 0,
                  &addLike(target, true, patch_.controlPoints));
    return input;
  }

  /// `instance` is the control stage's input, if the factors depend on it.
  void writeLevels(Port* instance) {
    const uint32_t edges = patch_.isQuad ? 4 : 3;
    const uint32_t factors = patch_.isQuad ? 6 : 4;
    ir::Resource& buffer = addFactorBuffer(edges, factors);
    Port& outer = addBuiltin(Builtin::TessLevelOuter, ir::kF32, true);
    Port& inner = addBuiltin(Builtin::TessLevelInner, ir::kF32, true);
    outer.arrayLength = 4;
    inner.arrayLength = 2;
    control_.ifThen(Expr(control_, point_) == 0, [&] {
      const Expr start = factorOffset(buffer.layout.size, instance);
      for (uint32_t first = 0; first < factors; first += 2) {
        const Expr pair(control_, control_.load(ir::kI32, buffer, start + (2 * first), 4));
        for (const uint32_t index : {first, first + 1}) {
          const bool isEdge = index < edges;
          ir::Value level = levelOf(index == first ? pair & 0xFFFF : pair >> 16, isEdge);
          control_.emit(Op::Output, ir::kVoid, {level}, isEdge ? index : index - edges,
                        isEdge ? &outer : &inner);
        }
      }
    });
  }

private:
  ir::Region* addStage(const char* name, const ir::Function*& stage) {
    ir::Function& function = module_.addFunction(name);
    stage = &function;
    return &function.body;
  }

  Port& addBuiltin(Builtin builtin, ir::Type type, bool output) {
    Port& port = module_.addPort(type, output);
    port.builtin = builtin;
    return port;
  }

  Port& addLike(const Port& model, bool output, uint32_t arrayLength) {
    Port& port = module_.addPort(model.type, output);
    port.isSigned = model.isSigned;
    port.location = model.location;
    port.arrayLength = arrayLength;
    return port;
  }

  ir::Resource& addFactorBuffer(uint32_t edges, uint32_t factors) {
    ir::Resource& buffer = module_.addResource(ir::ResourceKind::Buffer, "tessellation_factors");
    buffer.role = "tessellation_factors";
    buffer.layout = {
        .typeName =
            patch_.isQuad ? "MTLQuadTessellationFactorsHalf" : "MTLTriangleTessellationFactorsHalf",
        .size = 2 * factors,
        .members = {
            {.name = "edgeTessellationFactor", .typeName = "half", .size = 2, .arrayLength = edges},
            {.name = "insideTessellationFactor",
             .typeName = "half",
             .offset = 2 * edges,
             .size = 2,
             .arrayLength = patch_.isQuad ? 2U : 0U}}};
    return buffer;
  }

  Expr factorOffset(uint32_t stride, Port* instance) {
    const FactorStep step = patch_.tessellator.factorStep;
    Expr offset(control_, control_.word(0));
    if (step == FactorStep::PerPatch || step == FactorStep::PerPatchAndPerInstance) {
      const Expr patch(control_, control_.input(addBuiltin(Builtin::PrimitiveId, ir::kI32, false)));
      offset = (patch + control_.hidden(HiddenRole::PatchStart)) * stride;
    }
    if (instance)
      offset = offset + Expr(control_, control_.input(*instance)) *
                            control_.hidden(HiddenRole::FactorInstanceStride);
    return offset;
  }

  /// Works on the half's bits, so that neither a NaN nor a denormal is left to the device.
  Expr levelOf(Expr bits, bool isEdge) {
    constexpr uint32_t kInfinity = 0x7C00;
    const TessellationOptions& state = patch_.tessellator;
    Expr level = (bits << 13).asFloat() * 0x1p112;
    if (state.factorScale)
      level = level * Expr(control_, control_.hidden(HiddenRole::FactorScale)).asFloat();
    level =
        clamp(level, 1, state.maxFactor - (state.partition == Partition::FractionalOdd ? 1 : 0));
    if (state.partition == Partition::Pow2)
      level = ((level.bits() + 0x007FFFFF) & 0x7F800000).asFloat();
    // An edge that is not above zero drops the patch.
    return select(bits - 1 < kInfinity, level, isEdge ? 0 : 1);
  }

  ir::Module& module_;
  const ir::Patch& patch_;
  ir::Builder vertex_;
  ir::Builder control_;
  ir::Value point_;
};

/// An input of the evaluation stage at the first location that is free.
Port& addCarrier(ir::Module& module, uint32_t controlPoints, llvm::SetVector<Port*>& inputs) {
  Port& port = module.addPort(ir::kI32, false);
  port.arrayLength = controlPoints;
  while (llvm::any_of(inputs, [&](const Port* it) { return it->location == port.location; }))
    ++port.location;
  inputs.insert(&port);
  return port;
}

} // namespace

void addTessellationStages(ir::Module& module) {
  if (!module.patch)
    return;
  ir::Patch& patch = *module.patch;
  llvm::SetVector<Port*> inputs;
  ir::walk(module, [&](const ir::Instruction& it) {
    if (it.op == Op::Input && it.port().builtin == Builtin::None)
      inputs.insert(&it.port());
  });

  // Only Vulkan's vertex stage knows the instance.
  llvm::DenseMap<Builtin, Port*> carriers;
  const auto carrierOf = [&](Builtin builtin) -> Port& {
    Port*& carrier = carriers[builtin];
    if (!carrier)
      carrier = &addCarrier(module, patch.controlPoints, inputs);
    return *carrier;
  };
  ir::Rewriter rewriter(module);
  rewriter.run([&](ir::Instruction& it) {
    const Builtin builtin = it.op == Op::Input ? it.port().builtin : Builtin::None;
    if (builtin != Builtin::InstanceIndex && builtin != Builtin::BaseInstance)
      return &it;
    return rewriter.builder().input(carrierOf(builtin));
  });
  const bool byInstance = patch.tessellator.factorStep >= FactorStep::PerInstance;
  if (byInstance)
    carrierOf(Builtin::InstanceIndex);

  EarlierStages stages(module, patch);
  Port* instance = nullptr;
  for (const Port* input : inputs) {
    if (input == carriers.lookup(Builtin::InstanceIndex))
      instance = &stages.forward(*input, Builtin::InstanceIndex);
    else
      stages.forward(*input, input == carriers.lookup(Builtin::BaseInstance) ? Builtin::BaseInstance
                                                                             : Builtin::None);
  }
  stages.writeLevels(byInstance ? instance : nullptr);
}

} // namespace metal2vulkan::passes
