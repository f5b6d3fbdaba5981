#pragma once

#include "metal2vulkan/effect_options.h"
#include "metal2vulkan/result.h"
#include "metal2vulkan/tessellation_options.h"
#include "metal2vulkan/webgpu_options.h"

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace metal2vulkan {

enum class Target {
  Spirv,
  /// SPIR-V assembly text.
  Spvasm,
  /// The translator's own IR as text, for debugging. Its form is not stable.
  Ir,
  Wgsl,
};

/// What becomes of the function constants that `Options::constants` does not name.
enum class UnsetConstants { Specialize, Undefined };

/// Where one stage's resources go: a resource's binding is its kind's base plus its Metal index.
struct BindingLayout {
  uint32_t set = 0;
  uint32_t bufferBase = 0;
  uint32_t textureBase = 32;
  uint32_t samplerBase = 160;
  uint32_t constexprSamplerBase = 176;
  uint32_t colorBase = 192;
  /// Resources that have no Metal slot to themselves.
  uint32_t extraBase = 256;
};

/// What a device has, under Vulkan's own names.
struct DeviceProfile {
  /// The boolean features and properties that are true.
  std::set<std::string, std::less<>> features;
  std::map<std::string, uint64_t, std::less<>> limits;
};

/// One `VkCooperativeMatrixPropertiesKHR`. The types and the scope have Vulkan's numbers.
struct CooperativeMatrixShape {
  uint32_t mSize = 0;
  uint32_t nSize = 0;
  uint32_t kSize = 0;
  uint32_t aType = 0;
  uint32_t bType = 0;
  uint32_t cType = 0;
  uint32_t resultType = 0;
  bool saturatingAccumulation = false;
  uint32_t scope = 0;

  bool operator==(const CooperativeMatrixShape&) const = default;
};

/// Where the `[[stage_in]]` attributes of a kernel or a patch come from.
struct StageInput {
  /// What picks the element, directly or through an index: a coordinate of the thread's position,
  /// or something of the patch.
  enum class Step : uint8_t {
    Constant,
    X,
    Y,
    XIndexed,
    YIndexed,
    Instance,
    Patch,
    ControlPoint,
    ControlPointIndexed,
  };
  struct Attribute {
    /// A case of `MTLAttributeFormat`, such as `float3`.
    std::string format;
    uint32_t offset = 0;
    uint32_t bufferIndex = 0;
  };
  struct Layout {
    uint32_t stride = 0;
    Step step = Step::X;
  };

  /// By `[[attribute(n)]]`.
  std::map<uint32_t, Attribute> attributes;
  /// By buffer index.
  std::map<uint32_t, Layout> layouts;
  uint32_t indexBufferIndex = 0;
  uint32_t indexBytes = 2;
};

struct Options {
  Target target = Target::Spirv;
  /// By name or decimal index. A value is text such as `true`, `-3`, `0x10`, `1.5` or `1,2,3`.
  std::map<std::string, std::string> constants;
  UnsetConstants unsetConstants = UnsetConstants::Specialize;
  /// Without it the size is specialization constants 0, 1 and 2.
  std::optional<std::array<uint32_t, 3>> threadgroupSize;
  /// Bytes of `[[threadgroup(n)]]`, by n. The others are specialization constants 16 + n.
  std::map<uint32_t, uint32_t> threadgroupMemory;
  /// For `dispatchThreads`: the grid need not be a multiple of the threadgroup.
  bool exactGrid = false;
  /// Lets the host split a grid into several dispatches, each with its first threadgroup's
  /// position.
  bool dispatchBase = false;
  /// The subgroup size that the host promises, which makes SIMD-group operations native. Under
  /// `simdWidth`, only reductions use the subgroups.
  std::optional<uint32_t> subgroupSize;
  /// The lanes of a Metal SIMD-group. Only tests change it, as no CPU driver has 32 lanes.
  uint32_t simdWidth = 32;
  /// What the device lists. With a `subgroupSize` of 32, SIMD-group matrices use those that fit.
  std::vector<CooperativeMatrixShape> cooperativeMatrices;
  /// Uses them on narrower subgroups too. Only tests do, as each subgroup repeats the whole work.
  bool narrowMatrices = false;
  /// The host's promise that the device rounds `half` to nearest even without being asked.
  bool roundsToNearest = false;
  /// Without one, the output uses whichever features suit the shader.
  std::optional<DeviceProfile> profile;
  /// Indices of the `[[buffer(n)]]` that the host binds at any multiple of 4 bytes.
  std::set<uint32_t> unalignedBuffers;
  /// Makes uniform buffers of the `constant` buffers that have a bounded size of at most 16 KiB.
  bool uniformBuffers = false;
  /// Indices of the `[[sampler(n)]]` that the host creates with pixel coordinates.
  std::set<uint32_t> pixelCoordinateSamplers;
  /// Cases of `MTLPixelFormat` for writable textures, by name or decimal index.
  std::map<std::string, std::string> textureFormats;
  /// The samples of a pixel. Without it framebuffer fetch takes there to be one.
  std::optional<uint32_t> sampleCount;
  StageInput stageInput;
  TessellationOptions tessellation;
  /// In pixels. Without it the size is specialization constants 5 and 6.
  std::optional<std::array<uint32_t, 2>> tileSize;
  /// The colour attachments that hold an explicit imageblock, one for each 16 bytes.
  std::vector<uint32_t> imageblockAttachments{7, 6, 5, 4, 3, 2, 1, 0};
  /// Metal's `payloadMemoryLength`. Without it the payload is as long as its declared type.
  std::optional<uint32_t> payloadLength;
  /// The names of a fragment function's inputs that a mesh function writes for each primitive.
  /// Without it they are those that the library's functions write in no other way.
  std::optional<std::set<std::string, std::less<>>> perPrimitive;
  /// Leaves no sample with implicit derivatives in a loop that threads leave in different turns.
  bool explicitLoopSamples = false;
  /// Gives, for a fragment function, a vertex shader that feeds it over the whole viewport.
  bool passthrough = false;
  /// Reads and writes buffers by scalars, even where a vector is proven to be aligned.
  bool wordAccess = false;
  /// Fills `Translation::lineMap` and `Diagnostic::airLine`. The code stays the same.
  bool lineMap = false;
  /// The visible and intersection functions that tables may hold. Without it, all that there are.
  std::optional<std::vector<std::string>> linkedFunctions;
  EffectOptions effect;
  /// Only for `Target::Wgsl`.
  WebGpuOptions webgpu;

  bool flipY = true;
  bool validate = true;
  BindingLayout kernelBindings;
  BindingLayout vertexBindings;
  BindingLayout fragmentBindings{.set = 1};
  BindingLayout meshBindings;
  BindingLayout objectBindings{.set = 2};
};

/// Reads the options in the form that the JavaScript API takes. An unknown key is an error.
Result<Options> parseOptions(std::string_view json);

} // namespace metal2vulkan
