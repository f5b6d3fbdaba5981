#include "compiler.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace metal2vulkan::reference {
namespace {

constexpr const char* kInitializeName = "reference.initialize";
constexpr const char* kResumeName = "reference.resume";

/// LLVM calls this where the CPU has no instruction, and not every C runtime has it.
constexpr const char* kTruncateToBFloat = R"(
define bfloat @__truncsfbf2(float %value) {
  %bits = bitcast float %value to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %bias = add i32 %odd, 32767
  %biased = add i32 %bits, %bias
  %rounded = lshr i32 %biased, 16
  %quiet = or i32 %high, 64
  %isNan = fcmp uno float %value, %value
  %chosen = select i1 %isNan, i32 %quiet, i32 %rounded
  %short = trunc i32 %chosen to i16
  %result = bitcast i16 %short to bfloat
  ret bfloat %result
})";

template <typename T> T take(Expected<T> expected) {
  if (!expected)
    throw Error(llvm::toString(expected.takeError()));
  return std::move(*expected);
}

std::unique_ptr<Module> parse(std::string_view bytes, LLVMContext& context) {
  // The upgrade prints about the stale debug info of real files, which is stripped anyway.
  [[maybe_unused]] static const bool failed = cl::getRegisteredOptions()
                                                  .lookup("disable-auto-upgrade-debug-info")
                                                  ->addOccurrence(0, "", "true");
  SMDiagnostic problem;
  const auto buffer = MemoryBuffer::getMemBufferCopy(bytes);
  std::unique_ptr<Module> module = parseIR(*buffer, problem, context);
  if (!module)
    throw Error("line " + std::to_string(problem.getLineNo()) + ": " + problem.getMessage().str());
  StripDebugInfo(*module);
  return module;
}

/// Adds the function after everything that it calls.
void collectCallees(Function& function, SetVector<Function*>& done, DenseSet<Function*>& open) {
  if (function.isDeclaration() || done.contains(&function))
    return;
  if (!open.insert(&function).second)
    throw Error("recursion");
  EliminateUnreachableBlocks(function);
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<CallInst>(&instruction))
      if (auto* callee = dyn_cast<Function>(call->getCalledOperand()))
        collectCallees(*callee, done, open);
  done.insert(&function);
}

void findFunctions(Compilation& compilation) {
  Module& module = compilation.module;
  SetVector<Function*> initializers;
  if (const GlobalVariable* list = module.getNamedGlobal("llvm.global_ctors"))
    for (const Use& entry : list->getInitializer()->operands())
      if (auto* function = dyn_cast<Function>(cast<Constant>(entry)->getAggregateElement(1)))
        initializers.insert(function);
  if (initializers.empty())
    for (Function& function : module)
      if (function.getSection() == "air.static_init")
        initializers.insert(&function);
  compilation.initializers.assign(initializers.begin(), initializers.end());

  SetVector<Function*> used;
  DenseSet<Function*> open;
  collectCallees(*compilation.kernel, used, open);
  compilation.functions.assign(used.rbegin(), used.rend());
  for (Function* function : initializers)
    collectCallees(*function, used, open);
  for (Function& function : module)
    if (!used.contains(&function) && !function.isDeclaration())
      function.deleteBody();
}

void addInitialize(Compilation& compilation) {
  IRBuilder<> builder(compilation.module.getContext());
  Function* function =
      Function::Create(FunctionType::get(builder.getVoidTy(), false), Function::ExternalLinkage,
                       kInitializeName, compilation.module);
  builder.SetInsertPoint(BasicBlock::Create(builder.getContext(), "", function));
  for (Function* initializer : compilation.initializers)
    builder.CreateCall(initializer);
  builder.CreateRetVoid();
}

