#include "prepare/effects.h"

#include "air/merge.h"
#include "air/texture_type.h"
#include "prepare/adapted_calls.h"
#include "prepare/core_image.h"
#include "prepare/core_image_code.h"
#include "prepare/effect_code.h"
#include "prepare/effect_kind.h"
#include "support/json.h"

namespace metal2vulkan::prepare {
namespace {

using Use = EffectKind::Use;

/// The MSL name of a scalar or a vector; empty for any other type.
std::string typeNameOf(const llvm::Type* type) {
  const llvm::Type* scalar = type->getScalarType();
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  const std::string lanes = vector ? std::to_string(vector->getNumElements()) : "";
  if (scalar->isFloatTy() || scalar->isHalfTy())
    return (scalar->isFloatTy() ? "float" : "half") + lanes;
  for (const auto& [bits, name] : std::initializer_list<std::pair<unsigned, const char*>>{
           {1, "bool"}, {8, "char"}, {16, "short"}, {32, "int"}, {64, "long"}})
    if (scalar->isIntegerTy(bits) && (bits > 1 || !vector))
      return name + lanes;
  return "";
}

/// Builds the wrapper. Its parameters are known only at the end, so the body is first written in a
/// function without any, on placeholders.
class Wrapper {
public:
  Wrapper(air::EntryPoint& entry, EffectKind kind, const EffectOptions& options,
          const air::MergedSymbols& support)
      : entry_(entry), effect_(*entry.function), kind_(kind), options_(options), support_(support),
        context_(effect_.getContext()), builder_(context_),
        color_(llvm::FixedVectorType::get(builder_.getFloatTy(), 4)), draft_(createFunction({})),
        unusedImages_(options.images) {
    builder_.SetInsertPoint(llvm::BasicBlock::Create(context_, "", draft_));
  }

  Failure build() {
    pixel_ = builder_.CreateShuffleVector(
        addParameter({.role = "position", .name = "position", .typeName = "float4"}, color_),
        {0, 1});
    llvm::Value* scale =
        llvm::ConstantFP::get(pixel_->getType(), kind_.isCoreImage() ? 1 : options_.scale);
    llvm::Value* source =
        kind_.use == Use::Fill || kind_.use == Use::CoreImage ? nullptr : addImage("source");
    if (!kind_.isCoreImage())
      passed_.push_back(options_.scale == 1 ? pixel_ : builder_.CreateFDiv(pixel_, scale));
    if (kind_.use == Use::Color)
      passed_.push_back(colorAt(source, effect_.getReturnType()));
    if (Failure failure = kind_.use == Use::Layer ? passLayer(source, scale) : std::nullopt)
      return failure;
    const size_t end = effect_.arg_size() - (kind_.hasDestination ? 1 : 0);
    while (passed_.size() < end)
      if (Failure failure = passArgument(*effect_.getArg(passed_.size())))
        return failure;
    if (!unusedImages_.empty())
      return makeError(code::kInvalidOption,
                       "the function has no colour argument '" + *unusedImages_.begin() +
                           "' for 'effect.images'",
                       "give the name or the position of a float4 or half4 argument");
    if (kind_.hasDestination)
      passed_.push_back(pixel_);

    llvm::Value* result = callAdapted(builder_, effect_, passed_);
    builder_.CreateRet(kind_.movesPixels()
                           ? call("colorNear", {source, builder_.CreateFMul(result, scale)})
                           : builder_.CreateFPCast(result, color_));
    finish();
    return std::nullopt;
  }

private:
  llvm::Function* createFunction(llvm::ArrayRef<llvm::Type*> parameters) {
    return llvm::Function::Create(llvm::FunctionType::get(color_, parameters, false),
                                  llvm::Function::ExternalLinkage, "", effect_.getParent());
  }

  llvm::Value* call(llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments) {
    return builder_.CreateCall(llvm::cast<llvm::Function>(support_.lookup(name)), arguments);
  }

  llvm::Value* colorAt(llvm::Value* image, llvm::Type* type) {
    return builder_.CreateFPCast(call("colorAt", {image, pixel_}), type);
  }

  llvm::Value* addParameter(air::Argument argument, llvm::Type* type) {
    argument.parameter = static_cast<uint32_t>(arguments_.size());
    arguments_.push_back(std::move(argument));
    return placeholders_.emplace_back(builder_.CreateFreeze(llvm::PoisonValue::get(type)));
  }

