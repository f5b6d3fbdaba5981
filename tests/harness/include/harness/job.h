#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

/// A job is described as a Metal host would describe it. Everything Vulkan needs beyond that comes
/// from the reflection.
namespace metal2vulkan::harness {

using Bytes = std::vector<uint8_t>;
using Size3 = std::array<uint32_t, 3>;

/// A place in one of `Resources::buffers`.
struct BufferView {
  size_t buffer = 0;
  uint64_t offset = 0;
};

struct Buffer {
  Bytes data;
  /// Pointers inside the buffer, by byte offset. For the run those 8 bytes hold the device address
  /// of the view; unless the shader overwrites them they come back as they were given.
  std::map<uint64_t, BufferView> pointers;
  /// The device address that it had in the last run, if the module can use addresses.
  uint64_t address = 0;
};

/// An instance acceleration structure, with the primitive ones in it.
struct Scene {
  struct Geometry {
    bool boxes = false;
    bool opaque = false;
    /// Three corners for each triangle, or the least and the greatest for each box.
    std::vector<float> coordinates;
  };
  struct Instance {
    size_t structure = 0;
    /// Four columns of three.
    std::array<float, 12> transform{1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};
    /// `MTLAccelerationStructureInstanceOptions`, which has Vulkan's bits.
    uint32_t options = 0;
    uint32_t mask = 0xFF;
    /// The place of its first geometry among the records of the scene's buffer.
    uint32_t firstRecord = 0;
  };

