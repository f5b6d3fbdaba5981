#include "lower/lower.h"

#include "air/loop_hints.h"
#include "lower/cooperative_matrices.h"
#include "lower/flow_graph.h"
#include "lower/imageblocks.h"
#include "lower/instructions.h"
#include "lower/intrinsics.h"
#include "lower/meshes.h"
#include "lower/patches.h"
#include "lower/pointers.h"
#include "lower/stage_inputs.h"
#include "lower/stage_outputs.h"
#include "lower/tiles.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

namespace metal2vulkan::lower {
namespace {

/// Turns functions into flow graphs. Phis, parameters and results become variables.
class FunctionLowering {
public:
  FunctionLowering(Context& context, const reflect::VaryingLocations& locations)
      : context_(context), builder_(context.builder), locations_(locations),
        outputs_(context, locations) {
    for (const llvm::Function* function : context.prepared.functions)
      functions_[function] = &context.module.addFunction(function->getName().str());
  }

  void lower(const llvm::Function& function) {
    const llvm::ReversePostOrderTraversal blocks(&function);
    nodes_.clear();
    for (const llvm::BasicBlock* block : blocks)
      nodes_.try_emplace(block, nodes_.size());
    // One further node, which is empty, is where every return leads.
    FlowGraph graph(nodes_.size() + 1);
    builder_.within(graph.front().body, [&] { lowerParameters(function); });
    for (const llvm::BasicBlock* block : blocks) {
      FlowNode& node = graph[nodes_[block]];
      builder_.within(node.body, [&] { lowerBlock(*block, node); });
      if (context_.failure())
        return;
    }
    context_.current = nullptr;
    if (!structurize(std::move(graph), context_.module, functions_[&function]->body))
      context_.refuse(code::kTooLarge, "the control flow nests too deeply", "split the shader");
    context_.module.currentAirLine = 0;
  }

private:
  /// The variables that carry a phi, a parameter or a function's result; null for a constant leaf.
  using Carriers = llvm::SmallVector<ir::Variable*, 3>;

  ir::Values settled(const llvm::Value& value, Leaves leaves) {
    if (value.getType()->isPointerTy() && !llvm::isa<llvm::Function>(value))
      return settlePointer(context_, context_.roots.of(&value), leaves);
    return ir::Values(leaves);
  }

  const Carriers& carriersOf(const llvm::Value& value) {
    const auto [place, isNew] = carriers_.try_emplace(&value);
    if (!isNew)
      return place->second;
    if (const ir::Type matrix = context_.cooperative.lookup(&value); matrix.isMatrix())
      return place->second = {&context_.module.addVariable(matrix)};
    const auto* function = llvm::dyn_cast<llvm::Function>(&value);
    const LeafTypes types =
        context_.leafTypes(function ? function->getReturnType() : value.getType());
    // A leaf that settling leaves alone is one that varies.
    const ir::Values varying = settled(value, ir::Values(types.size(), nullptr));
    for (const auto [type, leaf] : llvm::zip(types, varying))
      place->second.push_back(leaf ? nullptr : &context_.module.addVariable(type));
    return place->second;
  }

  ir::Values read(const llvm::Value& carried) {
    ir::Values leaves;
    for (ir::Variable* variable : carriersOf(carried))
      leaves.push_back(variable ? builder_.get(*variable) : nullptr);
    return settled(carried, leaves);
  }

  void write(const llvm::Value& carried, const llvm::Value* value) {
    if (const ir::Type matrix = context_.cooperative.lookup(&carried); matrix.isMatrix())
      return builder_.set(*carriersOf(carried).front(), cooperativeMatrix(context_, value, matrix));
    const Leaves leaves = context_.leaves(value);
    for (const auto [variable, leaf] : llvm::zip(carriersOf(carried), leaves))
      if (variable)
        builder_.set(*variable, leaf);
  }

  void lowerParameters(const llvm::Function& function) {
    if (&function == context_.entry.function)
      lowerStageInputs(context_, locations_);
    else
      for (const llvm::Argument& parameter : function.args())
        context_.define(&parameter, read(parameter));
  }

  ir::Values lowerCall(const llvm::CallInst& call) {
    const llvm::Function* callee = call.getCalledFunction();
    ir::Function* kept = functions_.lookup(callee);
    if (!kept)
      return lowerExternalCall(context_, call);
    for (const auto [parameter, argument] : llvm::zip(callee->args(), call.args()))
      write(parameter, argument);
    builder_.emit(Op::Call, ir::kVoid, {}, 0, kept);
    return read(*callee);
  }

  ir::Values lowerInstruction(const llvm::Instruction& instruction) {
    builder_.flags.precise =
        llvm::isa<llvm::FPMathOperator>(instruction) && !instruction.hasAllowContract();
    if (llvm::isa<llvm::PHINode>(instruction))
      return read(instruction);
    if (context_.cooperative.contains(&instruction))
      return lowerCooperatively(context_, instruction);
    if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
      return lowerCall(*call);
    return lowerOperator(context_, llvm::cast<llvm::Operator>(instruction));
  }

  void lowerBlock(const llvm::BasicBlock& block, FlowNode& node) {
    for (const llvm::Instruction& instruction : block) {
      if (context_.failure())
        return;
      context_.current = &instruction;
      if (context_.module.mapsLines)
        node.airLine = context_.module.currentAirLine = air::airLineOf(instruction);
      builder_.flags = {};
      if (instruction.isTerminator())
        lowerTerminator(instruction, node);
      else if (const ir::Values leaves = lowerInstruction(instruction); !instruction.use_empty())
        context_.define(&instruction, leaves);
    }
  }

