#include "stage_options.h"

#include "air/types.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace metal2vulkan {
namespace {

// Metal's own limits.
constexpr uint32_t kMaxFactor = 64;
constexpr uint32_t kMaxTileSide = 128;
constexpr uint32_t kLastColor = 7;

template <typename Enum>
void choose(const OptionValue& value, Enum& choice, llvm::ArrayRef<llvm::StringRef> names) {
  choice = static_cast<Enum>(value.choice(names));
}

} // namespace

void readTessellation(const OptionValue& value, Options& options) {
  using Partition = TessellationOptions::Partition;
  TessellationOptions& state = options.tessellation;
  value.fields(
      {{"partitionMode",
        [&](const OptionValue& it) {
          choose(it, state.partition, {"pow2", "integer", "fractionalOdd", "fractionalEven"});
        }},
       {"winding",
        [&](const OptionValue& it) {
          choose(it, state.winding, {"clockwise", "counterClockwise"});
        }},
       {"factorStepFunction",
        [&](const OptionValue& it) {
          choose(it, state.factorStep,
                 {"constant", "perPatch", "perInstance", "perPatchAndPerInstance"});
        }},
       {"maxFactor", [&](const OptionValue& it) { state.maxFactor = it.number(1, kMaxFactor); }},
       {"factorScale", [&](const OptionValue& it) { state.factorScale = it.boolean(); }},
       {"patchIndices", [&](const OptionValue& it) { state.patchIndices = it.boolean(); }},
       {"controlPoints", [&](const OptionValue& it) {
          state.controlPoints = it.number(1, air::kMaxControlPoints);
        }}});
  if (state.partition == Partition::Pow2 && !std::has_single_bit(state.maxFactor))
    value.reject("given a maxFactor that is a power of two, as its partitionMode is pow2");
  else if (state.partition > Partition::Integer && state.maxFactor % 2 != 0)
    value.reject("given an even maxFactor, as its partitionMode is fractional");
}

void readTileSize(const OptionValue& value, Options& options) {
  const std::vector<OptionValue> sides = value.items();
  if (sides.size() != 2)
    return value.reject("a width and a height");
  options.tileSize = {sides[0].number(1, kMaxTileSide), sides[1].number(1, kMaxTileSide)};
}

void readImageblockAttachments(const OptionValue& value, Options& options) {
  std::vector<uint32_t>& attachments = options.imageblockAttachments;
  attachments.clear();
  for (const OptionValue& item : value.items()) {
    const uint32_t index = item.number(0, kLastColor);
    if (llvm::is_contained(attachments, index))
      return value.reject("a list of different attachments");
    attachments.push_back(index);
  }
}

void readPayloadLength(const OptionValue& value, Options& options) {
  options.payloadLength = value.number(1, air::kMaxPayloadBytes);
}

void readPerPrimitive(const OptionValue& value, Options& options) {
  auto& names = options.perPrimitive.emplace();
  for (const OptionValue& name : value.items())
    names.insert(name.text());
}

} // namespace metal2vulkan
