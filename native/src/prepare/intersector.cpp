#include "prepare/intersector.h"

#include "air/merge.h"
#include "prepare/traversal_code.h"

namespace metal2vulkan::prepare {
namespace {

/// The members of the traversal's result.
enum HitMember : uint8_t {
  kType,
  kDistance,
  kPrimitive,
  kGeometry,
  kPrimitiveData,
  kInstance,
  kUserInstance,
  kBarycentrics,
  kFrontFacing,
};

/// The members of a test's result.
constexpr std::array<llvm::StringLiteral, 3> kVerdictRoles{"accept_intersection", "continue_search",
                                                           "distance"};

struct KnownTypes {
  explicit KnownTypes(llvm::LLVMContext& context)
      : flag(llvm::Type::getInt1Ty(context)), word(llvm::Type::getInt32Ty(context)),
        real(llvm::Type::getFloatTy(context)), pair(llvm::FixedVectorType::get(real, 2)),
        triple(llvm::FixedVectorType::get(real, 3)),
        device(llvm::PointerType::get(context, air::kDevice)),
        thread(llvm::PointerType::get(context, air::kThread)) {}

  llvm::Type *flag, *word, *real, *pair, *triple, *device, *thread;
};

bool readOperands(llvm::CallInst& call, bool instancing, IntersectForm& form) {
  const KnownTypes types(call.getContext());
  unsigned next = 0;
  const auto skip = [&](llvm::Type* type) {
    const bool isThere = next < call.arg_size() && call.getArgOperand(next)->getType() == type;
    next += isThere ? 1 : 0;
    return isThere;
  };
  const auto take = [&](std::initializer_list<llvm::Type*> wanted) {
    return llvm::all_of(wanted, [&](llvm::Type* type) {
      return skip(type) && form.operands.emplace_back(call.getArgOperand(next - 1));
    });
  };
  if (!take({types.triple, types.triple, types.real, types.real, types.device}))
    return false;
  if (!instancing)
    form.operands.push_back(llvm::Constant::getAllOnesValue(types.word));
  else if (!take({types.word}))
    return false;
  if (!take({types.device}))
    return false;
  form.hasTable = !llvm::isa<llvm::ConstantPointerNull>(form.operands.back());
  llvm::Type* word = types.word;
  if (!take({types.thread}) || !skip(llvm::Type::getInt64Ty(call.getContext())) ||
      !take({word, word, word, word, word, word}))
    return false;
  // From Metal 3.1, three assumptions about curves. Then whether transforms are the identity.
  unsigned assumptions = 0;
  while (skip(word))
    ++assumptions;
  return (assumptions == 0 || assumptions == 3) && skip(types.flag) && take({types.flag}) &&
         next == call.arg_size();
}

bool readResults(llvm::Type* result, bool instancing, bool triangleData, IntersectForm& form) {
  const KnownTypes types(result->getContext());
  if (!result->isStructTy())
    return false;
  llvm::ArrayRef<llvm::Type*> rest = result->subtypes();
  const auto take = [&](HitMember member, llvm::Type* type) {
    if (rest.empty() || rest.front() != type)
      return false;
    rest = rest.drop_front();
    form.results.push_back(member);
    return true;
  };
  if (!take(kType, types.word) || !take(kDistance, types.real) || !take(kPrimitive, types.word) ||
      !take(kGeometry, types.word))
    return false;
  // Older versions of Metal lack primitive data and the user's id.
  take(kPrimitiveData, types.device);
  if (instancing && !take(kInstance, types.word))
    return false;
  if (instancing)
    take(kUserInstance, types.word);
  if (triangleData && !(take(kBarycentrics, types.pair) && take(kFrontFacing, types.flag)))
    return false;
  return rest.empty();
}

/// Writes the traversal's `test`, which calls the function that a table has chosen.
class TestWriter {
public:
  explicit TestWriter(const air::MergedSymbols& support)
      : support_(support), test_(*function("test")), builder_(test_.getContext()) {}

  Failure write(const LinkedFunctions& functions) {
    llvm::Value* key = test_.getArg(1);
    llvm::BasicBlock* start = newBlock();
    llvm::BasicBlock* none = newBlock();
    // Without a function a triangle is a hit, and a box is not.
    builder_.SetInsertPoint(none);
    llvm::Value* isTriangle = builder_.CreateIsNull(builder_.CreateAnd(key, 1));
    builder_.CreateRet(builder_.CreateInsertValue(continuing(), isTriangle, 0));
    builder_.SetInsertPoint(start);
    llvm::SwitchInst* choice = builder_.CreateSwitch(key, none);
    for (const auto& [id, signature] : functions) {
      // Only the function of a box finds a distance.
      const bool ofBoxes = llvm::any_of(
          signature.results, [](const air::Argument& result) { return result.role == "distance"; });
      builder_.SetInsertPoint(newBlock());
      choice->addCase(builder_.getInt32((2 * id) + (ofBoxes ? 1 : 0)), builder_.GetInsertBlock());
      if (Failure failure = writeCall(signature))
        return failure;
    }
    return std::nullopt;
  }

private:
  llvm::Function* function(const llvm::Twine& name) const {
    return llvm::cast_or_null<llvm::Function>(support_.lookup(name.str()));
  }

