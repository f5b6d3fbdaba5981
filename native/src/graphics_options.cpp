#include "graphics_options.h"

#include "air/attribute_format.h"
#include "ir/image_formats.h"

#include <llvm/ADT/STLExtras.h>

namespace metal2vulkan {
namespace {

/// Metal's own limit, for attributes and for buffers.
constexpr uint32_t kLastIndex = 30;
constexpr uint32_t kMaxBytes = 1U << 20U;

auto into(uint32_t& number, uint32_t most) {
  return [&number, most](const OptionValue& value) { number = value.number(0, most); };
}

StageInput::Attribute readAttribute(const OptionValue& value) {
  StageInput::Attribute attribute;
  const auto readFormat = [&](const OptionValue& format) {
    attribute.format = format.json().getAsString().value_or("");
  };
  value.fields({{"format", readFormat},
                {"offset", into(attribute.offset, kMaxBytes)},
                {"bufferIndex", into(attribute.bufferIndex, kLastIndex)}});
  if (!air::parseAttributeFormat(attribute.format))
    value.reject("given a format that is a case of MTLAttributeFormat, such as 'float3'");
  return attribute;
}

StageInput::Layout readLayout(const OptionValue& value) {
  StageInput::Layout layout;
  const auto readStep = [&](const OptionValue& step) {
    layout.step = static_cast<StageInput::Step>(
        step.choice({"constant", "threadPositionInGridX", "threadPositionInGridY",
                     "threadPositionInGridXIndexed", "threadPositionInGridYIndexed", "perInstance",
                     "perPatch", "perPatchControlPoint", "perPatchControlPointIndexed"}));
  };
  value.fields({{"stride", into(layout.stride, kMaxBytes)}, {"stepFunction", readStep}});
  return layout;
}

template <typename Item>
auto byIndex(std::map<uint32_t, Item>& items, Item (*read)(const OptionValue&)) {
  return [&items, read](const OptionValue& value) {
    for (const auto& [key, item] : value.members()) {
      uint32_t index = 0;
      if (key.getAsInteger(10, index) || index > kLastIndex)
        value.reject("keyed by an index from 0 to " + llvm::Twine(kLastIndex) + ", not by '" + key +
                     "'");
      items[index] = read(item);
    }
  };
}

} // namespace

void readTextureFormats(const OptionValue& value, Options& options) {
  for (const auto& [texture, format] : value.members()) {
    const llvm::StringRef name = format.json().getAsString().value_or("");
    if (options.target != Target::Wgsl && !ir::findImageFormat(name))
      format.reject("a case of MTLPixelFormat that SPIR-V has too, such as 'rgba8Unorm'");
    options.textureFormats[texture.str()] = name;
  }
}

void readSampleCount(const OptionValue& value, Options& options) {
  const int64_t count = value.json().getAsInteger().value_or(0);
  if (!llvm::is_contained({1, 2, 4, 8}, count))
    return value.reject("1, 2, 4 or 8");
  options.sampleCount = static_cast<uint32_t>(count);
}

void readStageInput(const OptionValue& value, Options& options) {
  StageInput& input = options.stageInput;
  const auto readIndexType = [&](const OptionValue& type) {
    input.indexBytes = type.choice({"uint16", "uint32"}) == 0 ? 2 : 4;
  };
  value.fields({{"attributes", byIndex(input.attributes, readAttribute)},
                {"layouts", byIndex(input.layouts, readLayout)},
                {"indexBufferIndex", into(input.indexBufferIndex, kLastIndex)},
                {"indexType", readIndexType}});
}

} // namespace metal2vulkan
