#include "prepare/simplify.h"

#include "air/types.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace metal2vulkan::prepare {
namespace {

/// Older compilers move pointers through memory as integers, which hides where they lead.
void restorePointerAccess(llvm::Instruction& instruction) {
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    auto* address = llvm::dyn_cast<llvm::PtrToIntOperator>(store->getValueOperand());
    if (address && address->getType()->isIntegerTy(64) &&
        store->getPointerAddressSpace() == air::kThread)
      store->setOperand(0, address->getPointerOperand());
  } else if (llvm::isa<llvm::IntToPtrInst>(instruction)) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction.getOperand(0));
    if (load && load->isSimple() && load->getType()->isIntegerTy(64))
      instruction.replaceAllUsesWith(llvm::IRBuilder<>(load).CreateAlignedLoad(
          instruction.getType(), load->getPointerOperand(), load->getAlign()));
  }
}

bool promoteLocals(llvm::Function& function) {
  if (llvm::none_of(function.getEntryBlock(), llvm::IsaPred<llvm::AllocaInst>))
    return false;
  llvm::FunctionAnalysisManager analyses;
  analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
  analyses.registerPass([] { return llvm::AssumptionAnalysis(); });
  analyses.registerPass([] { return llvm::TargetIRAnalysis(); });
  return !llvm::SROAPass(llvm::SROAOptions::PreserveCFG).run(function, analyses).areAllPreserved();
}

bool isWorthFolding(const llvm::Instruction& instruction) {
  // LLVM folds float functions with the host's C library, which differs between builds.
  if (llvm::isa<llvm::CallInst>(instruction))
    return instruction.getType()->isIntOrIntVectorTy();
  // Apple's optimiser has seen the rest; what is new comes from constants and from promoted locals.
  if (llvm::isa<llvm::PHINode, llvm::CastInst, llvm::ExtractValueInst, llvm::FreezeInst,
                llvm::ExtractElementInst>(instruction))
    return true;
  return llvm::any_of(instruction.operand_values(), llvm::IsaPred<llvm::Constant>);
}

struct Progress {
  bool foldedValue = false;
  bool foldedBranch = false;
};

Progress foldInstructions(llvm::Function& function) {
  const llvm::SimplifyQuery query = llvm::SimplifyQuery(function.getDataLayout()).getWithoutUndef();
  Progress progress;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(*block)) {
      restorePointerAccess(instruction);
      if (instruction.use_empty() || !isWorthFolding(instruction))
        continue;
      llvm::Value* simpler = llvm::simplifyInstruction(&instruction, query);
      if (!simpler)
        continue;
      instruction.replaceAllUsesWith(simpler);
      if (llvm::isInstructionTriviallyDead(&instruction))
        instruction.eraseFromParent();
      progress.foldedValue = progress.foldedValue || llvm::isa<llvm::Constant>(simpler);
    }
    const llvm::Instruction* branch = block->getTerminator();
    if (branch->getNumSuccessors() > 1 && llvm::isa<llvm::ConstantInt>(branch->getOperand(0)))
      progress.foldedBranch |= llvm::ConstantFoldTerminator(block);
  }
  return progress;
}

void removeDeadInstructions(llvm::Function& function) {
  for (llvm::BasicBlock* block : llvm::post_order(&function))
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::reverse(*block)))
      if (llvm::isInstructionTriviallyDead(&instruction))
        instruction.eraseFromParent();
}

} // namespace

void simplify(llvm::Function& function) {
  // Real shaders settle in two or three rounds; the bound keeps contrived ones linear.
  constexpr unsigned kMaxRounds = 16;
  llvm::EliminateUnreachableBlocks(function);
  for (unsigned round = 0; round < kMaxRounds; ++round) {
    const bool promoted = promoteLocals(function);
    const Progress progress = foldInstructions(function);
    if (progress.foldedBranch)
      llvm::EliminateUnreachableBlocks(function);
    else if (!promoted || !progress.foldedValue)
      break;
  }
  removeDeadInstructions(function);
}

} // namespace metal2vulkan::prepare
