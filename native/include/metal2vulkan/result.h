#pragma once

#include "metal2vulkan/diagnostic.h"

#include <expected>
#include <utility>

namespace metal2vulkan {

/// A value, or the reason why there is none. Either converts to it.
template <typename T> class [[nodiscard]] Result : public std::expected<T, Diagnostic> {
public:
  Result(T value) : std::expected<T, Diagnostic>(std::in_place, std::move(value)) {}
  Result(Diagnostic error) : std::expected<T, Diagnostic>(std::unexpect, std::move(error)) {}
};

} // namespace metal2vulkan