  llvm::Value* addImage(llvm::StringRef name, llvm::StringRef type = "texture2d<float, sample>") {
    return addParameter(
        {.role = "texture", .name = name, .typeName = type, .index = {.value = textures_++}},
        builder_.getPtrTy(air::kDevice));
  }

  /// Core Image's older libraries say nothing about their kernels' arguments.
  air::Argument declarationOf(const llvm::Argument& parameter) const {
    air::Argument found;
    for (const air::Argument& argument : entry_.arguments)
      if (argument.parameter == parameter.getArgNo())
        found = argument;
    found.name = found.name.split(kMemberMark).first;
    const auto isTaken = [&](const air::Argument& other) {
      return other.parameter < parameter.getArgNo() &&
             other.name.split(kMemberMark).first == found.name;
    };
    if (found.name.empty() || llvm::any_of(entry_.arguments, isTaken))
      found.name =
          llvm::MDString::get(context_, (found.name.empty() ? "argument" : found.name.str()) +
                                            std::to_string(parameter.getArgNo()))
              ->getString();
    return found;
  }

  Failure passLayer(llvm::Value* source, llvm::Value* scale) {
    llvm::Value* info = call("layerInfo", {source, scale});
    if (!hasLeaves(effect_.getFunctionType()->params(), 1, 2,
                   leafTypesOf({source->getType(), info->getType()})))
      return makeError(
          code::kUnsupportedArgument,
          "the effect's 'SwiftUI::Layer' is not in the place or the form that is known",
          "make it the argument after the position");
    passed_.append({source, info});
    return std::nullopt;
  }

  Failure passArgument(const llvm::Argument& parameter) {
    const air::Argument declared = declarationOf(parameter);
    llvm::Type* type = parameter.getType();
    if (kind_.isCoreImage() && isCoreImageSampler(effect_, parameter.getArgNo())) {
      passed_.append({addImage(declared.name), support_.lookup("linear"),
                      support_.lookup("coreimage::sampler's matrix"), pixel_});
      return std::nullopt;
    }
    const TypeList leaves = leafTypesOf(type);
    llvm::Value* value = nullptr;
    if (isImage(declared, parameter))
      value = colorAt(addImage(declared.name), type);
    else if (leaves.size() == 1 && leaves.front()->isPointerTy())
      value = addResource(declared, leaves.front());
    else if (!leaves.empty() && llvm::all_equal(leaves))
      value = addMember(declared, type, leaves);
    if (!value)
      return makeError(code::kUnsupportedArgument,
                       "the effect's argument '" + declared.name + "' is not supported",
                       "use scalars, vectors, matrices, textures, samplers and buffer pointers");
    passed_.push_back(value);
    return std::nullopt;
  }

  bool isImage(const air::Argument& declared, const llvm::Argument& parameter) {
    const std::string type = typeNameOf(parameter.getType());
    return (type == "float4" || type == "half4") &&
           unusedImages_.erase(declared.name.str()) +
                   unusedImages_.erase(std::to_string(parameter.getArgNo())) >
               0;
  }

  llvm::Value* addResource(const air::Argument& declared, llvm::Type* pointer) {
    const unsigned space = pointer->getPointerAddressSpace();
    // Without a type's name, a device pointer may as well be a texture.
    if (space != air::kConstant && (space != air::kDevice || declared.typeName.empty()))
      return nullptr;
    if (air::shapeOfType(declared.typeName))
      return space == air::kDevice ? addImage(declared.name, declared.typeName) : nullptr;
    const bool isSampler = declared.typeName == "sampler";
    return addParameter({.role = isSampler ? "sampler" : "buffer",
                         .name = declared.name,
                         .typeName = declared.typeName.empty() ? "void" : declared.typeName,
                         .index = {.value = isSampler ? samplers_++ : buffers_++},
                         .layout = declared.layout},
                        pointer);
  }

