#include "prepare/prepare.h"

#include "prepare/call_graph.h"
#include "prepare/function_constants.h"
#include "prepare/function_tables.h"
#include "prepare/inlining.h"
#include "prepare/short_loops.h"
#include "prepare/static_initializers.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace metal2vulkan::prepare {
namespace {

llvm::AttributeList keepOnlyByValue(llvm::LLVMContext& context, llvm::AttributeList attributes,
                                    size_t parameters) {
  llvm::AttributeList kept;
  for (unsigned index = 0; index < parameters; ++index)
    if (attributes.hasParamAttr(index, llvm::Attribute::ByVal))
      kept = kept.addParamAttribute(context, index,
                                    attributes.getParamAttr(index, llvm::Attribute::ByVal));
  return kept;
}

/// Real shaders break what their flags and attributes promise: they test for infinities under fast
/// math, and for null or equal buffers. LLVM would fold those tests away.
void forgetPromises(llvm::Function& function) {
  llvm::LLVMContext& context = function.getContext();
  function.setAttributes(keepOnlyByValue(context, function.getAttributes(), function.arg_size()));
  function.addFnAttr(llvm::Attribute::NullPointerIsValid);
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (llvm::isa<llvm::FPMathOperator>(instruction)) {
      instruction.setHasNoNaNs(false);
      instruction.setHasNoInfs(false);
    }
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call && definedCallee(*call))
      call->setAttributes(keepOnlyByValue(context, call->getAttributes(), call->arg_size()));
  }
}

} // namespace

Result<Prepared> prepareEntryPoint(const air::LoadedModule& module, air::EntryPoint& entry,
                                   const Options& options) {
  if (Failure failure = module.readCheckedBody(*entry.function))
    return *failure;
  StaticInitializers initializers(entry);
  Result<std::vector<llvm::Function*>> reachable = readReachableFunctions(module, *entry.function);
  if (!reachable)
    return reachable.error();
  for (llvm::Function* function : *reachable)
    forgetPromises(*function);

  Prepared prepared;
  if (Failure failure = bindFunctionConstants(entry, options, prepared))
    return *failure;
  Result<std::vector<llvm::Function*>> kept =
      inlineAndSimplify(*reachable, [&] { initializers.localizeGlobals(); });
  if (!kept)
    return kept.error();
  initializers.readSettings();
  if (options.target != Target::Wgsl && !options.wordAccess)
    for (llvm::Function* function : *kept)
      unrollShortLoops(*function);
  if (const std::optional<Diagnostic> warning = warnOfUnlinkedCalls(*kept))
    prepared.warnings.push_back(*warning);
  prepared.functions = std::move(*kept);
  return prepared;
}

} // namespace metal2vulkan::prepare
