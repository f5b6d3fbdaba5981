#include "prepare/short_loops.h"

#include "air/types.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

namespace metal2vulkan::prepare {
namespace {

constexpr size_t kMaxTurns = 16;
constexpr size_t kMaxUnrolledInstructions = 512;

/// What stands for each instruction of the loop in one turn.
using Turn = llvm::DenseMap<llvm::Value*, llvm::Value*>;

llvm::Value* valueIn(const Turn& turn, llvm::Value* value) { return turn.lookup_or(value, value); }

const llvm::GetElementPtrInst* wordLoadedBy(const llvm::Instruction& instruction) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  if (!load || !load->isSimple() || load->getPointerAddressSpace() != air::kDevice ||
      load->getType()->getPrimitiveSizeInBits() != 32)
    return nullptr;
  return llvm::dyn_cast<llvm::GetElementPtrInst>(load->getPointerOperand());
}

/// Whether loads of a buffer may be moved past it.
bool leavesBuffersAlone(const llvm::Instruction& instruction) {
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return store->getPointerAddressSpace() == air::kThread;
  return !instruction.mayWriteToMemory();
}

class ShortLoop {
public:
  explicit ShortLoop(llvm::BasicBlock& block) : block_(block) {}

  /// Runs the loop on its constants alone, to count its turns and see which words it loads.
  bool isWorthUnrolling() {
    const size_t most = std::min(kMaxTurns, kMaxUnrolledInstructions / block_.size());
    for (Turn turn; turns_ < most;) {
      turn = enter(turns_++ == 0 ? nullptr : &turn);
      for (llvm::Instruction& instruction : body())
        evaluate(instruction, turn);
      const auto* taken = llvm::dyn_cast<llvm::ConstantInt>(valueIn(turn, branch().getCondition()));
      if (!taken)
        return false;
      if (branch().getSuccessor(taken->isOne() ? 0 : 1) != &block_)
        return loadsFourNeighbours();
    }
    return false;
  }

  /// The loop's own instructions become its last turn, so what follows needs no change.
  void unroll() {
    const llvm::BasicBlock::iterator last = block_.getFirstNonPHIIt();
    Turn turn = enter(nullptr);
    for (size_t copy = 1; copy < turns_; ++copy) {
      for (llvm::Instruction& instruction : llvm::make_range(last, branch().getIterator())) {
        llvm::Instruction* clone = instruction.clone();
        for (llvm::Use& operand : clone->operands())
          operand = valueIn(turn, operand);
        clone->insertBefore(last);
        turn[&instruction] = clone;
      }
      turn = enter(&turn);
    }
    for (llvm::PHINode& phi : llvm::make_early_inc_range(block_.phis())) {
      phi.replaceAllUsesWith(turn[&phi]);
      phi.eraseFromParent();
    }
    llvm::BranchInst& former = branch();
    llvm::BranchInst::Create(former.getSuccessor(former.getSuccessor(0) == &block_ ? 1 : 0),
                             former.getIterator());
    former.eraseFromParent();
  }

private:
  llvm::BranchInst& branch() const { return llvm::cast<llvm::BranchInst>(block_.back()); }

  llvm::iterator_range<llvm::BasicBlock::iterator> body() const {
    return {block_.getFirstNonPHIIt(), branch().getIterator()};
  }

  Turn enter(const Turn* previous) const {
    Turn turn;
    for (llvm::PHINode& phi : block_.phis()) {
      const unsigned again = phi.getBasicBlockIndex(&block_);
      turn[&phi] = previous ? valueIn(*previous, phi.getIncomingValue(again))
                            : phi.getIncomingValue(1 - again);
    }
    return turn;
  }

  void evaluate(llvm::Instruction& instruction, Turn& turn) {
    if (const llvm::GetElementPtrInst* address = wordLoadedBy(instruction))
      noteWord(*address, turn);
    if (!instruction.getType()->isIntegerTy() ||
        !llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::ICmpInst>(instruction))
      return;
    llvm::SmallVector<llvm::Constant*, 2> operands;
    for (llvm::Value* operand : instruction.operand_values())
      operands.push_back(llvm::dyn_cast<llvm::ConstantInt>(valueIn(turn, operand)));
    if (llvm::is_contained(operands, nullptr))
      return;
    if (llvm::Constant* result =
            llvm::ConstantFoldInstOperands(&instruction, operands, block_.getDataLayout()))
      turn[&instruction] = result;
  }

  void noteWord(const llvm::GetElementPtrInst& address, const Turn& turn) {
    const auto* base = llvm::dyn_cast<llvm::Instruction>(address.getPointerOperand());
    if (base && base->getParent() == &block_)
      return;
    const auto known = [&](llvm::Value& index, llvm::APInt& value) {
      const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(valueIn(turn, &index));
      if (constant)
        value = constant->getValue();
      return constant != nullptr;
    };
    const llvm::DataLayout& layout = block_.getDataLayout();
    llvm::APInt offset(layout.getIndexTypeSizeInBits(address.getType()), 0);
    if (llvm::cast<llvm::GEPOperator>(address).accumulateConstantOffset(layout, offset, known))
      words_.insert({address.getPointerOperand(), static_cast<uint32_t>(offset.getLimitedValue())});
  }

  bool loadsFourNeighbours() const {
    return llvm::any_of(words_, [&](const auto& word) {
      const auto isLoaded = [&](uint32_t gap) {
        return words_.contains({word.first, word.second + gap});
      };
      return word.second % 16 == 0 && llvm::all_of(std::array{4U, 8U, 12U}, isLoaded);
    });
  }

  llvm::BasicBlock& block_;
  size_t turns_ = 0;
  /// Each is a pointer from outside the loop, and an offset.
  llvm::DenseSet<std::pair<const llvm::Value*, uint32_t>> words_;
};

bool isCandidate(llvm::BasicBlock& block) {
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
  return branch && branch->isConditional() && llvm::count(llvm::successors(&block), &block) == 1 &&
         block.hasNPredecessors(2) && llvm::any_of(block, wordLoadedBy) &&
         llvm::all_of(block, leavesBuffersAlone);
}

} // namespace

void unrollShortLoops(llvm::Function& function) {
  for (llvm::BasicBlock& block : function) {
    ShortLoop loop(block);
    if (isCandidate(block) && loop.isWorthUnrolling())
      loop.unroll();
  }
}

} // namespace metal2vulkan::prepare
