#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace metal2vulkan::ir {

/// For a result that chooses a layer or a viewport, the specialization id of their number.
constexpr std::optional<uint32_t> countIdOf(std::string_view attribute) {
  if (attribute == "render_target_array_index")
    return 3;
  if (attribute == "viewport_array_index")
    return 4;
  return std::nullopt;
}

} // namespace metal2vulkan::ir