  /// LLVM would search the phi, which for a join of many ways takes quadratic time.
  const llvm::Value* incomingValue(const llvm::PHINode& phi, const llvm::BasicBlock* source) {
    constexpr unsigned kFewWays = 16;
    if (phi.getNumIncomingValues() <= kFewWays)
      return phi.getIncomingValueForBlock(source);
    if (!incoming_.contains({&phi, source}))
      for (const auto [block, value] : llvm::zip(phi.blocks(), phi.incoming_values()))
        incoming_[{&phi, block}] = value;
    return incoming_.lookup({&phi, source});
  }

  FlowEdge edgeTo(const llvm::BasicBlock* target, const llvm::BasicBlock* source) {
    FlowEdge edge{.target = nodes_[target]};
    builder_.within(edge.moves, [&] {
      for (const llvm::PHINode& phi : target->phis())
        write(phi, incomingValue(phi, source));
    });
    return edge;
  }

  void lowerSwitch(const llvm::SwitchInst& choice, FlowNode& node) {
    const Expr condition = context_.value(choice.getCondition());
    if (context_.failure())
      return;
    // Wider selectors are numbered by their case first.
    const bool isWide = condition.type().bits > 32;
    Expr selector = isWide ? context_.word(UINT32_MAX) : condition.resized(32);
    llvm::MapVector<const llvm::BasicBlock*, std::vector<uint32_t>> cases;
    for (const auto& label : choice.cases()) {
      const uint64_t value = label.getCaseValue()->getZExtValue();
      if (isWide)
        selector = select(condition == value, label.getCaseIndex(), selector);
      cases[label.getCaseSuccessor()].push_back(isWide ? label.getCaseIndex() : value);
    }
    const llvm::BasicBlock* otherwise = choice.getDefaultDest();
    if (llvm::isa<llvm::UnreachableInst>(otherwise->front()) && !cases.empty())
      otherwise = cases.back().first;
    for (auto& [target, values] : cases) {
      if (target == otherwise)
        continue;
      node.edges.push_back(edgeTo(target, choice.getParent()));
      node.edges.back().cases = std::move(values);
    }
    node.edges.push_back(edgeTo(otherwise, choice.getParent()));
    node.selector = selector;
  }

  void lowerTerminator(const llvm::Instruction& terminator, FlowNode& node) {
    const llvm::BasicBlock* block = terminator.getParent();
    if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&terminator)) {
      // Only GPUs are that wide. lavapipe can take minutes to compile an unrolled loop.
      node.asksToUnroll =
          context_.options.subgroupSize >= context_.options.simdWidth && air::asksToUnroll(*branch);
      node.edges.push_back(edgeTo(branch->getSuccessor(0), block));
      if (branch->isConditional() && branch->getSuccessor(0) != branch->getSuccessor(1)) {
        node.selector = context_.value(branch->getCondition());
        node.edges.push_back(edgeTo(branch->getSuccessor(1), block));
      }
      return;
    }
    if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&terminator)) {
      lowerSwitch(*choice, node);
      return;
    }
    node.edges.push_back({.target = nodes_.size()});
    const auto* exit = llvm::dyn_cast<llvm::ReturnInst>(&terminator);
    if (exit && block->getParent() == context_.entry.function)
      outputs_.write(exit->getReturnValue());
    else if (exit && exit->getReturnValue())
      write(*block->getParent(), exit->getReturnValue());
    else if (!exit && !llvm::isa<llvm::UnreachableInst>(terminator))
      lowerOperator(context_, llvm::cast<llvm::Operator>(terminator));
  }

  Context& context_;
  ir::Builder& builder_;
  const reflect::VaryingLocations& locations_;
  StageOutputs outputs_;
  llvm::DenseMap<const llvm::Function*, ir::Function*> functions_;
  llvm::DenseMap<const llvm::BasicBlock*, uint32_t> nodes_;
  llvm::DenseMap<const llvm::Value*, Carriers> carriers_;
  llvm::DenseMap<std::pair<const llvm::PHINode*, const llvm::BasicBlock*>, const llvm::Value*>
      incoming_;
};

} // namespace

Failure lowerEntryPoint(const air::EntryPoint& entry, const prepare::Prepared& prepared,
                        const Options& options, const reflect::VaryingLocations& locations,
                        ir::Module& module) {
  module.name = entry.function->getName();
  module.stage = entry.stage;
  module.mapsLines = options.lineMap;
  module.maxThreads = entry.maxThreads;
  module.earlyFragmentTests = entry.earlyFragmentTests && entry.stage == Stage::Fragment;
  module.preciseMath = entry.preciseMath;
  module.linkage = entry.linkage;
  module.flipY = (entry.stage == Stage::Vertex || entry.stage == Stage::Mesh) && options.flipY &&
                 options.target != Target::Wgsl;

  Context context(module, entry, prepared, options);
  if (context.layout.isBigEndian() || context.layout.getPointerSizeInBits(air::kDevice) != 64)
    return makeError(code::kUnsupportedType, "the module is not 64-bit little-endian AIR",
                     "compile it for air64");
  declarePatch(context);
  declareImageblock(context);
  declareMesh(context);
  chooseCooperativeMatrices(context);
  FunctionLowering lowering(context, locations);
  for (const llvm::Function* function : prepared.functions)
    if (!context.failure())
      lowering.lower(*function);
  moveTileMemory(context);
  locateMeshVaryings(context, locations);
  ir::Region& body = module.entry().body;
  body.insert(body.begin(), context.prologue.begin(), context.prologue.end());
  return context.failure();
}

} // namespace metal2vulkan::lower