  /// Takes a scalar or a vector, or an array of those, as a matrix is.
  llvm::Value* addMember(const air::Argument& declared, llvm::Type* type, const TypeList& leaves) {
    const llvm::DataLayout& layout = effect_.getDataLayout();
    llvm::Type* leaf = leaves.front();
    const std::string typeName = typeNameOf(leaf);
    if (typeName.empty())
      return nullptr;
    if (!values_) {
      valuesArgument_ = arguments_.size();
      values_ = addParameter(
          {.role = "buffer", .name = "arguments", .typeName = "Arguments", .index = {.value = 0}},
          builder_.getPtrTy(air::kConstant));
    }
    const llvm::Align alignment = layout.getABITypeAlign(leaf);
    const bool isArray = type != leaf;
    // Only the metadata knows an integer's sign.
    const air::TypeLayout member{
        .name = declared.name.str(),
        .typeName = declared.typeName == "u" + typeName ? declared.typeName.str() : typeName,
        .offset = static_cast<uint32_t>(llvm::alignTo(end_, alignment)),
        .size = static_cast<uint32_t>(layout.getTypeAllocSize(leaf)),
        .arrayLength = isArray ? static_cast<uint32_t>(leaves.size()) : 0};
    end_ = member.offset + (member.size * leaves.size());
    alignment_ = std::max(alignment_, alignment);
    air::Argument& buffer = arguments_[valuesArgument_];
    buffer.layout.typeName = buffer.typeName;
    buffer.layout.members.push_back(member);
    buffer.bufferSize = buffer.layout.size = static_cast<uint32_t>(llvm::alignTo(end_, alignment_));
    return builder_.CreateAlignedLoad(
        isArray ? llvm::ArrayType::get(leaf, leaves.size()) : leaf,
        builder_.CreateConstGEP1_32(builder_.getInt8Ty(), values_, member.offset), alignment);
  }

  void finish() {
    TypeList types;
    for (const llvm::Value* placeholder : placeholders_)
      types.push_back(placeholder->getType());
    llvm::Function* wrapper = createFunction(types);
    wrapper->splice(wrapper->end(), draft_);
    draft_->eraseFromParent();
    for (const auto [placeholder, parameter] : llvm::zip(placeholders_, wrapper->args())) {
      placeholder->replaceAllUsesWith(&parameter);
      llvm::cast<llvm::Instruction>(placeholder)->eraseFromParent();
    }
    wrapper->takeName(&effect_);
    effect_.setName(wrapper->getName() + ".effect");
    entry_.function = wrapper;
    entry_.stage = Stage::Fragment;
    entry_.arguments = std::move(arguments_);
    entry_.results = {
        {.role = "render_target", .name = "color", .typeName = "float4", .index = {.value = 0}}};
    entry_.linkage.effect = nameOf(
        kind_.use, {"fill", "color", "layer", "distortion", "core_image", "core_image_warp"});
  }

  air::EntryPoint& entry_;
  llvm::Function& effect_;
  EffectKind kind_;
  const EffectOptions& options_;
  const air::MergedSymbols& support_;
  llvm::LLVMContext& context_;
  CodeBuilder builder_;
  llvm::Type* color_;
  llvm::Function* draft_;
  std::set<std::string> unusedImages_;
  std::vector<air::Argument> arguments_;
  std::vector<llvm::Value*> placeholders_;
  /// One for each of the effect's parameters.
  llvm::SmallVector<llvm::Value*> passed_;
  llvm::Value* pixel_ = nullptr;
  /// Buffer 0, its place among the arguments, and its layout so far.
  llvm::Value* values_ = nullptr;
  size_t valuesArgument_ = 0;
  uint64_t end_ = 0;
  llvm::Align alignment_;
  uint32_t buffers_ = 1;
  uint32_t textures_ = 0;
  uint32_t samplers_ = 0;
};

} // namespace

Failure wrapEffect(const air::LoadedModule& module, air::EntryPoint& entry,
                   const Options& options) {
  const bool mayBeEffect = (entry.stage == Stage::Visible || entry.stage == Stage::Extern) &&
                           entry.function && !entry.function->isDeclaration();
  const auto kind = mayBeEffect ? effectKindOf(entry, options.effect) : std::nullopt;
  if (mayBeEffect && isGroupKernel(entry))
    return makeError(code::kUnsupportedArgument,
                     "a Core Image kernel that writes to a 'group::destination' is not supported",
                     "return the colour of one pixel");
  if (!kind)
    return makeError(code::kNotAnEntryPoint,
                     "this " + llvm::Twine(toString(entry.stage)) +
                         " function is neither a stage nor an effect, and runs only when called",
                     "translate its caller, with this file as a library if it is another");
  const std::string text =
      std::string(kEffectCode).append(kind->isCoreImage() ? kCoreImageCode : "");
  const Result<air::MergedSymbols> support = air::addSupportCode(module, text);
  if (!support)
    return support.error();
  if (Failure failure = module.readCheckedBody(*entry.function))
    return failure;
  defineCoreImageLibrary(*module, *support);
  return Wrapper(entry, *kind, options.effect, *support).build();
}

} // namespace metal2vulkan::prepare
