#include "lower/tiles.h"

#include "ir/image_formats.h"
#include "lower/conversions.h"
#include "lower/handles.h"
#include "lower/stage_inputs.h"

namespace metal2vulkan::lower {
namespace {

using air::IntrinsicId;
using ir::Builtin;

constexpr uint32_t kUsualTileSide = 32;
/// No variable can have this name.
constexpr const char* kMemoryName = "[[imageblock]]";
constexpr uint32_t kPlaneWords = ir::kPlaneBytes / 4;

Expr tileSize(Context& context) {
  return context.expr(context.builder.construct({tileSide(context, 0), tileSide(context, 1)}));
}

ir::Resource& imageOf(Context& context, uint32_t attachment, const std::string& name,
                      ir::SampleType sampleType) {
  for (ir::Resource& known : context.module.resources)
    if (known.kind == ir::ResourceKind::Attachment && known.metalIndex == attachment)
      return known;
  ir::Resource& image = context.module.addResource(ir::ResourceKind::Attachment, name);
  image.metalIndex = attachment;
  image.storageImage = true;
  image.shape.arrayed = true;
  image.sampleType = sampleType;
  return image;
}

/// One pixel of the tile in an attachment. The tiles at the edges reach beyond it.
class Pixel {
public:
  Pixel(Context& context, ir::Resource& image, Expr x, Expr y) : context_(context), image_{&image} {
    const Expr tile = context.input(Builtin::ThreadgroupInGrid);
    place_ = context.builder.construct(
        {tile[0] * tileSide(context, 0) + x, tile[1] * tileSide(context, 1) + y, tile[2]});
    isInside_ = (context.expr(place_) < sizeOf(context, image_)).apply(Op::All);
  }

  Expr read(ir::Type texel) const {
    ir::Builder& builder = context_.builder;
    ir::Variable& result = builder.declare(builder.zero(texel));
    builder.ifThen(isInside_, [&] {
      builder.set(result, emitOn(context_, image_, Op::ReadTexel, texel, place_));
    });
    return context_.expr(builder.get(result));
  }