  /// The 8 bytes that get its address.
  BufferView at;
  std::vector<std::vector<Geometry>> structures;
  std::vector<Instance> instances;
};

enum class Dimension : uint8_t { D1, D2, D3, Cube, Buffer };

struct Texture {
  /// Metal's name for the pixel format, such as `rgba8Unorm`, `r32Float` or `depth32Float`.
  std::string format;
  Dimension dimension = Dimension::D2;
  Size3 size{1, 1, 1};
  /// Array elements. One element of a cube is six faces.
  uint32_t layers = 1;
  uint32_t levels = 1;
  /// A multisampled texture without `data` starts as zeros and is not read back.
  uint32_t samples = 1;
  /// Tightly packed, ordered by level, layer, face or sample, slice and row. Empty means zeros.
  Bytes data;
};

/// The memory of a job. A run leaves its results here.
struct Resources {
  std::vector<Buffer> buffers;
  std::vector<Texture> textures;
  std::vector<Scene> scenes;
  /// If it has elements, the job runs once for each and leaves there what the device took.
  std::vector<double> milliseconds;
};

/// The words are those of the reflection's `SamplerState`.
struct Sampler {
  std::array<std::string, 3> addressMode{"clamp_to_edge", "clamp_to_edge", "clamp_to_edge"};
  std::string magFilter = "nearest";
  std::string minFilter = "nearest";
  std::string mipFilter = "none";
  std::string compare = "never";
  std::string borderColor = "transparent_black";
  std::string reduction = "weighted_average";
  float maxAnisotropy = 1;
  float minLod = 0;
  float maxLod = 65504;
  float lodBias = 0;
};

/// One lane of a function constant. It is converted to the constant's declared type.
using Lane = std::variant<int64_t, double>;

/// The textures and samplers in a buffer, by their byte offset from where it is bound. Its bytes
/// are an ordinary buffer's, in which a texture that is not null has 8 that are not all zero.
struct ArgumentBuffer {
  std::map<uint32_t, size_t> textures;
  std::map<uint32_t, Sampler> samplers;
};

/// A translated function and its arguments, by Metal index. Element i of an array of textures or
/// samplers at index n is at n + i. An index that is left out is unbound.
struct Function {
  std::vector<uint32_t> code;
  /// The reflection's JSON text.
  std::string reflection;
  /// By name. One that the module does not leave to specialization is ignored, as in Metal.
  std::map<std::string, std::vector<Lane>> constants;
  std::map<uint32_t, BufferView> buffers;
  /// Indices into `Resources::textures`.
  std::map<uint32_t, size_t> textures;
  std::map<uint32_t, Sampler> samplers;
  std::map<uint32_t, ArgumentBuffer> argumentBuffers;
  /// The buffers that have no slot, by the `role` of their binding.
  std::map<std::string, BufferView> buffersByRole;
  /// The width and height of the render pass's tiles.
  std::optional<std::array<uint32_t, 2>> tileSize;
};

struct Attachment {
  /// An index into `Resources::textures`. Level 0 is drawn to, with all its layers.
  size_t texture = 0;
  /// Without it the contents are loaded. A depth or stencil attachment uses the first value.
  std::optional<std::array<double, 4>> clear;
};

struct Dispatch {
  Function kernel;
  Size3 threadgroupSize{1, 1, 1};
  /// Bytes of `[[threadgroup(n)]]`, by n.
  std::map<uint32_t, uint32_t> threadgroupMemory;
  /// `dispatchThreadgroups`.
  Size3 threadgroups{1, 1, 1};
  /// `dispatchThreads`, which replaces `threadgroups`. A grid that is not a multiple of the
  /// threadgroup needs a module translated for exact grids.
  std::optional<Size3> threads;
  /// The most threadgroups on an axis in one Vulkan dispatch, if less than the device's limit. A
  /// larger grid is split, which needs a module that takes a dispatch base.
  uint32_t maxThreadgroupsAtOnce = UINT32_MAX;
  /// The origin of `setStageInRegion`, whose size is the grid's.
  Size3 stageInOrigin{};
  /// The attachments of a tile function's render pass, by `[[color(n)]]`. They are never cleared.
  std::map<uint32_t, Attachment> colors;
};

struct VertexAttribute {
  /// Metal's name for the vertex format, such as `float3` or `uchar4Normalized`.
  std::string format;
  uint32_t offset = 0;
  /// The index among the vertex function's buffers.
  uint32_t bufferIndex = 0;
};

struct VertexLayout {
  uint32_t stride = 0;
  bool perInstance = false;
};

struct Indices {
  BufferView view;
  /// 2 or 4.
  uint32_t bytesPerIndex = 2;
  int32_t baseVertex = 0;
};

/// What `drawPatches` needs besides its buffers.
struct Patches {
  uint32_t factorInstanceStride = 0;
  float factorScale = 1;
};

/// The threadgroups of an object or mesh function.
struct Threadgroups {
  Size3 size{1, 1, 1};
  /// Bytes of `[[threadgroup(n)]]`, by n.
  std::map<uint32_t, uint32_t> memory;
};

struct Meshes {
  std::optional<Function> object;
  Threadgroups objectThreadgroups;
  Threadgroups meshThreadgroups;
  /// `drawMeshThreadgroups`, of the first of the two functions.
  Size3 threadgroups{1, 1, 1};
  /// `drawMeshThreads`, which replaces `threadgroups`.
  std::optional<Size3> threads;
};

/// One render pass with one draw. Viewports have a positive height.
struct Draw {
  /// With `meshes`, the mesh function.
  Function vertex;
  std::optional<Meshes> meshes;
  /// For a post-tessellation vertex function.
  Patches patches;
  std::optional<Function> fragment;
  /// By `[[attribute(n)]]`.
  std::map<uint32_t, VertexAttribute> attributes;
  /// By buffer index.
  std::map<uint32_t, VertexLayout> layouts;
  /// By `[[color(n)]]`.
  std::map<uint32_t, Attachment> colors;
  /// Metal's names of the source and the destination factor, for every colour attachment.
  std::optional<std::array<std::string, 2>> blend;
  /// Depth, or `stencil8`, where each fragment leaves its stencil reference.
  std::optional<Attachment> depth;
  /// Each is x, y, width and height. Without any, one covers the target.
  std::vector<std::array<float, 4>> viewports;
  /// A word of `SamplerState.compare`.
  std::string depthCompare = "always";
  bool depthWrite = true;
  /// `point`, `line`, `lineStrip`, `triangle` or `triangleStrip`.
  std::string primitive = "triangle";
  /// `none`, `front` or `back`.
  std::string cull = "none";
  /// `clockwise` or `counterClockwise`, as seen in the picture.
  std::string frontFacing = "clockwise";
  std::optional<Indices> indices;
  /// Of vertices, of indices when there are any, or of patches.
  uint32_t start = 0;
  uint32_t count = 0;
  /// A Vulkan indirect command, which replaces the counts and the starts.
  std::optional<BufferView> indirect;
  uint32_t baseInstance = 0;
  uint32_t instances = 1;
  /// `setVertexAmplificationCount`, without view mappings.
  uint32_t amplification = 1;
};

} // namespace metal2vulkan::harness
