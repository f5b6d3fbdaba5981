// Turns the kernel into a coroutine. Each thread stops at the marked points, and the scheduler
// always resumes the lanes at the lowest one. Points follow a topological order of the blocks in
// which every loop is contiguous and ends in a point of its own, so lanes that took different
// branches, or left a loop early, wait for the others at the first point that they share.

#include "compiler.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace metal2vulkan::reference {
namespace {

bool isYield(const Compilation& compilation, const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call != nullptr && call->getCalledOperand() == compilation.yieldMarker().getCallee();
}

void inlineFunctionsThatYield(Compilation& compilation) {
  for (Function* function : reverse(compilation.functions)) {
    const auto yields = [&](const Instruction& instruction) {
      return isYield(compilation, instruction);
    };
    if (function != compilation.kernel && none_of(instructions(*function), yields))
      continue;
    for (User* user : make_early_inc_range(function->users())) {
      InlineFunctionInfo info;
      if (auto* call = dyn_cast<CallInst>(user); call && !InlineFunction(*call, info).isSuccess())
        throw Error("LLVM cannot inline " + function->getName().str());
    }
    function->deleteBody();
  }
}

void yieldAtLoopEnds(Compilation& compilation, Function& function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder()) {
    const bool yields = any_of(loop->blocks(), [&](const BasicBlock* block) {
      return any_of(*block, [&](const Instruction& instruction) {
        return isYield(compilation, instruction);
      });
    });
    if (!yields)
      continue;
    SmallVector<BasicBlock*> latches;
    loop->getLoopLatches(latches);
    BasicBlock* end = SplitBlockPredecessors(
        loop->getHeader(), SetVector<BasicBlock*>(latches.begin(), latches.end()).getArrayRef(), "",
        &dominators, &loops);
    IRBuilder<> builder(end->getTerminator());
    builder.CreateCall(compilation.yieldMarker(), builder.getInt32(kNoCallee));
  }
}

class BlockOrder {
public:
  explicit BlockOrder(Function& function) : dominators_(function), loops_(dominators_) {
    visit(&function.getEntryBlock(), nullptr);
    std::ranges::reverse(postOrder_);
  }

  [[nodiscard]] const std::vector<BasicBlock*>& blocks() const { return postOrder_; }

private:
  /// A depth-first walk of one loop's body that sees each inner loop as one node.
  void visit(BasicBlock* block, const Loop* within) {
    if (within != nullptr && !within->contains(block))
      return;
    const Loop* loop = loops_.getLoopFor(block);
    if (loop != within) {
      if (!enteredLoops_.insert(loop).second)
        return;
      SmallVector<BasicBlock*> exits;
      loop->getExitBlocks(exits);
      for (BasicBlock* exit : exits)
        visit(exit, within);
      visit(block, loop);
      return;
    }
    if (!seen_.insert(block).second)
      return;
    // The loop's one back edge comes last in the order, so its block is finished first.
    if (loop != nullptr && block == loop->getHeader())
      if (BasicBlock* latch = loop->getLoopLatch();
          latch && loops_.getLoopFor(latch) == loop && seen_.insert(latch).second)
        postOrder_.push_back(latch);
    for (BasicBlock* next : successors(block))
      visit(next, within);
    postOrder_.push_back(block);
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  DenseSet<const BasicBlock*> seen_;
  DenseSet<const Loop*> enteredLoops_;
  std::vector<BasicBlock*> postOrder_;
};

void splitAtYields(Compilation& compilation, Function& function, SwitchInst& dispatch) {
  std::vector<CallInst*> yields;
  const BlockOrder order(function);
  for (BasicBlock* block : order.blocks())
    for (Instruction& instruction : *block)
      if (isYield(compilation, instruction))
        yields.push_back(cast<CallInst>(&instruction));
  std::vector<uint32_t>& points = compilation.program.points;
  points.push_back(kNoCallee);
  for (CallInst* yield : yields) {
    BasicBlock* before = yield->getParent();
    IRBuilder<> builder(function.getContext());
    ConstantInt* point = builder.getInt32(static_cast<uint32_t>(points.size()));
    points.push_back(
        static_cast<uint32_t>(cast<ConstantInt>(yield->getArgOperand(0))->getZExtValue()));
    dispatch.addCase(point, before->splitBasicBlock(yield));
    yield->eraseFromParent();
    before->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(before);
    builder.CreateRet(point);
  }
}

/// A value that is used after a yield no longer dominates that use, and moves to the frame.
void keepLiveValuesInFrame(Compilation& compilation, Function& function) {
  const DominatorTree dominators(function);
  std::vector<std::pair<Instruction*, std::vector<Use*>>> live;
  for (Instruction& instruction : instructions(function)) {
    std::vector<Use*> uses;
    for (Use& use : instruction.uses())
      if (!dominators.dominates(&instruction, use))
        uses.push_back(&use);
    if (!uses.empty())
      live.emplace_back(&instruction, std::move(uses));
  }
  IRBuilder<> builder(function.getContext());
  for (auto& [value, uses] : live) {
    const uint32_t offset = compilation.program.reserveFrame(
        function.getDataLayout().getTypeAllocSize(value->getType()));
    builder.SetInsertPoint(*value->getInsertionPointAfterDef());
    builder.CreateAlignedStore(value, compilation.frameAddress(builder, offset), Align(1));
    for (Use* use : uses) {
      auto* phi = dyn_cast<PHINode>(use->getUser());
      builder.SetInsertPoint(phi != nullptr ? phi->getIncomingBlock(*use)->getTerminator()
                                            : cast<Instruction>(use->getUser()));
      Value* loaded = builder.CreateAlignedLoad(
          value->getType(), compilation.frameAddress(builder, offset), Align(1));
      if (phi != nullptr)
        phi->setIncomingValueForBlock(phi->getIncomingBlock(*use), loaded);
      else
        use->set(loaded);
    }
  }
}

} // namespace

void makeResumable(Compilation& compilation, StringRef name) {
  LLVMContext& context = compilation.module.getContext();
  IRBuilder<> builder(context);
  Function* function =
      Function::Create(FunctionType::get(builder.getInt32Ty(), builder.getInt32Ty(), false),
                       Function::ExternalLinkage, name, compilation.module);
  builder.SetInsertPoint(BasicBlock::Create(context, "", function));
  BasicBlock* start = BasicBlock::Create(context, "", function);
  SwitchInst* dispatch = builder.CreateSwitch(function->getArg(0), start);
  builder.SetInsertPoint(start);
  SmallVector<Value*> arguments;
  for (const auto [argument, plan] :
       zip(compilation.kernel->args(), compilation.program.parameters))
    arguments.push_back(builder.CreateAlignedLoad(
        argument.getType(), compilation.frameAddress(builder, plan.slot.offset), Align(1)));
  Value* returned = builder.CreateCall(compilation.kernel, arguments);
  for (const auto [index, plan] :
       enumerate(drop_begin(compilation.program.parameters, arguments.size())))
    builder.CreateAlignedStore(
        returned->getType()->isStructTy() ? builder.CreateExtractValue(returned, index) : returned,
        compilation.frameAddress(builder, plan.slot.offset), Align(1));
  builder.CreateRet(builder.getInt32(kFinished));

  inlineFunctionsThatYield(compilation);
  yieldAtLoopEnds(compilation, *function);
  splitAtYields(compilation, *function, *dispatch);
  keepLiveValuesInFrame(compilation, *function);
}

} // namespace metal2vulkan::reference
