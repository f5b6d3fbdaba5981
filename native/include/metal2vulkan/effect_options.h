#pragma once

#include <set>
#include <string>

namespace metal2vulkan {

/// What a SwiftUI effect's or a Core Image kernel's signature leaves to the code that applies it.
struct EffectOptions {
  /// SwiftUI: the pixels of a point.
  double scale = 1;
  /// SwiftUI: it is a shape style, although a colour follows the position.
  bool fill = false;
  /// Core Image: the colour arguments that are pixels of an image, by name or decimal position.
  std::set<std::string> images;
  /// Core Image: a last `float2` is the destination. Only for libraries that do not tell.
  bool destination = true;
};

} // namespace metal2vulkan
