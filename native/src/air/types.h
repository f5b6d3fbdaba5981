#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace metal2vulkan::air {

enum AddressSpace : uint8_t {
  kThread = 0,
  kDevice = 1,
  kConstant = 2,
  kThreadgroup = 3,
  kImageblock = 4,
  kPayload = 6
};

/// Whether the threads of one threadgroup, and no others, share the memory.
constexpr bool isSharedSpace(unsigned space) {
  return space == kThreadgroup || space == kImageblock || space == kPayload;
}

// Metal's own limits.
constexpr uint32_t kMaxControlPoints = 32;
constexpr uint32_t kMaxPayloadBytes = 16'384;

/// What a post-tessellation vertex function declares.
struct PatchShape {
  bool isQuad = false;
  /// Zero when only the host knows.
  uint32_t controlPoints = 0;
};

/// What a mesh function declares.
struct MeshShape {
  uint32_t maxVertices = 0;
  uint32_t maxPrimitives = 0;
  /// 1 for points, 2 for lines, 3 for triangles.
  uint32_t corners = 0;
};

/// An MSL type as the host sees it, or one member of a struct.
struct TypeLayout {
  std::string name;
  std::string typeName;
  uint32_t offset = 0;
  /// Of one element.
  uint32_t size = 0;
  /// Zero unless the member is an array.
  uint32_t arrayLength = 0;
  /// For a member of an implicit imageblock, the n of its `[[color(n)]]`.
  std::optional<uint32_t> attachment;
  std::vector<TypeLayout> members;
};

/// Where a texture or sampler stands in an array or in an argument buffer.
struct MemberPlace {
  struct Array {
    uint32_t stride = 0;
    /// Zero when only the host knows.
    uint32_t length = 0;
  };

  /// Such as `materials[].albedo`.
  std::string path;
  /// Of its first element.
  uint32_t offset = 0;
  /// The arrays that it is in, outermost first.
  std::vector<Array> arrays;

  bool isUnbounded() const { return !arrays.empty() && arrays.front().length == 0; }
};

/// What the host must know of the functions that an entry point was put together from.
struct Linkage {
  /// The kind of effect that it wraps, if any.
  std::string effect;
  /// Where it has function tables, what they may hold. An id is the position plus one.
  std::optional<std::vector<std::string>> functions;
};

/// What a texture or sampler takes in memory.
constexpr uint32_t kHandleBytes = 8;

enum class Dimension : uint8_t { D1, D2, D3, Cube, Buffer };

/// The lanes of a size or of a texel's position, the layer aside.
constexpr unsigned axesOf(Dimension dimension) {
  if (dimension == Dimension::D1 || dimension == Dimension::Buffer)
    return 1;
  return dimension == Dimension::D3 ? 3 : 2;
}

struct TextureShape {
  Dimension dimension = Dimension::D2;
  bool arrayed = false;
  bool multisampled = false;
  bool depth = false;

  bool operator==(const TextureShape&) const = default;
};

} // namespace metal2vulkan::air
