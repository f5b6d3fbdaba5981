#include "lower/descriptors.h"

#include "air/texture_type.h"
#include "ir/image_formats.h"
#include "lower/resources.h"
#include "lower/table_access.h"

namespace metal2vulkan::lower {
namespace {

using ir::ResourceKind;

/// No Metal texture has more.
constexpr uint32_t kMaxLevels = 16;
constexpr uint64_t kMaxDescriptors = 1U << 20U;

ir::SampleType sampleTypeOf(bool integers, bool isSigned) {
  if (!integers)
    return ir::SampleType::Float;
  return isSigned ? ir::SampleType::Sint : ir::SampleType::Uint;
}

bool requireRole(Context& context, const Root& root, llvm::StringRef role) {
  if (root.kind == Root::Kind::Address)
    context.refuse(code::kUnsupportedTexture,
                   "a " + role + " that is reached through a device address is not supported",
                   "put it in an argument buffer that is itself bound to a [[buffer(n)]]");
  else if (!root.isHandle() || root.argument->role != role || !root.members.empty())
    context.refuse(code::kInvalidAir, "a value that is no " + role + " is used as one");
  return !context.failure();
}

/// Says where the descriptors of a root come from, and gives the index of the one at `offset`.
Expr describe(Context& context, const Root& root, ir::Value offset, ir::Resource& resource) {
  const air::Argument& declared = *root.argument;
  resource.name = declared.name;
  resource.rasterOrdered = isRasterOrdered(context, declared) ||
                           (root.member && isRasterOrdered(context, *root.member->table));
  if (!root.member || !root.member->isInBuffer())
    resource.metalIndex = slotOf(context, declared);
  if (!root.member)
    return context.word(0);
  if (!declared.arrayLength.value)
    context.requireConstants("the length of '" + declared.name + "'");

  air::MemberPlace place = declared.place;
  uint64_t count = 1;
  for (const air::MemberPlace::Array& array : place.arrays)
    count = std::min(count * std::max(array.length, 1U), kMaxDescriptors);
  if (count == kMaxDescriptors)
    context.refuse(code::kTooLarge, "'" + declared.name + "' has too many elements");
  resource.count = static_cast<uint32_t>(count);

  const Expr index = elementAt(context, *root.member, offset);
  if (root.member->isInBuffer()) {
    // A pointer to an argument buffer mostly leads to just one.
    if (place.isUnbounded() && ir::Value{index}->splatBits().value_or(count) < count)
      place.arrays.front().length = 1;
    resource.name = place.path;
    resource.member = ir::BufferMember{slotOf(context, *root.member->table), std::move(place)};
  }
  return resource.isUnbounded() ? index : min(index, count - 1);
}

/// The resource that `wanted` describes. `view` tells it from the root's others.
Handle intern(Context& context, RootId root, unsigned view, ir::Resource wanted, ir::Value index) {
  constexpr unsigned kFirstView = 1;
  if (context.failure())
    return {};
  ir::Resource*& known =
      context.resources[{root, kFirstView + (2 * view) + (wanted.isUnbounded() ? 1 : 0)}];
  if (!known) {
    known = &context.module.addResource(wanted.kind, "");
    wanted.id = known->id;
    *known = std::move(wanted);
  }
  return {known, known->isArray() ? index : nullptr};
}

void chooseFormat(Context& context, ir::Resource& texture) {
  const auto& formats = context.options.textureFormats;
  auto given = formats.find(texture.name);
  if (given == formats.end() && texture.metalIndex)
    given = formats.find(std::to_string(*texture.metalIndex));
  if (given == formats.end())
    return;
  texture.format = ir::findImageFormat(given->second);
  if (!texture.format || texture.format->sampleType() != texture.sampleType)
    context.refuse(code::kInvalidOption, "the format " + given->second +
                                             " does not suit the texels of '" + texture.name + "'");
}

std::optional<uint64_t> wordOf(const llvm::Constant* bits, unsigned index) {
  if (bits && bits->getType()->isArrayTy())
    bits = bits->getAggregateElement(index);
  else if (index > 0)
    return std::nullopt;
  const auto* word = llvm::dyn_cast_or_null<llvm::ConstantInt>(bits);
  return word ? std::optional(word->getLimitedValue()) : std::nullopt;
}

} // namespace

Handle textureOf(Context& context, RootId root, ir::Value offset, const TextureView& view) {
  if (!requireRole(context, context.roots[root], "texture"))
    return {};
  const air::TextureType type = air::textureTypeOf(*context.roots[root].argument);
  ir::Resource texture{.kind = ResourceKind::Texture,
                       .shape = view.shape,
                       .sampleType = sampleTypeOf(type.integers, type.isSigned),
                       .storageImage = type.writable && !view.sampled};
  Expr index = describe(context, context.roots[root], offset, texture);
  if (type.hasLongTexels)
    context.refuse(code::kUnsupportedTexture,
                   "the 64-bit texels of '" + texture.name + "' are not supported", "use a buffer");
  // WebGPU has other formats, which a pass knows.
  if (texture.storageImage && context.options.target != Target::Wgsl)
    chooseFormat(context, texture);
  // A storage image is one level, so a level that varies picks from an array of views.
  if (texture.storageImage && view.level) {
    const Expr level = min(context.expr(view.level), kMaxLevels - 1);
    if (const auto constant = view.level->splatBits()) {
      texture.firstLevel = std::min<uint64_t>(*constant, kMaxLevels - 1);
    } else {
      texture.levelCount = kMaxLevels;
      texture.count *= kMaxLevels;
      index = index * kMaxLevels + level;
    }
  }
  unsigned key = static_cast<unsigned>(view.shape.dimension) * kMaxLevels + texture.firstLevel;
  for (const bool flag :
       {view.shape.arrayed, view.shape.multisampled, texture.storageImage, texture.levelCount > 1})
    key = 2 * key + (flag ? 1 : 0);
  return intern(context, root, key, std::move(texture), index);
}

std::optional<air::SamplerState> samplerStateOf(Context& context, RootId root) {
  const Root& it = context.roots[root];
  if (it.kind != Root::Kind::Global && it.kind != Root::Kind::Literal)
    return std::nullopt;
  const auto* bits = llvm::dyn_cast<llvm::Constant>(it.value);
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(it.value))
    bits = global->hasInitializer() ? global->getInitializer() : nullptr;
  air::SamplerState state;
  if (const auto first = wordOf(bits, 0);
      first && air::decodeSampler(*first, wordOf(bits, 1).value_or(0), state))
    return state;
  context.refuse(code::kUnsupportedTexture, "a constexpr sampler has a state that is not known",
                 "bind a sampler instead");
  return std::nullopt;
}

Handle boundSampler(Context& context, RootId root, ir::Value offset, bool compares) {
  if (!requireRole(context, context.roots[root], "sampler"))
    return {};
  ir::Resource sampler{.kind = ResourceKind::Sampler, .compares = compares};
  const Expr index = describe(context, context.roots[root], offset, sampler);
  return intern(context, root, compares ? 1 : 0, std::move(sampler), index);
}

Handle constexprSampler(Context& context, air::SamplerState state, bool compares) {
  for (ir::Resource& known : context.module.resources)
    if (known.samplerState == state && known.compares == compares)
      return {&known};
  ir::Resource& sampler = context.module.addResource(ResourceKind::Sampler, "constexpr_sampler");
  sampler.samplerState = state;
  sampler.compares = compares;
  return {&sampler};
}

Handle attachmentOf(Context& context, const air::Argument& argument, ir::Type type) {
  ir::Resource& color = context.module.addResource(ResourceKind::Attachment, argument.name.str());
  color.metalIndex = slotOf(context, argument);
  color.shape.multisampled = context.options.sampleCount.value_or(1) > 1;
  color.sampleType = sampleTypeOf(type.isInt(), air::isSignedType(argument.typeName));
  return {&color};
}

} // namespace metal2vulkan::lower
