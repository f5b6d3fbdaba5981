#include "passes/dispatch.h"

#include "ir/expr.h"
#include "ir/rewrite.h"
#include "passes/simd.h"

#include <map>

namespace metal2vulkan::passes {
namespace {

using ir::Builtin;
using ir::Expr;
using ir::HiddenRole;
using ir::Op;
using ir::Value;

/// Computes each built-in once, in a region that goes before the kernel's own code.
class Positions {
public:
  Positions(ir::Module& module, const Dispatch& dispatch, const Options& options)
      : builder_(module, &prologue), dispatch_(dispatch), options_(options) {}

  ir::Region prologue;

  Expr of(Builtin builtin) {
    if (!known_.contains(builtin))
      known_.emplace(builtin, compute(builtin));
    return known_.at(builtin);
  }

private:
  Expr expr(Value value) { return {builder_, value}; }
  Expr size() { return of(Builtin::DispatchThreadsPerThreadgroup); }
  Expr origin() { return of(Builtin::ThreadgroupInGrid) * size(); }

  Expr threadIndex() {
    if (const auto lanes = builder_.module().requiredSubgroupSize)
      return of(Builtin::SubgroupId) * *lanes + of(Builtin::SubgroupLane);
    if (dispatch_.byLinearIndex || !options_.exactGrid)
      return of(Builtin::LocalInvocationIndex);
    const Expr position = of(Builtin::LocalInvocationId);
    const Expr extent = of(Builtin::ThreadsPerThreadgroup);
    return (position[2] * extent[1] + position[1]) * extent[0] + position[0];
  }

  Expr threadInThreadgroup() {
    if (!dispatch_.byLinearIndex)
      return of(Builtin::LocalInvocationId);
    const Expr index = of(Builtin::ThreadIndex);
    if (dispatch_.size[1]->is(1) && dispatch_.size[2]->is(1))
      return expr(builder_.construct({index, builder_.word(0), builder_.word(0)}));
    const Expr extent = of(Builtin::ThreadsPerThreadgroup);
    const Expr row = index / extent[0];
    return expr(builder_.construct({index % extent[0], row % extent[1], row / extent[1]}));
  }

  Expr threadExists() {
    const Expr extent = of(Builtin::ThreadsPerThreadgroup);
    if (dispatch_.byLinearIndex)
      return of(Builtin::ThreadIndex) < extent[0] * extent[1] * extent[2];
    return (of(Builtin::LocalInvocationId) < extent).apply(Op::All);
  }

  Expr compute(Builtin builtin) {
    switch (builtin) {
    case Builtin::DispatchThreadsPerThreadgroup:
      return expr(builder_.construct(dispatch_.size));
    case Builtin::ThreadgroupInGrid:
      return options_.dispatchBase
                 ? of(Builtin::WorkgroupId) + builder_.hidden(HiddenRole::DispatchBase)
                 : of(Builtin::WorkgroupId);
    case Builtin::ThreadgroupsPerGrid:
      return options_.dispatchBase ? expr(builder_.hidden(HiddenRole::ThreadgroupCount))
                                   : of(Builtin::NumWorkgroups);
    case Builtin::ThreadsPerGrid:
      return options_.exactGrid ? expr(builder_.hidden(HiddenRole::GridSize))
                                : of(Builtin::ThreadgroupsPerGrid) * size();
    case Builtin::ThreadsPerThreadgroup:
      return options_.exactGrid ? min(size(), of(Builtin::ThreadsPerGrid) - origin()) : size();
    case Builtin::ThreadIndex:
      return threadIndex();
    case Builtin::ThreadInThreadgroup:
      return threadInThreadgroup();
    case Builtin::ThreadInGrid:
      return dispatch_.byLinearIndex || options_.dispatchBase
                 ? origin() + of(Builtin::ThreadInThreadgroup)
                 : of(Builtin::GlobalInvocationId);
    case Builtin::SimdGroupIndex:
      return of(Builtin::ThreadIndex) / options_.simdWidth;
    case Builtin::ThreadExists:
      return threadExists();
    default:
      return expr(builder_.input(builtin));
    }
  }

  ir::Builder builder_;
  const Dispatch& dispatch_;
  const Options& options_;
  std::map<Builtin, Expr> known_;
};

} // namespace

Dispatch planDispatch(ir::Module& module, const Options& options) {
  ir::Builder builder(module, &module.overrides);
  Dispatch dispatch;
  module.fixedThreadgroupSize = options.threadgroupSize;
  for (uint32_t axis = 0; axis < 3; ++axis)
    dispatch.size.at(axis) = options.threadgroupSize
                                 ? builder.word(options.threadgroupSize->at(axis))
                                 : builder.specializationConstant(axis, builder.word(1));
  module.workgroupSize = dispatch.size;
  dispatch.hasSurplusThreads = options.exactGrid;
  if (!mayUseSimdGroups(module))
    return dispatch;

  const Expr threads = Expr(builder, dispatch.size[0]) * dispatch.size[1] * dispatch.size[2];
  dispatch.invocations = threads;
  dispatch.byLinearIndex = options.exactGrid || options.subgroupSize;
  if (const auto lanes = options.subgroupSize) {
    // Vulkan promises full subgroups only when they divide the workgroup's width.
    module.requiredSubgroupSize = lanes;
    dispatch.invocations = (threads + (*lanes - 1)) & ~(*lanes - 1);
    dispatch.hasSurplusThreads |= dispatch.invocations != Value{threads};
    module.workgroupSize = {dispatch.invocations, builder.word(1), builder.word(1)};
  }
  return dispatch;
}

void deriveThreadPositions(ir::Module& module, const Dispatch& dispatch, const Options& options) {
  Positions positions(module, dispatch, options);
  ir::Region& body = module.entry().body;
  ir::Rewriter(module).run(body, [&](ir::Instruction& instruction) -> Value {
    if (instruction.op != Op::Input || instruction.port().builtin == Builtin::None)
      return &instruction;
    return positions.of(instruction.port().builtin);
  });
  body.insert(body.begin(), positions.prologue.begin(), positions.prologue.end());
}

} // namespace metal2vulkan::passes