  llvm::BasicBlock* newBlock() { return llvm::BasicBlock::Create(test_.getContext(), "", &test_); }

  llvm::Value* continuing() {
    return builder_.CreateInsertValue(llvm::Constant::getNullValue(test_.getReturnType()),
                                      builder_.getTrue(), 1);
  }

  /// Null for an argument that is not supported.
  llvm::Value* inputFor(const air::Argument& argument, llvm::Type* type) {
    llvm::Value* ray = test_.getArg(0);
    llvm::Value* value = nullptr;
    if (argument.role == "buffer" || argument.role == "indirect_buffer" ||
        argument.role == "visible_function_table") {
      if (const uint32_t slot = argument.index.value.value_or(kTableBuffers);
          slot < kTableBuffers && argument.arrayLength.value == 1U)
        value = builder_.CreateCall(function("tableBuffer"), {ray, builder_.getInt32(slot)});
    } else if (llvm::Function* input = function("input." + argument.role)) {
      value = builder_.CreateCall(input, ray);
    }
    if (!value || value->getType() == type)
      return value;
    if (value->getType()->isPointerTy() && type->isPointerTy())
      return builder_.CreateAddrSpaceCast(value, type);
    return value->getType()->isIntegerTy() && type->isIntegerTy()
               ? builder_.CreateZExtOrTrunc(value, type)
               : nullptr;
  }

  static Diagnostic unsupported(const air::EntryPoint& signature, const air::Argument& argument) {
    return makeError(code::kUnsupportedArgument,
                     "'" + argument.typeName + " " + argument.name + " [[" + argument.role +
                         "]]' of the intersection function '" + signature.function->getName() +
                         "' is not supported",
                     "do without it, or leave the function out of 'linkedFunctions'");
  }

  Failure writeCall(const air::EntryPoint& signature) {
    llvm::Function& callee = *signature.function;
    llvm::Type* type = callee.getReturnType();
    const bool isBare = !type->isStructTy();
    std::vector<llvm::Value*> arguments(callee.arg_size());
    for (const air::Argument& argument : signature.arguments) {
      if (argument.parameter >= arguments.size())
        continue;
      arguments[argument.parameter] =
          inputFor(argument, callee.getArg(argument.parameter)->getType());
      if (!arguments[argument.parameter])
        return unsupported(signature, argument);
    }
    if (llvm::is_contained(arguments, nullptr) ||
        signature.results.size() != (isBare ? 1 : type->getStructNumElements()))
      return makeError(code::kInvalidAir,
                       "the metadata does not describe the function '" + callee.getName() + "'");

    llvm::Value* returned = callAdapted(builder_, callee, arguments);
    llvm::Value* verdict = continuing();
    for (const auto [index, result] : llvm::enumerate(signature.results)) {
      const auto member =
          static_cast<unsigned>(llvm::find(kVerdictRoles, result.role) - kVerdictRoles.begin());
      llvm::Value* value = isBare ? returned : builder_.CreateExtractValue(returned, index);
      if (member == kVerdictRoles.size() ||
          value->getType() != verdict->getType()->getStructElementType(member))
        return unsupported(signature, result);
      verdict = builder_.CreateInsertValue(verdict, value, member);
    }
    builder_.CreateRet(verdict);
    return std::nullopt;
  }

  const air::MergedSymbols& support_;
  llvm::Function& test_;
  CodeBuilder builder_;
};

} // namespace

std::optional<IntersectForm> readIntersectForm(llvm::CallInst& call,
                                               const air::Intrinsic& intrinsic) {
  const bool instancing = intrinsic.has("instancing");
  const bool triangleData = intrinsic.has("triangle_data");
  IntersectForm form;
  if (intrinsic.suffixes.size() == size_t{instancing} + size_t{triangleData} &&
      readOperands(call, instancing, form) &&
      readResults(call.getType(), instancing, triangleData, form))
    return form;
  return std::nullopt;
}

Result<llvm::Function*> addTraversal(const air::LoadedModule& module,
                                     const LinkedFunctions& functions) {
  const Result<air::MergedSymbols> support = air::addSupportCode(module, kTraversalCode);
  if (!support)
    return support.error();
  if (Failure failure = TestWriter(*support).write(functions))
    return *failure;
  return llvm::cast<llvm::Function>(support->lookup("traverse"));
}

void callTraversal(llvm::CallInst& call, const IntersectForm& form, llvm::Function& traversal) {
  CodeBuilder builder(call.getContext());
  insertAt(builder, call);
  llvm::Value* hit = builder.CreateCall(&traversal, form.operands);
  llvm::Value* result = llvm::PoisonValue::get(call.getType());
  for (const auto [index, member] : llvm::enumerate(form.results))
    result = builder.CreateInsertValue(result, builder.CreateExtractValue(hit, member), index);
  replaceCall(call, result);
}

} // namespace metal2vulkan::prepare
