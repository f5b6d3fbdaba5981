#include "arguments.h"

#include <algorithm>
#include <ranges>

namespace metal2vulkan::harness {
namespace {

using Binding = Reflection::Binding;

template <typename Key, typename T> const T* find(const std::map<Key, T>& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

uint32_t offsetOf(const Reflection::Member& member, uint32_t element) {
  uint32_t offset = member.offset;
  for (const Reflection::Array& array : std::views::reverse(member.arrays)) {
    offset += array.stride * (array.length ? element % *array.length : element);
    element /= array.length.value_or(1);
  }
  return offset;
}

template <typename T>
const T* handleAt(const Function& function, const Binding& binding, uint32_t element,
                  const std::map<uint32_t, T>& slots,
                  std::map<uint32_t, T> ArgumentBuffer::* members) {
  if (binding.metalIndex)
    return find(slots, *binding.metalIndex + element);
  const ArgumentBuffer* buffer =
      binding.member ? find(function.argumentBuffers, binding.member->bufferIndex) : nullptr;
  return buffer != nullptr ? find(buffer->*members, offsetOf(*binding.member, element)) : nullptr;
}

template <typename T> uint32_t lastKey(const std::map<uint32_t, T>& map) {
  return map.empty() ? 0 : map.rbegin()->first;
}

} // namespace

uint32_t descriptorCount(const Function& function, const Binding& binding) {
  const auto& member = binding.member;
  if (!member || member->arrays.empty() || member->arrays.front().length)
    return binding.count;
  const ArgumentBuffer* buffer = find(function.argumentBuffers, member->bufferIndex);
  const uint32_t last =
      buffer != nullptr ? std::max(lastKey(buffer->textures), lastKey(buffer->samplers)) : 0;
  return binding.count * (last / member->arrays.front().stride + 1);
}

const BufferView* bufferAt(const Function& function, const Binding& binding) {
  if (binding.role)
    return find(function.buffersByRole, *binding.role);
  return binding.metalIndex ? find(function.buffers, *binding.metalIndex) : nullptr;
}

const size_t* textureAt(const Function& function, const Binding& binding, uint32_t element) {
  return handleAt(function, binding, element / binding.levelCount, function.textures,
                  &ArgumentBuffer::textures);
}

const Sampler* samplerAt(const Function& function, const Binding& binding, uint32_t element) {
  return handleAt(function, binding, element, function.samplers, &ArgumentBuffer::samplers);
}

} // namespace metal2vulkan::harness
