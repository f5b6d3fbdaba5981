#include "lower/stage_in.h"

#include "air/attribute_format.h"
#include "lower/conversions.h"
#include "lower/memory.h"
#include "lower/patches.h"
#include "lower/resources.h"

namespace metal2vulkan::lower {
namespace {

using Kind = air::AttributeFormat::Kind;
using Step = StageInput::Step;

/// Reads the word that holds the bits, as Metal aligns attributes so that no channel spans two.
Expr readBits(Context& context, uint32_t slot, Expr byte, unsigned firstBit, unsigned width,
              bool isSigned) {
  ir::Resource& buffer = stageInBuffer(context, slot);
  const Expr place = inBoundBuffer(context, buffer, byte + (firstBit / 8));
  const Expr word = context.expr(context.builder.load(ir::kI32, buffer, place & ~3U, 4));
  const Expr highest = word << (32 - width - (firstBit % 8) - (place % 4) * 8);
  return highest.apply(isSigned ? Op::AShr : Op::LShr, 32 - width);
}

bool suits(Step step, bool ofPatch, bool ofControlPoint) {
  if (step >= Step::ControlPoint)
    return ofControlPoint;
  return step == Step::Constant || ofPatch == (step >= Step::Instance);
}

Expr positionOf(Context& context, Step step, ir::Value controlPoint) {
  if (step == Step::Instance)
    return context.input(ir::Builtin::InstanceIndex);
  if (step == Step::Patch)
    return patchId(context);
  if (step >= Step::ControlPoint)
    return patchId(context) * controlPointCount(context) + controlPoint;
  const unsigned axis = step == Step::Y || step == Step::YIndexed ? 1 : 0;
  const Expr origin = context.expr(context.builder.hidden(ir::HiddenRole::StageInOrigin));
  return context.input(ir::Builtin::ThreadInGrid)[axis] + origin[axis];
}

Expr elementOf(Context& context, const StageInput& input, Step step, ir::Value controlPoint) {
  if (step == Step::Constant)
    return context.word(0);
  const Expr position = positionOf(context, step, controlPoint);
  if (step != Step::XIndexed && step != Step::YIndexed && step != Step::ControlPointIndexed)
    return position;
  return readBits(context, input.indexBufferIndex, position * input.indexBytes, 0,
                  8 * input.indexBytes, false);
}

Expr decode(const air::AttributeFormat& format, Expr bits, unsigned width) {
  if (format.kind == Kind::Normalized) {
    const Expr value = bits.cast(format.isSigned ? Op::SToF : Op::UToF, ir::kF32);
    return max(value / ((1U << (format.isSigned ? width - 1 : width)) - 1), -1);
  }
  if (format.kind != Kind::Float)
    return bits;
  if (width == 32)
    return bits.asFloat();
  // The floats of 10 and 11 bits are halves without a sign, cut short.
  return (bits << (width == 16 ? 0 : 15 - width)).resized(16).cast(Op::Bitcast, ir::kF16).toFloat();
}

ir::Values readChannels(Context& context, const air::AttributeFormat& format, uint32_t slot,
                        Expr byte) {
  ir::Values channels;
  unsigned firstBit = 0;
  for (const unsigned width : format.widths) {
    channels.push_back(
        decode(format, readBits(context, slot, byte, firstBit, width, format.isSigned), width));
    firstBit += width;
  }
  if (format.blueFirst)
    std::swap(channels[0], channels[2]);
  if (format.kind == Kind::SharedExponent) {
    constexpr uint32_t kExponentShift = 127 - 15 - 9;
    const Expr scale = ((context.expr(channels.pop_back_val()) + kExponentShift) << 23).asFloat();
    for (ir::Value& channel : channels)
      channel = context.expr(channel).cast(Op::UToF, ir::kF32) * scale;
  }
  return channels;
}

} // namespace

ir::Value fetchAttribute(Context& context, const air::Argument& argument, ir::Type type,
                         ir::Value controlPoint) {
  const StageInput& input = context.options.stageInput;
  const uint32_t index = slotOf(context, argument);
  const auto attribute = input.attributes.find(index);
  const bool isGiven = attribute != input.attributes.end();
  const auto layout =
      isGiven ? input.layouts.find(attribute->second.bufferIndex) : input.layouts.end();
  const auto format = air::parseAttributeFormat(isGiven ? attribute->second.format : "");
  if (layout == input.layouts.end() || !format) {
    context.refuse(code::kDescriptorRequired,
                   "the layout of the [[stage_in]] attribute '" + argument.name + "' is not known",
                   "describe attribute " + llvm::Twine(index) +
                       " and its buffer in the option stageInput");
    return context.builder.zero(type);
  }
  if (!suits(layout->second.step, context.entry.patch.has_value(), controlPoint != nullptr)) {
    context.refuse(code::kInvalidOption,
                   "the stepFunction of buffer " + llvm::Twine(layout->first) +
                       " does not suit the attribute '" + argument.name + "'");
    return context.builder.zero(type);
  }
  if (type.isInt() && format->kind != Kind::Integer)
    context.refuse(code::kInvalidOption, "the integer attribute '" + argument.name +
                                             "' cannot have the format " +
                                             attribute->second.format);
  const unsigned width = format->widths.front();
  if (const unsigned unit = width % 8 == 0 ? width / 8 : 4;
      (attribute->second.offset | layout->second.stride) % unit != 0)
    context.refuse(code::kInvalidOption, "the offset and stride of the attribute '" +
                                             argument.name + "' must be multiples of " +
                                             llvm::Twine(unit));
  const Expr byte =
      elementOf(context, input, layout->second.step, controlPoint) * layout->second.stride +
      attribute->second.offset;
  ir::Values lanes = readChannels(context, *format, layout->first, byte);
  for (ir::Value& lane : lanes)
    lane = convertNumber(context.expr(lane), format->isSigned, type.scalar(), format->isSigned);
  // Channels that the format lacks are 0, 0, 0, 1.
  while (lanes.size() < type.lanes)
    lanes.push_back(context.expr(lanes.front()).with(lanes.size() == 3 ? 1 : 0));
  lanes.resize(type.lanes);
  return context.builder.construct(lanes);
}

} // namespace metal2vulkan::lower