  void write(ir::Value texel) const {
    context_.builder.ifThen(
        isInside_, [&] { emitOn(context_, image_, Op::WriteTexel, ir::kVoid, {place_, texel}); });
  }

private:
  Context& context_;
  Handle image_;
  ir::Value place_ = nullptr;
  ir::Value isInside_ = nullptr;
};

/// The threads share the pixels. `move` gets a plane's pixel, and the offsets of its words.
void forEachPlane(Context& context, const ir::Imageblock& block,
                  llvm::function_ref<void(const Pixel&, Leaves)> move) {
  const Expr width = tileSide(context, 0);
  const uint32_t words = pixelBytes(block) / 4;
  context.builder.forRange(
      context.input(Builtin::ThreadIndex), width * tileSide(context, 1),
      threadCount(context, Builtin::ThreadsPerThreadgroup), [&](ir::Value step) {
        const Expr index = context.expr(step);
        for (const auto [plane, attachment] : llvm::enumerate(block.planes)) {
          ir::Resource& image = imageOf(context, attachment, "imageblock", ir::SampleType::Uint);
          image.format = ir::findImageFormat("rgba32Uint");
          ir::Values offsets;
          for (uint32_t word = plane * kPlaneWords; word < words && offsets.size() < kPlaneWords;
               ++word)
            offsets.push_back(index * pixelBytes(block) + (4 * word));
          move(Pixel(context, image, index % width, index / width), offsets);
        }
      });
}

bool isCoordinate(const llvm::Value* value) {
  const auto* type = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return type && type->getNumElements() == 2 && type->isIntOrIntVectorTy(16);
}

/// The operands from `first` are a pixel, and two that are zero unless they pick one of its
/// samples.
bool namesPixel(const IntrinsicCall& call, size_t first) {
  if (call.size() != first + 3 || !isCoordinate(call.operand(first)))
    return false;
  if ((call.constant(first + 1) != 0U || call.constant(first + 2) != 0U) &&
      call.context.options.sampleCount != 1U)
    call.context.refuse(code::kUnsupportedArgument,
                        "a tile function that picks a sample of its imageblock is not supported",
                        "give sampleCount 1 for a target with one sample");
  return true;
}

ir::Values lowerDataPointer(const IntrinsicCall& call) {
  Context& context = call.context;
  const ir::Imageblock* block = requireImageblock(context, true);
  if (!block || !namesPixel(call, 0) || !call.instruction.getType()->isPointerTy())
    return call.refuseForm();
  const Expr place = call[0].resized(32);
  ir::Values pointer = context.zeros(call.instruction.getType());
  pointer[1] = (place[1] * tileSide(context, 0) + place[0]) * pixelBytes(*block);
  return settlePointer(context, context.roots.of(&call.instruction), pointer);
}

/// The pointer only names an attachment to the calls that write it to a texture.
ir::Values lowerSlicePointer(const IntrinsicCall& call) {
  const auto writesSlice = [&](const llvm::User* user) {
    const auto* write = llvm::dyn_cast<llvm::CallInst>(user);
    const llvm::Function* callee = write ? write->getCalledFunction() : nullptr;
    const air::Intrinsic* intrinsic = callee ? call.context.intrinsicOf(*callee) : nullptr;
    return intrinsic && intrinsic->id == IntrinsicId::WriteSlice;
  };
  if (!namesPixel(call, 1) || !llvm::all_of(call.instruction.users(), writesSlice))
    return call.refuseForm();
  return call.context.zeros(call.instruction.getType());
}

/// The attachment whose number is that operand, if it holds numbers of the kind of `type`.
ir::Resource* attachmentAt(const IntrinsicCall& call, size_t operand, ir::Type type) {
  const ir::Imageblock* block = requireImageblock(call.context, false);
  if (!block || type.isVoid())
    return nullptr;
  const auto member = llvm::find_if(block->layout.members, [&](const air::TypeLayout& it) {
    return it.attachment && it.attachment == call.constant(operand);
  });
  // A packed type such as `rgba8unorm<half4>` would need the attachment's own bits.
  if (member == block->layout.members.end() || (type.isInt() && member->typeName.contains('<')))
    return nullptr;
  const ir::SampleType integers =
      air::isSignedType(member->typeName) ? ir::SampleType::Sint : ir::SampleType::Uint;
  const ir::SampleType sampleType = type.isFloat() ? ir::SampleType::Float : integers;
  ir::Resource& image =
      imageOf(call.context, member->attachment.value_or(0), member->name, sampleType);
  return image.sampleType == sampleType ? &image : nullptr;
}

/// The operands are the value of a store, the attachment, and the pixel.
ir::Values lowerImplicitAccess(const IntrinsicCall& call, bool isStore) {
  Context& context = call.context;
  const size_t first = isStore ? 1 : 0;
  const llvm::Type* type = isStore ? call.operand(0)->getType() : call.instruction.getType();
  const ir::Type wide = portTypeOf(context, type);
  if (call.intrinsic.has("mask"))
    context.refuse(code::kUnsupportedIntrinsic,
                   "writing an imageblock with a coverage mask is not supported",
                   "write it without one");
  ir::Resource* image = attachmentAt(call, first, wide);
  if (!image || !namesPixel(call, first + 1))
    return call.refuseForm();
  const bool isSigned = image->sampleType == ir::SampleType::Sint;
  const Expr place = call[first + 1].resized(32);
  const Pixel pixel(context, *image, place[0], place[1]);
  if (!isStore) {
    ir::Value value =
        context.builder.firstLanes(pixel.read(wide.withLanes(ir::kMaxLanes)), wide.lanes);
    return {convertNumber(context.expr(value), isSigned, context.scalarType(type), isSigned)};
  }
  ir::Values lanes = context.builder.lanesOf(convertNumber(call[0], isSigned, wide, isSigned));
  lanes.resize(ir::kMaxLanes, context.builder.zero(wide.scalar()));
  pixel.write(context.builder.construct(lanes));
  return {};
}

} // namespace

Expr tileSide(Context& context, unsigned axis) {
  const auto& size = context.options.tileSize;
  context.module.tile = ir::Tile{size};
  return size ? context.word(size->at(axis))
              : context.expr(context.builder.specializationConstant(
                    ir::kTileSizeIds + axis, context.builder.word(kUsualTileSide)));
}

const ir::Imageblock* requireImageblock(Context& context, bool isExplicit) {
  const std::optional<ir::Imageblock>& block = context.module.imageblock;
  if (block && block->isExplicit == isExplicit && context.entry.stage == Stage::Kernel)
    return &*block;
  context.refuse(code::kInvalidAir, "the function accesses an imageblock that it does not take");
  return nullptr;
}

uint32_t pixelBytes(const ir::Imageblock& block) { return llvm::alignTo(block.layout.size, 4); }

ir::Value readAttachment(const IntrinsicCall& call, ir::Type type, Expr x, Expr y) {
  const ir::Type texel = (type.isFloat() ? ir::kF32 : ir::kI32).withLanes(ir::kMaxLanes);
  if (ir::Resource* image = attachmentAt(call, 0, texel))
    return Pixel(call.context, *image, x, y).read(texel);
  call.refuseForm();
  return call.context.builder.zero(texel);
}

std::optional<Diagnostic> warnOfTileMemory(const ir::Module& module) {
  const auto memory = llvm::find_if(module.resources, [](const ir::Resource& it) {
    return it.kind == ir::ResourceKind::Threadgroup && it.metalIndex;
  });
  if (!module.imageblock || memory == module.resources.end())
    return std::nullopt;
  Diagnostic warning = makeError(
      code::kUnsupportedArgument,
      "the threadgroup memory '" + memory->name +
          "' lasts for one dispatch, where a render pass in Metal keeps it for the whole tile",
      "pass what another function needs in a buffer or in the imageblock");
  warning.severity = Severity::Warning;
  return warning;
}

ir::Resource* addTileMemory(Context& context) {
  const ir::Imageblock* block = requireImageblock(context, true);
  if (!block)
    return nullptr;
  ir::Resource& memory = context.module.addResource(ir::ResourceKind::Threadgroup, kMemoryName);
  ir::Builder sizes(context.module, &context.module.overrides);
  ir::Value bytes =
      Expr(sizes, tileSide(context, 0)) * ir::Value{tileSide(context, 1)} * pixelBytes(*block);
  if (const auto known = bytes->splatBits())
    memory.size = static_cast<uint32_t>(*known);
  else
    memory.specializedSize = bytes;
  return &memory;
}

void moveTileMemory(Context& context) {
  ir::Module& module = context.module;
  const auto memory = llvm::find_if(module.resources, [](const ir::Resource& it) {
    return it.kind == ir::ResourceKind::Threadgroup && it.name == kMemoryName;
  });
  if (context.failure() || !module.imageblock || memory == module.resources.end())
    return;
  ir::Resource& tile = *memory;
  bool isWritten = false;
  ir::walk(module, [&](const ir::Instruction& it) {
    isWritten |= (it.op == Op::Store || it.op == Op::Atomic) && &it.resource() == &tile;
  });

  ir::Builder& builder = context.builder;
  builder.flags = {};
  builder.within(context.prologue, [&] {
    forEachPlane(context, *module.imageblock, [&](const Pixel& pixel, Leaves offsets) {
      const Expr words = pixel.read(ir::kI32.withLanes(kPlaneWords));
      for (const auto [word, offset] : llvm::enumerate(offsets))
        builder.store(tile, offset, words[word], 4);
    });
    builder.barrier();
  });
  if (!isWritten)
    return;
  builder.within(module.entry().body, [&] {
    builder.barrier();
    forEachPlane(context, *module.imageblock, [&](const Pixel& pixel, Leaves offsets) {
      ir::Values words(kPlaneWords, builder.word(0));
      for (const auto [word, offset] : llvm::enumerate(offsets))
        words[word] = builder.load(ir::kI32, tile, offset, 4);
      pixel.write(builder.construct(words));
    });
  });
}

ir::Value readTileBuiltin(Context& context, llvm::StringRef role) {
  const Stage stage = context.entry.stage;
  if (stage == Stage::Kernel && role == "render_target_array_index")
    return context.input(Builtin::ThreadgroupInGrid)[2];
  if (stage != Stage::Fragment || (role != "pixels_per_tile" && role != "pixel_position_in_tile"))
    return nullptr;
  const Expr size = tileSize(context);
  if (role == "pixels_per_tile")
    return size;
  ir::Value pixel = context.builder.firstLanes(context.input(Builtin::FragCoord), 2);
  return context.expr(pixel).cast(Op::FToU, ir::kI32) % size;
}

ir::Values lowerTileFunction(const IntrinsicCall& call) {
  const IntrinsicId id = call.intrinsic.id;
  if (id == IntrinsicId::ImageblockData)
    return lowerDataPointer(call);
  if (id == IntrinsicId::ImageblockSlice)
    return lowerSlicePointer(call);
  if (id == IntrinsicId::ImageblockLoad || id == IntrinsicId::ImageblockStore)
    return lowerImplicitAccess(call, id == IntrinsicId::ImageblockStore);
  return {tileSide(call.context, id == IntrinsicId::ImageblockWidth ? 0 : 1).resized(16)};
}

} // namespace metal2vulkan::lower
