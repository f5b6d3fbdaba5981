#include "prepare/inlining.h"

#include "air/intrinsic.h"
#include "prepare/call_graph.h"
#include "prepare/simplify.h"
#include "prepare/static_initializers.h"
#include "support/llvm_types.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>

namespace metal2vulkan::prepare {
namespace {

/// Below this many instructions, with its callees, a function costs less inlined than called.
constexpr uint64_t kSmallFunction = 120;
constexpr uint64_t kMaxInstructions = 2'000'000;

struct Summary {
  uint64_t size = 0;
  bool mustInline = false;
};

bool usesInitializedGlobal(const llvm::Value* value) {
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(value))
    return isInitializedAtRunTime(*global);
  const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(value);
  return expression && llvm::any_of(expression->operand_values(), usesInitializedGlobal);
}

/// Lanes may share such memory in lockstep, which takes barriers.
bool isThreadgroupPointer(const llvm::Value* value) {
  const llvm::Type* type = value->getType();
  return type->isPointerTy() && air::isSharedSpace(type->getPointerAddressSpace());
}

bool forcesInlining(const llvm::Instruction& instruction) {
  if (llvm::any_of(instruction.operand_values(), usesInitializedGlobal) ||
      llvm::any_of(instruction.operand_values(), isThreadgroupPointer))
    return true;
  if (llvm::isa<llvm::LoadInst>(instruction))
    return holdsPointer(instruction.getType());
  if (llvm::isa<llvm::StoreInst, llvm::ReturnInst>(instruction))
    return instruction.getNumOperands() > 0 && holdsPointer(instruction.getOperand(0)->getType());
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
  const auto intrinsic = callee ? air::decodeIntrinsic(callee->getName()) : std::nullopt;
  return intrinsic &&
         (intrinsic->isConvergent() || intrinsic->family == air::Family::Texture ||
          intrinsic->family == air::Family::Tile || intrinsic->family == air::Family::Mesh ||
          intrinsic->id == air::IntrinsicId::Trap);
}

class Inliner {
public:
  explicit Inliner(llvm::ArrayRef<llvm::Function*> functions) : functions_(functions) {
    for (llvm::Function* function : llvm::reverse(functions.drop_front()))
      summaries_[function] = summarize(*function);
    kept_.insert(functions.front());
  }

  /// Each function's turn comes after all its callers', so its calls are in kept functions by then.
  Failure inlineCalls(bool mandatory) {
    for (llvm::Function* function : functions_.drop_front()) {
      const Summary summary = summaries_[function];
      if (summary.mustInline != mandatory)
        continue;
      const bool mayStay = !summary.mustInline && summary.size >= kSmallFunction;
      for (const std::vector<llvm::CallInst*>& calls : groupCalls(*function, mayStay)) {
        if (mayStay && calls.size() > 1)
          redirectToClone(*function, calls);
        else if (Failure failure = inlineAll(*function, calls))
          return failure;
      }
    }
    return std::nullopt;
  }

  llvm::ArrayRef<llvm::Function*> kept() const { return kept_.getArrayRef(); }

private:
  Summary summarize(const llvm::Function& function) const {
    Summary summary;
    summary.mustInline = function.getSection() == "air.static_init" || function.isVarArg() ||
                         llvm::any_of(function.args(), [](const llvm::Argument& argument) {
                           return argument.hasByValAttr();
                         });
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      const Summary callee = call ? summaries_.lookup(call->getCalledFunction()) : Summary{};
      summary.size = std::min(summary.size + 1 + callee.size, kMaxInstructions);
      summary.mustInline = summary.mustInline || callee.mustInline || forcesInlining(instruction);
    }
    return summary;
  }

  /// With `byMemory`, calls are together only if their pointers lead to the same objects.
  std::vector<std::vector<llvm::CallInst*>> groupCalls(llvm::Function& callee, bool byMemory) {
    std::vector<std::vector<llvm::CallInst*>> groups;
    std::map<std::vector<const llvm::Value*>, size_t> groupOf;
    for (const llvm::Use& use : callee.uses()) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(use.getUser());
      if (!call || !call->isCallee(&use) || !definedCallee(*call) ||
          !kept_.contains(call->getFunction()))
        continue;
      std::vector<const llvm::Value*> objects;
      for (const llvm::Value* argument : call->args())
        if (byMemory && argument->getType()->isPointerTy())
          objects.push_back(llvm::getUnderlyingObject(argument));
      const auto [place, isNew] = groupOf.try_emplace(std::move(objects), groups.size());
      if (isNew)
        groups.emplace_back();
      groups[place->second].push_back(call);
    }
    return groups;
  }

  void redirectToClone(llvm::Function& function, llvm::ArrayRef<llvm::CallInst*> calls) {
    llvm::ValueToValueMapTy mapping;
    llvm::Function* clone = llvm::CloneFunction(&function, mapping);
    instructions_ += clone->getInstructionCount();
    kept_.insert(clone);
    for (llvm::CallInst* call : calls)
      call->setCalledFunction(clone);
  }

  Failure inlineAll(llvm::Function& function, llvm::ArrayRef<llvm::CallInst*> calls) {
    instructions_ += uint64_t{function.getInstructionCount()} * calls.size();
    if (instructions_ > kMaxInstructions)
      return makeError(code::kTooLarge,
                       "inlining gives more than " + llvm::Twine(kMaxInstructions) +
                           " instructions",
                       "split the shader");
    for (llvm::CallInst* call : calls) {
      llvm::InlineFunctionInfo info;
      const llvm::InlineResult result =
          llvm::InlineFunction(*call, info, /*MergeAttributes=*/false, /*CalleeAAR=*/nullptr,
                               /*InsertLifetime=*/false);
      if (!result.isSuccess())
        return makeError(code::kUnsupportedInstruction,
                         "'" + function.getName() +
                             "' cannot be inlined: " + result.getFailureReason());
    }
    return std::nullopt;
  }

  llvm::ArrayRef<llvm::Function*> functions_;
  llvm::DenseMap<const llvm::Function*, Summary> summaries_;
  llvm::SetVector<llvm::Function*> kept_;
  uint64_t instructions_ = 0;
};

} // namespace

Result<std::vector<llvm::Function*>> inlineAndSimplify(llvm::ArrayRef<llvm::Function*> functions,
                                                       llvm::function_ref<void()> onEntryComplete) {
  // A function that must be inlined has only such callers, so these all land in the entry point.
  Inliner inliner(functions);
  if (Failure failure = inliner.inlineCalls(/*mandatory=*/true))
    return *failure;
  onEntryComplete();
  if (Failure failure = inliner.inlineCalls(/*mandatory=*/false))
    return *failure;
  std::vector<llvm::Function*> remaining;
  for (llvm::Function* function : inliner.kept()) {
    // Folding may have removed every call.
    const bool isCalled = llvm::any_of(function->users(), [&](llvm::User* user) {
      const auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      return call && llvm::is_contained(remaining, call->getFunction());
    });
    if (remaining.empty() || isCalled) {
      simplify(*function);
      remaining.push_back(function);
    }
  }
  return remaining;
}

} // namespace metal2vulkan::prepare
