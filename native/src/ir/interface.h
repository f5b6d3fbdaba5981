#pragma once

// What a module shares with the host and with the other stages.

#include "air/sampler_state.h"
#include "air/types.h"
#include "ir/type.h"
#include "ir/webgpu.h"

#include <optional>
#include <string>
#include <vector>

namespace metal2vulkan::ir {

struct Instruction;
struct ImageFormat;

enum class ResourceKind : uint8_t {
  Buffer,
  /// All memory that is reached by device address.
  Address,
  Threadgroup,
  Thread,
  /// Constant data that the shader holds.
  Table,
  Texture,
  Sampler,
  /// A colour attachment that a fragment function reads, or a tile function's storage image of one.
  Attachment,
};

enum class SampleType : uint8_t { Float, Sint, Uint };

/// A texture or sampler in an argument buffer.
struct BufferMember {
  uint32_t bufferIndex = 0;
  air::MemberPlace place;
};

/// Something that a pointer or a handle can refer to.
struct Resource {
  uint32_t id = 0;
  ResourceKind kind = ResourceKind::Thread;
  std::string name;
  std::optional<uint32_t> metalIndex;

  // Memory.
  /// In bytes. Zero when only the host knows.
  uint32_t size = 0;
  /// The size in bytes as an override expression, where it is specialized.
  Instruction* specializedSize = nullptr;
  /// For an array of SIMD-group matrices, the bytes of one of their lanes.
  uint32_t matrixLaneBytes = 0;
  std::vector<uint8_t> contents;
  /// Threadgroup memory that an object function hands to its mesh functions.
  bool isPayload = false;
  /// Set with the element accesses, for all but storage buffers, which have a view for each type.
  Type elementType;
  Instruction* elementCount = nullptr;

  // Buffers.
  air::TypeLayout layout;
  bool constantSpace = false;
  bool uniformBuffer = false;
  /// The reflection's name for a buffer that Metal's host binds at no slot.
  std::string_view role;

  // Textures and samplers.
  air::TextureShape shape;
  SampleType sampleType = SampleType::Float;
  bool storageImage = false;
  std::optional<air::SamplerState> samplerState;
  /// Whether a sampler, or in WGSL a texture, is used for depth comparisons, and then for no more.
  bool compares = false;
  /// Its descriptors; where `isUnbounded`, those for each element of the host's array.
  uint32_t count = 1;
  std::optional<BufferMember> member;
  /// Of a storage image, where it is known.
  const ImageFormat* format = nullptr;
  /// A storage image is a view of one level, so each texture has `levelCount` descriptors.
  uint32_t firstLevel = 0;
  uint32_t levelCount = 1;

  /// Whether it is in a raster order group.
  bool rasterOrdered = false;

  // Read off the final code.
  bool read = false;
  bool written = false;
  /// Whether the shader writes any buffer, which the host may bind in this slot too.
  bool aliased = false;
  /// Whether a read may follow such a write.
  bool isReadAfterWrite = false;
  bool coherent = false;
  bool used = false;
  /// The size of the widest view of a buffer.
  uint32_t alignment = 1;
  std::vector<const Resource*> samplers;
  uint32_t set = 0;
  uint32_t binding = 0;
  WebGpuResource webgpu;

