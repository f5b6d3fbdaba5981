#include "hidden_values.h"

#include "check.h"

#include <algorithm>

namespace metal2vulkan::harness {
namespace {

/// The most that Vulkan lets a device demand, so that every device sees the same remainders.
constexpr uint64_t kCoarsestOffsetAlignment = 256;

std::vector<uint32_t> word(uint64_t value) { return {static_cast<uint32_t>(value)}; }

std::vector<uint32_t> words(const Size3& size) { return {size.begin(), size.end()}; }

std::vector<uint32_t> slotWords(const std::string& role, uint32_t index, const Stage& stage,
                                const Memory& memory) {
  const Function& function = stage.function();
  if (role == "texture_unbound")
    return word(function.textures.contains(index) ? 0 : 1);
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
                                  const Memory& memory, const GridPart& grid) {
  auto result = value.metalIndex ? slotWords(value.role, *value.metalIndex, stage, memory)
                                 : words(choose<Size3>("hidden value", value.role,
                                                       {{"grid_size", grid.threads},
                                                        {"threadgroup_count", grid.threadgroups},
                                                        {"dispatch_base", grid.firstThreadgroup}}));
  if (result.size() * sizeof(uint32_t) != value.size)
    badJob("the reflection gives the hidden value " + value.role + " the wrong size");
  return result;
}

} // namespace metal2vulkan::harness
