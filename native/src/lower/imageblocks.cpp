#include "lower/imageblocks.h"

#include "lower/resources.h"
#include "lower/stage_inputs.h"

namespace metal2vulkan::lower {
namespace {

constexpr ir::Type kPlane = ir::kI32.withLanes(ir::kMaxLanes);

uint64_t endOf(const air::TypeLayout& member) {
  return member.offset + (uint64_t{member.size} * std::max(member.arrayLength, 1U));
}

/// The whole of which the argument may be a view.
air::TypeLayout wholeLayoutOf(const air::Argument& argument) {
  air::TypeLayout layout = argument.layout;
  if (!argument.master.empty())
    layout = {.members = argument.master};
  for (const air::TypeLayout& member : layout.members)
    layout.size = std::max<uint64_t>(layout.size, std::min<uint64_t>(endOf(member), UINT16_MAX));
  return layout;
}

bool haveSameMembers(const air::TypeLayout& one, const air::TypeLayout& other) {
  const auto placeOf = [](const air::TypeLayout& member) {
    return std::pair(member.offset, endOf(member));
  };
  return std::ranges::equal(one.members, other.members, {}, placeOf, placeOf);
}

void choosePlanes(Context& context, ir::Imageblock& block) {
  const std::vector<uint32_t>& offered = context.options.imageblockAttachments;
  const size_t count = llvm::divideCeil(block.layout.size, ir::kPlaneBytes);
  if (count > offered.size())
    return context.refuse(code::kTooLarge,
                          "the imageblock's " + llvm::Twine(block.layout.size) + " bytes need " +
                              llvm::Twine(count) + " colour attachments",
                          "list that many in the option imageblockAttachments, or make it smaller");
  block.planes = llvm::ArrayRef(offered).take_front(count);
  for (const auto* list : {&context.entry.arguments, &context.entry.results})
    for (const air::Argument& color : *list)
      if (color.role == "render_target" && color.enabled.value != 0U &&
          llvm::is_contained(block.planes, color.index.value))
        context.refuse(code::kBindingCollision,
                       "'" + color.name + "' and the imageblock both fall on colour attachment " +
                           llvm::Twine(color.index.value.value_or(0)),
                       "list free attachments in the option imageblockAttachments");
}

void declare(Context& context, const air::Argument& argument) {
  const bool isData = argument.role == "imageblock_data";
  const auto aliases = [](llvm::StringRef word) { return word.starts_with("alias_implicit"); };
  if (context.entry.stage != (isData ? Stage::Fragment : Stage::Kernel))
    return refuseArgument(context, argument);
  if (llvm::any_of(argument.qualifiers, aliases))
    return context.refuse(code::kUnsupportedArgument,
                          "'" + argument.name + " [[alias_implicit_imageblock]]' is not supported",
                          "give the explicit imageblock memory of its own");
  if (!isData && context.options.sampleCount > 1U)
    return context.refuse(code::kUnsupportedArgument,
                          "a tile function's imageblock ('" + argument.name +
                              "') with several samples is not supported",
                          "resolve the samples in a fragment function");
  if (!argument.enabled.value)
    return context.requireConstants("whether the function has '" + argument.name + "'");

  ir::Imageblock block{.isExplicit = isData || argument.key == "explicit",
                       .layout = wholeLayoutOf(argument)};
  if (const std::optional<ir::Imageblock>& known = context.module.imageblock) {
    if (known->isExplicit != block.isExplicit || !haveSameMembers(known->layout, block.layout))
      context.refuse(code::kUnsupportedArgument,
                     "imageblocks of two layouts in one function are not supported",
                     "use one layout in each function");
    return;
  }
  if (block.isExplicit)
    choosePlanes(context, block);
  context.module.imageblock = std::move(block);
}

/// Empty after a refusal.
llvm::ArrayRef<uint32_t> planesOf(const Context& context) {
  if (context.failure() || !context.module.imageblock)
    return {};
  return context.module.imageblock->planes;
}

/// A view names the members of the whole that it has.
std::optional<uint64_t> offsetInWhole(const air::Argument& view, uint64_t offset) {
  if (view.master.empty())
    return offset;
  for (const air::TypeLayout& member : view.layout.members)
    if (offset >= member.offset && offset < endOf(member))
      for (const air::TypeLayout& whole : view.master)
        if (whole.name == member.name && whole.size == member.size)
          return whole.offset + (offset - member.offset);
  return std::nullopt;
}

/// One for each leaf, placed in the whole imageblock. Padding is void.
llvm::SmallVector<Field, 4> placeFields(Context& context, const air::Argument& argument,
                                        llvm::Type* type) {
  llvm::SmallVector<Field, 4> fields = fieldsOf(context, type);
  for (Field& field : fields) {
    const auto holdsIt = [&](const air::TypeLayout& member) {
      return field.offset >= member.offset && field.offset < endOf(member);
    };
    const bool isPadding =
        !argument.master.empty() && llvm::none_of(argument.layout.members, holdsIt);
    field.offset = isPadding ? 0 : offsetInWhole(argument, field.offset).value_or(UINT32_MAX);
    if (field.isPointer || field.type.bits > 32 || field.offset % field.type.laneBytes() != 0 ||
        field.offset + field.type.bytes() > planesOf(context).size() * ir::kPlaneBytes)
      context.refuse(code::kInvalidAir,
                     "the metadata does not describe the imageblock data '" + argument.name + "'");
    if (isPadding)
      field.type = ir::kVoid;
  }
  if (context.failure())
    fields.clear();
  return fields;
}

Expr fetchWord(Context& context, uint64_t word) {
  const auto plane = static_cast<uint32_t>(word / kPlane.lanes);
  ir::Value& fetched = context.fetchedPlanes[plane];
  if (!fetched) {
    const air::Argument color{
        .name = "imageblock", .typeName = "uint4", .index = {planesOf(context)[plane]}};
    context.builder.within(context.prologue, [&] { fetched = readColor(context, color, kPlane); });
  }
  return context.expr(fetched)[word % kPlane.lanes];
}

} // namespace

void declareImageblock(Context& context) {
  for (const auto* list : {&context.entry.arguments, &context.entry.results})
    for (const air::Argument& argument : *list)
      if (argument.role.starts_with("imageblock") && argument.enabled.value != 0U)
        declare(context, argument);
}

ir::Values readImageblockData(Context& context, const air::Argument& argument, llvm::Type* type) {
  ir::Values leaves = context.zeros(type);
  for (auto [field, leaf] : llvm::zip(placeFields(context, argument, type), leaves)) {
    if (field.type.isVoid())
      continue;
    ir::Values lanes;
    for (unsigned lane = 0; lane < field.type.lanes; ++lane) {
      const uint64_t byte = field.offset + (uint64_t{lane} * field.type.laneBytes());
      const Expr bits = (fetchWord(context, byte / 4) >> (byte % 4 * 8)).resized(field.type.bits);
      lanes.push_back(field.type.isFloat() ? bits.cast(Op::Bitcast, field.type) : bits);
    }
    leaf = context.builder.construct(lanes);
  }
  context.module.declaredPorts.push_back({.name = argument.name.str(),
                                          .typeName = argument.typeName.str(),
                                          .attribute = argument.role.str()});
  return leaves;
}

ImageblockWriter::ImageblockWriter(Context& context, const air::Argument& result, llvm::Type* type)
    : fields_(placeFields(context, result, type)), kept_(planesOf(context).size() * kPlane.lanes),
      ports_(planesOf(context).size()) {
  for (const air::TypeLayout& member : result.master)
    if (llvm::none_of(result.layout.members,
                      [&](const air::TypeLayout& own) { return own.name == member.name; }))
      for (uint64_t byte = member.offset; byte < endOf(member) && byte / 4 < kept_.size(); ++byte)
        kept_[byte / 4] |= 0xFFU << (byte % 4 * 8);
  if (llvm::any_of(context.module.declaredPorts, [](const ir::DeclaredPort& known) {
        return known.attribute == "imageblock_data";
      }))
    context.refuse(code::kUnsupportedArgument,
                   "more than one [[imageblock_data]] result is not supported",
                   "return one struct with all their members");
  for (const Field& field : fields_) {
    for (uint64_t byte = field.offset; byte < field.offset + field.type.bytes(); ++byte) {
      ir::Port*& port = ports_[byte / ir::kPlaneBytes];
      if (port)
        continue;
      port = &context.module.addPort(kPlane, true);
      port->location = planesOf(context)[byte / ir::kPlaneBytes];
      context.module.declaredPorts.push_back({.name = result.name.str(),
                                              .typeName = "uint4",
                                              .attribute = result.role.str(),
                                              .port = port,
                                              .output = true});
    }
  }
}

void ImageblockWriter::write(Context& context, Leaves leaves) const {
  ir::Builder& builder = context.builder;
  ir::Values words(kept_.size(), builder.word(0));
  for (const auto [word, mask] : llvm::enumerate(kept_))
    if (mask != 0 && ports_[word / kPlane.lanes])
      words[word] = fetchWord(context, word) & mask;
  for (const auto [field, leaf] : llvm::zip(fields_, leaves)) {
    if (field.type.isVoid())
      continue;
    const ir::Values lanes =
        builder.lanesOf(field.type.isFloat() ? ir::Value{context.expr(leaf).bits()} : leaf);
    for (const auto [lane, bits] : llvm::enumerate(lanes)) {
      const uint64_t byte = field.offset + (lane * field.type.laneBytes());
      words[byte / 4] = (context.expr(bits).resized(32) << (byte % 4 * 8)) | words[byte / 4];
    }
  }
  for (const auto [plane, port] : llvm::enumerate(ports_))
    if (port)
      builder.emit(Op::Output, ir::kVoid,
                   {builder.construct(Leaves(words).slice(plane * kPlane.lanes, kPlane.lanes))}, 0,
                   port);
}

} // namespace metal2vulkan::lower
