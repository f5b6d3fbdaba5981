#pragma once

// What a module has for tessellation, imageblocks and meshes.

#include "ir/interface.h"
#include "metal2vulkan/tessellation_options.h"

#include <array>

namespace metal2vulkan::ir {

struct Function;

/// The entry point is Vulkan's evaluation stage.
struct Patch {
  bool isQuad = false;
  uint32_t controlPoints = 1;
  TessellationOptions tessellator;
  /// Entry points of their own, once a pass has added them.
  const Function* vertexStage = nullptr;
  const Function* controlStage = nullptr;
};

/// An explicit imageblock is cut into planes of this many bytes, each a colour attachment.
constexpr uint32_t kPlaneBytes = 16;

struct Imageblock {
  bool isExplicit = false;
  air::TypeLayout layout;
  /// The attachment of each plane.
  std::vector<uint32_t> planes;
};

struct Tile {
  /// Empty when it is left to specialization.
  std::optional<std::array<uint32_t, 2>> size;
};

/// Vulkan wants a mesh's size before any of its data, and Metal takes them in any order. So they
/// wait in threadgroup memory until the function ends.
struct Mesh {
  struct Field {
    /// An array, with an element for each vertex or primitive.
    Port* port = nullptr;
    /// Null for the point size of a mesh that gives none.
    Resource* staged = nullptr;
    uint32_t stride = 0;
    bool ofPrimitives = false;
  };

  air::MeshShape shape;
  std::vector<Field> fields;
};

} // namespace metal2vulkan::ir