  bool isExternalMemory() const {
    return kind == ResourceKind::Buffer || kind == ResourceKind::Address;
  }
  bool isDescriptor() const {
    return kind == ResourceKind::Buffer || kind == ResourceKind::Texture ||
           kind == ResourceKind::Sampler || kind == ResourceKind::Attachment;
  }
  bool isHandle() const { return isDescriptor() && kind != ResourceKind::Buffer; }
  bool isInputAttachment() const { return kind == ResourceKind::Attachment && !storageImage; }
  bool isUnbounded() const { return member && member->place.isUnbounded(); }
  bool isArray() const { return count > 1 || isUnbounded(); }
  /// Whether its accesses name a level.
  bool hasLevels() const {
    return kind == ResourceKind::Texture && !storageImage && !shape.multisampled &&
           shape.dimension != air::Dimension::Buffer;
  }
};

enum class Builtin : uint8_t {
  None,
  // Metal's view of a dispatch, which a pass derives from Vulkan's.
  ThreadInGrid,
  ThreadInThreadgroup,
  ThreadIndex,
  ThreadgroupInGrid,
  ThreadsPerThreadgroup,
  DispatchThreadsPerThreadgroup,
  ThreadsPerGrid,
  ThreadgroupsPerGrid,
  SimdGroupIndex,
  /// False for an invocation that Vulkan runs and Metal would not.
  ThreadExists,
  // Vulkan's.
  GlobalInvocationId,
  LocalInvocationId,
  LocalInvocationIndex,
  WorkgroupId,
  NumWorkgroups,
  SubgroupId,
  SubgroupLane,
  SubgroupSize,
  VertexIndex,
  InstanceIndex,
  BaseVertex,
  BaseInstance,
  Position,
  PointSize,
  ClipDistance,
  Layer,
  ViewportIndex,
  FragCoord,
  FrontFacing,
  PointCoord,
  PrimitiveId,
  Barycentric,
  LinearBarycentric,
  SampleId,
  SampleMask,
  FragDepth,
  StencilReference,
  InvocationId,
  TessCoord,
  TessLevelOuter,
  TessLevelInner,
  PointIndices,
  LineIndices,
  TriangleIndices,
  CullPrimitive,
};

enum class Sampling : uint8_t { Center, Centroid, Sample };

/// A stage input or output. Its lanes are 32 bits wide, or boolean for some built-ins.
struct Port {
  uint32_t id = 0;
  bool output = false;
  Type type;
  bool isSigned = false;
  /// Zero unless it is an array.
  uint32_t arrayLength = 0;
  Builtin builtin = Builtin::None;
  uint32_t location = 0;
  /// 1 for the second source of dual-source blending.
  uint32_t blendIndex = 0;
  bool flat = false;
  bool perspective = true;
  Sampling sampling = Sampling::Center;
  bool invariant = false;
  bool perPrimitive = false;
  bool used = false;

  /// WGSL wants a vertex output to say how the fragment function interpolates it.
  void interpolateAs(const Port& input) {
    flat = input.flat;
    perspective = input.perspective;
    sampling = input.sampling;
  }
};

/// An argument or result as MSL declares it, for the reflection.
struct DeclaredPort {
  std::string name;
  std::string typeName;
  /// The MSL attribute of a built-in.
  std::string attribute;
  std::string key;
  /// Null for a built-in.
  const Port* port = nullptr;
  bool output = false;
};

struct FunctionConstant {
  std::string name;
  std::string typeName;
  uint32_t index = 0;
  bool required = false;
  std::vector<uint32_t> ids;
  uint32_t definedId = 0;
};

/// npm/src/reflection.ts tells the host what each means.
enum class HiddenRole : uint8_t {
  BufferUnbound,
  TextureUnbound,
  BufferIdentity,
  BufferOffset,
  BufferRemainder,
  BufferAddress,
  GridSize,
  DispatchBase,
  ThreadgroupCount,
  StageInOrigin,
  StageInSize,
  AmplificationId,
  AmplificationCount,
  SampleCount,
  BaseVertex,
  BaseInstance,
  PatchStart,
  FactorInstanceStride,
  FactorScale,
  Zero,
};

struct HiddenValue {
  HiddenRole role = HiddenRole::BufferUnbound;
  std::optional<uint32_t> metalIndex;
  uint32_t words = 1;
  bool used = false;
  uint32_t offset = 0;
};

enum class DepthOrder : uint8_t { Any, Greater, Less };

// The specialization ids, as the command line's documentation fixes them.
constexpr uint32_t kTileSizeIds = 5;
constexpr uint32_t kThreadgroupLengthIds = 16;
constexpr uint32_t kFunctionConstantIds = 64;
/// For a vector's lanes after the first, above those of Metal's 65,536 constants.
constexpr uint32_t kConstantLaneIds = 1U << 18U;

} // namespace metal2vulkan::ir