/// Removes what only Apple's target understands.
void retarget(Module& module, const orc::LLJIT& jit) {
  for (GlobalVariable& global : module.globals())
    global.dropAllReferences();
  for (GlobalVariable& global : make_early_inc_range(module.globals())) {
    global.removeDeadConstantUsers();
    global.eraseFromParent();
  }
  while (!module.named_metadata_empty())
    module.named_metadata_begin()->eraseFromParent();
  for (Function& function : make_early_inc_range(module)) {
    function.removeDeadConstantUsers();
    if (function.isDeclaration()) {
      if (function.use_empty())
        function.eraseFromParent();
    } else if (!function.getName().starts_with("reference.")) {
      function.setAttributes({});
      function.setSection("");
      function.setComdat(nullptr);
      function.setLinkage(Function::InternalLinkage);
      // A function named like one of the C library's must not stand in for it.
      function.setName("");
    }
  }
  module.setModuleInlineAsm("");
  module.setTargetTriple(jit.getTargetTriple());
  module.setDataLayout(jit.getDataLayout());
  SMDiagnostic problem;
  parseAssemblyInto(MemoryBufferRef(kTruncateToBFloat, ""), &module, nullptr, problem);
}

std::unique_ptr<orc::LLJIT> createJit() {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  auto target = take(orc::JITTargetMachineBuilder::detectHost());
  target.setCodeGenOptLevel(CodeGenOptLevel::None);
  // These conversions flush bfloat denormals.
  if (target.getTargetTriple().isX86())
    target.addFeatures({"-avx512bf16", "-avxneconvert"});
  target.getOptions().AllowFPOpFusion = FPOpFusion::Strict;
  return take(orc::LLJITBuilder()
                  .setJITTargetMachineBuilder(std::move(target))
                  .setPlatformSetUp(orc::setUpInactivePlatform)
                  .create());
}

} // namespace

Constant* Compilation::hostAddress(const void* address) const {
  LLVMContext& context = module.getContext();
  return ConstantExpr::getIntToPtr(
      ConstantInt::get(Type::getInt64Ty(context), reinterpret_cast<uintptr_t>(address)),
      PointerType::getUnqual(context));
}

Value* Compilation::frameAddress(IRBuilder<>& builder, uint32_t offset) const {
  return builder.CreatePtrAdd(
      builder.CreateLoad(builder.getPtrTy(), hostAddress(&program.registers.frame)),
      builder.getInt64(offset));
}

FunctionCallee Compilation::yieldMarker() const {
  LLVMContext& context = module.getContext();
  return module.getOrInsertFunction("reference.yield", Type::getVoidTy(context),
                                    Type::getInt32Ty(context));
}

std::vector<KernelSource> listModule(std::string_view module) {
  LLVMContext context;
  const std::unique_ptr<Module> parsed = parse(module, context);
  std::vector<KernelSource> sources;
  for (const EntryNode& entry : entryNodes(*parsed))
    sources.push_back({entry.function->getName().str(), module, entry.stage});
  return sources;
}

std::unique_ptr<Program> compile(const KernelSource& source, Arithmetic arithmetic) {
  auto context = std::make_unique<LLVMContext>();
  std::unique_ptr<Module> module = parse(source.module, *context);
  const auto kernels = entryNodes(*module);
  const auto found = find_if(
      kernels, [&](const auto& kernel) { return kernel.function->getName() == source.name; });
  if (found == kernels.end())
    throw Error("the module has no entry point " + source.name);

  auto program = std::make_unique<Program>();
  const EntryNode entry = flattenEntry(*found);
  Compilation compilation{*module, *program, entry.function};
  program->signature.stage = found->stage;
  findFunctions(compilation);
  collectGlobals(compilation);
  readSignature(compilation, *entry.node);
  instrument(compilation, arithmetic);
  addInitialize(compilation);
  makeResumable(compilation, kResumeName);

  const std::shared_ptr<orc::LLJIT> jit = createJit();
  retarget(*module, *jit);
  std::string problems;
  if (raw_string_ostream stream(problems); verifyModule(*module, &stream))
    throw Error("an invalid module: " + problems.substr(0, 300));
  if (auto error = jit->addIRModule(orc::ThreadSafeModule(std::move(module), std::move(context))))
    throw Error(llvm::toString(std::move(error)));
  program->initialize = take(jit->lookup(kInitializeName)).toPtr<void()>();
  program->resume = take(jit->lookup(kResumeName)).toPtr<uint32_t(uint32_t)>();
  program->code = jit;
  return program;
}

} // namespace metal2vulkan::reference
