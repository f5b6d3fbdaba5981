#pragma once

#include "metal2vulkan/diagnostic.h"

#include <utility>
#include <variant>

namespace metal2vulkan {

/// A value, or the reason why there is none.
template <typename T> class [[nodiscard]] Result {
public:
  Result(T value) : state_(std::move(value)) {}
  Result(Diagnostic error) : state_(std::move(error)) {}

  explicit operator bool() const { return state_.index() == 0; }
  T& operator*() { return *std::get_if<0>(&state_); }
  const T& operator*() const { return *std::get_if<0>(&state_); }
  T* operator->() { return std::get_if<0>(&state_); }
  const T* operator->() const { return std::get_if<0>(&state_); }
  const Diagnostic& error() const { return *std::get_if<1>(&state_); }

private:
  std::variant<T, Diagnostic> state_;
};

} // namespace metal2vulkan
