#include "prepare/core_image.h"

#include "air/types.h"
#include "prepare/adapted_calls.h"

namespace metal2vulkan::prepare {
namespace {

/// A sampler is a texture, a `metal::sampler`, a matrix and the pixel's centre.
constexpr size_t kSamplerMembers = 4;
constexpr uint32_t kCenterOffset = 24;

/// One part of a mangled name, such as `6sample`.
llvm::StringRef consumeName(llvm::StringRef& mangled) {
  size_t length = 0;
  if (mangled.consumeInteger(10, length))
    return "";
  const llvm::StringRef name = mangled.take_front(length);
  mangled = mangled.substr(length);
  return name;
}

/// Its name in the support code, which the method `coord` shares with `samplerCoord`. Empty for a
/// function of another namespace or class.
std::string plainNameOf(llvm::StringRef mangled) {
  if (!mangled.consume_front("_ZN9coreimage") && !mangled.consume_front("_ZNK9coreimage"))
    return "";
  llvm::StringRef name = consumeName(mangled);
  // The class has a capital in stitchable kernels only.
  if (name.equals_insensitive("sampler") || name.equals_insensitive("sampler_h"))
    name = consumeName(mangled);
  else
    name.consume_front("sampler");
  name.consume_back("_unordered");
  return mangled.starts_with("E") ? name.lower() : "";
}

bool isReal(const llvm::Type* type) {
  return type->getScalarType()->isFloatTy() || type->getScalarType()->isHalfTy();
}

unsigned lanesOf(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

/// New lanes are 1, which makes a colour opaque.
llvm::Value* convert(CodeBuilder& builder, llvm::Value* value, llvm::Type* type) {
  llvm::Value* result = llvm::ConstantFP::get(type, 1);
  for (unsigned lane = 0; lane < std::min(lanesOf(value->getType()), lanesOf(type)); ++lane) {
    llvm::Value* part = builder.CreateFPCast(
        value->getType()->isVectorTy() ? builder.CreateExtractElement(value, lane) : value,
        type->getScalarType());
    result = type->isVectorTy() ? builder.CreateInsertElement(result, part, lane) : part;
  }
  return result;
}

/// How many of its first parameters are a sampler: `this`, or the members of one.
size_t samplerParameters(const llvm::Function& function) {
  if (isCoreImageSampler(function, 0))
    return kSamplerMembers;
  const llvm::Type* self = llvm::PointerType::get(function.getContext(), air::kThread);
  return !function.arg_empty() && function.getArg(0)->getType() == self ? 1 : 0;
}

/// Leaves a declaration whose parameters do not suit the code.
void define(llvm::Function& declared, llvm::Function& code, std::optional<uint32_t> channel) {
  const size_t ofSampler = samplerParameters(declared);
  const llvm::ArrayRef<llvm::Type*> rest = declared.getFunctionType()->params().slice(ofSampler);
  if (!isReal(declared.getReturnType()) || !llvm::all_of(rest, isReal) ||
      (ofSampler > 0) != code.getArg(0)->getType()->isPointerTy() ||
      (ofSampler > 0 ? 2 : 0) + rest.size() + (channel ? 1 : 0) != code.arg_size())
    return;

  CodeBuilder builder(llvm::BasicBlock::Create(declared.getContext(), "", &declared));
  llvm::SmallVector<llvm::Value*> arguments;
  llvm::Value* first = declared.getArg(0);
  llvm::Type* image = code.getArg(0)->getType();
  if (ofSampler == kSamplerMembers) {
    arguments = {repack(builder, first, image), declared.getArg(kSamplerMembers - 1)};
  } else if (ofSampler > 0) {
    llvm::Value* center = builder.CreateConstGEP1_32(builder.getInt8Ty(), first, kCenterOffset);
    arguments = {builder.CreateLoad(image, first),
                 builder.CreateLoad(code.getArg(1)->getType(), center)};
  }
  for (llvm::Argument& parameter : llvm::drop_begin(declared.args(), ofSampler))
    arguments.push_back(convert(builder, &parameter, code.getArg(arguments.size())->getType()));
  if (channel)
    arguments.push_back(builder.getInt32(*channel));
  builder.CreateRet(
      convert(builder, callAdapted(builder, code, arguments), declared.getReturnType()));
}

} // namespace

bool isCoreImageSampler(const llvm::Function& function, unsigned first) {
  llvm::LLVMContext& context = function.getContext();
  llvm::Type* constant = llvm::PointerType::get(context, air::kConstant);
  const TypeList members{llvm::PointerType::get(context, air::kDevice), constant, constant,
                         llvm::FixedVectorType::get(llvm::Type::getFloatTy(context), 2)};
  return hasLeaves(function.getFunctionType()->params(), first, kSamplerMembers, members);
}

void defineCoreImageLibrary(llvm::Module& module, const air::MergedSymbols& support) {
  for (llvm::Function& declared : module) {
    if (!declared.isDeclaration())
      continue;
    std::string name = plainNameOf(declared.getName());
    std::optional<uint32_t> channel;
    if (name.starts_with("gather")) {
      const size_t lane = llvm::StringRef("xyzw").find(name.back());
      name.pop_back();
      if (lane != llvm::StringRef::npos)
        channel = static_cast<uint32_t>(lane);
    }
    if (llvm::GlobalValue* code = support.lookup("ci." + name))
      define(declared, *llvm::cast<llvm::Function>(code), channel);
  }
}

} // namespace metal2vulkan::prepare
