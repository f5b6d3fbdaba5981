#include "prepare/call_graph.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/InstIterator.h>

namespace metal2vulkan::prepare {

std::vector<llvm::CallInst*> callsToDefinitions(llvm::Function& function) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call && definedCallee(*call))
      calls.push_back(call);
  }
  return calls;
}

Result<std::vector<llvm::Function*>> readReachableFunctions(const air::LoadedModule& module,
                                                            llvm::Function& entry) {
  struct Frame {
    llvm::Function* function;
    std::vector<llvm::CallInst*> unvisited;
  };
  std::vector<Frame> path{{&entry, callsToDefinitions(entry)}};
  llvm::DenseMap<llvm::Function*, bool> onPath{{&entry, true}};
  std::vector<llvm::Function*> calleesFirst;
  while (!path.empty()) {
    Frame& frame = path.back();
    if (frame.unvisited.empty()) {
      onPath[frame.function] = false;
      calleesFirst.push_back(frame.function);
      path.pop_back();
      continue;
    }
    const llvm::CallInst* call = frame.unvisited.back();
    frame.unvisited.pop_back();
    llvm::Function* callee = call->getCalledFunction();
    const auto [state, isNew] = onPath.try_emplace(callee, true);
    if (isNew) {
      if (Failure failure = module.readCheckedBody(*callee))
        return *failure;
      path.push_back({callee, callsToDefinitions(*callee)});
    } else if (state->second) {
      Diagnostic error = makeError(code::kRecursion, "'" + callee->getName() + "' calls itself",
                                   "Vulkan has no recursion; rewrite the function with a loop");
      error.location = air::locationOf(*call);
      error.airLine = air::airLineOf(*call);
      return error;
    }
  }
  return std::vector(calleesFirst.rbegin(), calleesFirst.rend());
}

} // namespace metal2vulkan::prepare
