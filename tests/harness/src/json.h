#pragma once

#include "harness/job.h"

#include <nlohmann/json.hpp>

namespace metal2vulkan::harness {

using Json = nlohmann::json;

/// Leaves `value` as it is when the key is absent or null.
template <typename T> void readOptional(const Json& object, const char* key, T& value) {
  if (const auto found = object.find(key); found != object.end() && !found->is_null())
    found->get_to(value);
}

template <typename T>
void readOptional(const Json& object, const char* key, std::optional<T>& value) {
  if (const auto found = object.find(key); found != object.end() && !found->is_null())
    value = found->get<T>();
}

Sampler readSampler(const Json& json);

} // namespace metal2vulkan::harness
