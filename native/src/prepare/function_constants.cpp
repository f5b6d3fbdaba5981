#include "prepare/function_constants.h"

#include "air/intrinsic.h"
#include "prepare/constant_values.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

namespace metal2vulkan::prepare {
namespace {

using air::IntrinsicId;

std::vector<llvm::CallInst*> callsTo(llvm::Module& module, IntrinsicId id) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Function& function : module) {
    if (!function.getName().contains("function_constant"))
      continue;
    const auto intrinsic = air::decodeIntrinsic(function.getName());
    for (llvm::User* user : function.users()) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (intrinsic && intrinsic->id == id && call && call->getCalledFunction() == &function &&
          call->arg_size() == 1 && call->getType()->isIntegerTy())
        calls.push_back(call);
    }
  }
  return calls;
}

void replace(llvm::CallInst& call, llvm::Value* condition) {
  call.replaceAllUsesWith(llvm::IRBuilder<>(&call).CreateZExt(condition, call.getType()));
  call.eraseFromParent();
}

/// As plain instructions these fold along with everything else.
void expandPredicates(llvm::Module& module) {
  for (llvm::CallInst* call : callsTo(module, IntrinsicId::NormalizePredicate)) {
    llvm::IRBuilder<> builder(call);
    llvm::Value* value = call->getArgOperand(0);
    if (value->getType()->isIntegerTy())
      replace(*call, builder.CreateIsNotNull(value));
    else if (value->getType()->isFloatingPointTy())
      replace(*call, builder.CreateFCmpUNE(value, llvm::ConstantFP::getZero(value->getType())));
  }
}

class Binder {
public:
  Binder(llvm::Module& module, Prepared& prepared) : module_(module), prepared_(prepared) {
    for (llvm::CallInst* call : callsTo(module, IntrinsicId::IsConstantDefined))
      definedTests_[call->getArgOperand(0)->stripPointerCasts()].push_back(call);
  }

  void fold(const air::ConstantDeclaration& constant, llvm::Constant* value, bool isDefined) {
    for (llvm::CallInst* test : takeDefinedTests(constant))
      replace(*test, llvm::ConstantInt::getBool(module_.getContext(), isDefined));
    llvm::GlobalVariable& global = *constant.global;
    global.setInitializer(value);
    global.setLinkage(llvm::GlobalValue::InternalLinkage);
    global.setExternallyInitialized(false);
    global.setConstant(true);
  }

  void specialize(const air::ConstantDeclaration& constant) {
    llvm::GlobalVariable& global = *constant.global;
    llvm::Function* isDefined =
        marker(llvm::Type::getInt1Ty(module_.getContext()), {&constant, true});
    for (llvm::CallInst* test : takeDefinedTests(constant))
      replace(*test, llvm::IRBuilder<>(test).CreateCall(isDefined));

    // Each function that refers to the global gets a local that holds the marker's value.
    llvm::Function* value = marker(global.getValueType(), {&constant, false});
    llvm::convertUsersOfConstantsToInstructions({&global});
    llvm::SmallDenseMap<llvm::Function*, llvm::AllocaInst*> locals;
    for (llvm::Use& use : llvm::make_early_inc_range(global.uses())) {
      auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
      if (!user)
        continue;
      llvm::AllocaInst*& local = locals[user->getFunction()];
      if (!local) {
        llvm::BasicBlock& top = user->getFunction()->getEntryBlock();
        llvm::IRBuilder<> builder(&top, top.begin());
        local = builder.CreateAlloca(global.getValueType(), global.getAddressSpace());
        builder.CreateStore(builder.CreateCall(value), local);
      }
      use.set(local);
    }
  }

private:
  std::vector<llvm::CallInst*> takeDefinedTests(const air::ConstantDeclaration& constant) {
    return std::exchange(definedTests_[constant.global], {});
  }

  llvm::Function* marker(llvm::Type* type, ConstantMarker meaning) {
    auto* function = llvm::Function::Create(llvm::FunctionType::get(type, false),
                                            llvm::Function::ExternalLinkage, "", module_);
    function->setDoesNotAccessMemory();
    function->setDoesNotThrow();
    function->setWillReturn();
    prepared_.markers[function] = meaning;
    return function;
  }

  llvm::Module& module_;
  Prepared& prepared_;
  llvm::DenseMap<const llvm::Value*, std::vector<llvm::CallInst*>> definedTests_;
};

/// Null when the options give none. Constants that share an index share its value.
Result<llvm::Constant*> givenValue(const air::ConstantDeclaration& constant,
                                   const air::EntryPoint& entry, const Options& options) {
  llvm::Constant* given = nullptr;
  for (const auto& [key, text] : options.constants) {
    const auto isNamedTwin = [&](const air::ConstantDeclaration& other) {
      return other.index == constant.index && other.isNamedBy(key);
    };
    if (llvm::none_of(entry.constants, isNamedTwin))
      continue;
    Result<llvm::Constant*> value = parseConstantValue(constant, text);
    if (!value)
      return value;
    if (given && given != *value)
      return makeError(code::kInvalidOption,
                       "the constant '" + constant.name + "' is given two different values",
                       "give it by its name or by its index, not both");
    given = *value;
  }
  return given;
}

} // namespace

Failure bindFunctionConstants(const air::EntryPoint& entry, const Options& options,
                              Prepared& prepared) {
  for (const auto& [key, text] : options.constants) {
    if (llvm::any_of(entry.constants,
                     [&](const auto& constant) { return constant.isNamedBy(key); }))
      continue;
    prepared.warnings.push_back(makeError(code::kUnknownConstant,
                                          "the function has no constant '" + key + "'",
                                          "'inspect' lists its constants"));
    prepared.warnings.back().severity = Severity::Warning;
  }

  llvm::Module& module = *entry.function->getParent();
  expandPredicates(module);
  Binder binder(module, prepared);
  for (const air::ConstantDeclaration& constant : entry.constants) {
    llvm::Type* type = constant.global->getValueType();
    if (!type->isIntOrIntVectorTy() && !type->isFPOrFPVectorTy())
      continue;
    Result<llvm::Constant*> value = givenValue(constant, entry, options);
    if (!value)
      return value.error();
    if (*value)
      binder.fold(constant, *value, true);
    else if (options.unsetConstants == UnsetConstants::Undefined)
      binder.fold(constant, llvm::Constant::getNullValue(type), false);
    else if (!constant.global->use_empty())
      binder.specialize(constant);
  }
  return std::nullopt;
}

} // namespace metal2vulkan::prepare
