#include "hidden_values.h"

#include "check.h"

#include <algorithm>
#include <bit>

namespace metal2vulkan::harness {
namespace {

/// The most that Vulkan lets a device demand, so that every device sees the same remainders.
constexpr uint64_t kCoarsestOffsetAlignment = 256;

std::vector<uint32_t> word(uint64_t value) { return {static_cast<uint32_t>(value)}; }

std::vector<uint32_t> words(const Size3& size) { return {size.begin(), size.end()}; }

/// One bit for each element of an array.
std::vector<uint32_t> unboundTextures(const Function& function, uint32_t first, uint32_t bytes) {
  std::vector<uint32_t> mask(bytes / sizeof(uint32_t));
  for (uint32_t element = 0; element < 8 * bytes; ++element)
    if (!function.textures.contains(first + element))
      mask.at(element / 32) |= 1U << (element % 32);
  return mask;
}

std::vector<uint32_t> launchWords(const std::string& role, const Launch& launch) {
  return choose<std::vector<uint32_t>>(
      "hidden value", role,
      {{"grid_size", words(launch.threads)},
       {"threadgroup_count", words(launch.threadgroups)},
       {"dispatch_base", words(launch.firstThreadgroup)},
       {"stage_in_origin", words(launch.stageInOrigin)},
       {"stage_in_size", words(launch.threads)},
       {"amplification_id", word(launch.amplificationId)},
       {"amplification_count", word(launch.amplificationCount)},
       {"patch_start", word(launch.patchStart)},
       {"factor_instance_stride", word(launch.patches.factorInstanceStride)},
       {"factor_scale", word(std::bit_cast<uint32_t>(launch.patches.factorScale))},
       {"sample_count", word(launch.samples)}});
}

std::vector<uint32_t> slotWords(const Reflection::HiddenValue& value, uint32_t index,
                                const Stage& stage, const Memory& memory) {
  const std::string& role = value.role;
  const Function& function = stage.function();
  if (role == "texture_unbound")
    return unboundTextures(function, index, value.size);
  const auto found = function.buffers.find(index);
  const bool bound = found != function.buffers.end();
  const BufferView view = bound ? found->second : BufferView{};
  if (role == "buffer_unbound")
    return word(bound ? 0 : 1);
  if (role == "buffer_identity")
    return word(bound ? view.buffer + 1 : 0);
  if (role == "buffer_offset")
    return word(view.offset);
  if (role == "buffer_remainder")
    return word(bufferRemainder(stage.reflection(), index, view.offset));
  if (role == "buffer_address") {
    const uint64_t address = bound ? memory.address(view) : 0;
    return {static_cast<uint32_t>(address), static_cast<uint32_t>(address >> 32)};
  }
  badJob("unknown hidden value '" + role + "'");
}

} // namespace

bool hasHiddenValue(const Reflection& reflection, const std::string& role,
                    std::optional<uint32_t> metalIndex) {
  return std::ranges::any_of(reflection.pushConstants, [&](const Reflection::HiddenValue& value) {
    return value.role == role && value.metalIndex == metalIndex;
  });
}

uint64_t bufferRemainder(const Reflection& reflection, std::optional<uint32_t> metalIndex,
                         uint64_t offset) {
  return hasHiddenValue(reflection, "buffer_remainder", metalIndex)
             ? offset % kCoarsestOffsetAlignment
             : 0;
}

std::vector<uint32_t> hiddenWords(const Reflection::HiddenValue& value, const Stage& stage,
                                  const Memory& memory, const Launch& launch) {
  auto result = value.metalIndex ? slotWords(value, *value.metalIndex, stage, memory)
                                 : launchWords(value.role, launch);
  if (result.size() * sizeof(uint32_t) != value.size)
    badJob("the reflection gives the hidden value " + value.role + " the wrong size");
  return result;
}

} // namespace metal2vulkan::harness
