#include "metal2vulkan/options.h"

#include "graphics_options.h"
#include "ir/interface.h"
#include "linking_options.h"
#include "profile.h"
#include "stage_options.h"
#include "support/option_value.h"
#include "webgpu_options.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace metal2vulkan {
namespace {

/// Metal's own limit.
constexpr uint32_t kMaxThreads = 1024;
/// The last one that has a specialization id for its length.
constexpr uint32_t kMaxThreadgroupIndex = ir::kFunctionConstantIds - ir::kThreadgroupLengthIds - 1;
// These are far beyond any device, and keep sums from overflowing.
constexpr uint32_t kMaxThreadgroupBytes = 1U << 20U;

auto into(bool& flag) {
  return [&flag](const OptionValue& value) { flag = value.boolean(); };
}

auto into(uint32_t& slot) {
  return [&slot](const OptionValue& value) { slot = value.slot(); };
}

auto into(std::set<uint32_t>& slots) {
  return [&slots](const OptionValue& value) { slots = value.slots(); };
}

auto into(BindingLayout& layout) {
  return [&layout](const OptionValue& value) {
    value.fields({{"set", into(layout.set)},
                  {"bufferBase", into(layout.bufferBase)},
                  {"textureBase", into(layout.textureBase)},
                  {"samplerBase", into(layout.samplerBase)},
                  {"constexprSamplerBase", into(layout.constexprSamplerBase)},
                  {"colorBase", into(layout.colorBase)},
                  {"extraBase", into(layout.extraBase)}});
  };
}

void readBindings(const OptionValue& value, Options& options) {
  value.fields({{"kernel", into(options.kernelBindings)},
                {"vertex", into(options.vertexBindings)},
                {"object", into(options.objectBindings)},
                {"mesh", into(options.meshBindings)},
                {"fragment", into(options.fragmentBindings)}});
}

void readTarget(const OptionValue& value, Options& options) {
  options.target = static_cast<Target>(value.choice({"spirv", "spvasm", "ir", "wgsl"}));
  // A default only: `uniformBuffers` comes later in the alphabet.
  options.uniformBuffers = options.target == Target::Wgsl;
}

void readUnsetConstants(const OptionValue& value, Options& options) {
  options.unsetConstants = static_cast<UnsetConstants>(value.choice({"specialize", "undefined"}));
}

std::string laneText(const OptionValue& lane) {
  const llvm::json::Value& json = lane.json();
  if (const auto text = json.getAsString())
    return text->str();
  if (const auto truth = json.getAsBoolean())
    return *truth ? "true" : "false";
  const auto real = json.getAsNumber();
  if (!real) {
    lane.reject("a boolean, a number, a string or an array of those");
    return {};
  }
  if (*real == 0)
    return std::signbit(*real) ? "-0" : "0";
  if (const auto whole = json.getAsUINT64())
    return std::to_string(*whole);
  if (const auto whole = *real < 0x1p63 ? json.getAsInteger() : std::nullopt)
    return std::to_string(*whole);
  llvm::SmallString<32> text;
  llvm::APFloat(*real).toString(text);
  return std::string(text);
}

void readConstants(const OptionValue& value, Options& options) {
  for (const auto& [name, constant] : value.members()) {
    const auto lanes = constant.json().getAsArray() ? constant.items() : std::vector{constant};
    options.constants[name.str()] = llvm::join(llvm::map_to_vector(lanes, laneText), ",");
  }
}

void readThreadgroupSize(const OptionValue& value, Options& options) {
  const std::vector<OptionValue> items = value.items();
  if (items.empty() || items.size() > 3)
    return value.reject("one, two or three numbers");
  std::array<uint32_t, 3> size{1, 1, 1};
  for (const auto [axis, item] : llvm::enumerate(items))
    size[axis] = item.number(1, kMaxThreads);
  if (size[0] * size[1] * size[2] > kMaxThreads)
    value.reject("at most " + llvm::Twine(kMaxThreads) + " threads in all, as in Metal");
  options.threadgroupSize = size;
}

void readThreadgroupMemory(const OptionValue& value, Options& options) {
  for (const auto& [key, bytes] : value.members()) {
    uint32_t index = 0;
    if (key.getAsInteger(10, index) || index > kMaxThreadgroupIndex)
      value.reject("keyed by the n of [[threadgroup(n)]], from 0 to " +
                   llvm::Twine(kMaxThreadgroupIndex) + ", not by '" + key + "'");
    options.threadgroupMemory[index] = bytes.number(0, kMaxThreadgroupBytes);
  }
}

void readSimdWidth(const OptionValue& value, Options& options) {
  const int64_t width = value.json().getAsInteger().value_or(0);
  if (!llvm::is_contained({4, 8, 16, 32}, width))
    return value.reject("4, 8, 16 or 32");
  options.simdWidth = static_cast<uint32_t>(width);
}

void readSubgroupSize(const OptionValue& value, Options& options) {
  const int64_t size = value.json().getAsInteger().value_or(0);
  if (!llvm::is_contained({4, 8, 16, 32, 64}, size))
    return value.reject("4, 8, 16, 32 or 64");
  options.subgroupSize = static_cast<uint32_t>(size);
}

void readCooperativeMatrices(const OptionValue& value, Options& options) {
  constexpr size_t kMembers = 9;
  const auto number = [](uint32_t& member) {
    return [&member](const OptionValue& given) { member = given.number(0, INT32_MAX); };
  };
  for (const OptionValue& item : value.items()) {
    CooperativeMatrixShape& shape = options.cooperativeMatrices.emplace_back();
    item.fields({{"MSize", number(shape.mSize)},
                 {"NSize", number(shape.nSize)},
                 {"KSize", number(shape.kSize)},
                 {"AType", number(shape.aType)},
                 {"BType", number(shape.bType)},
                 {"CType", number(shape.cType)},
                 {"ResultType", number(shape.resultType)},
                 {"saturatingAccumulation", into(shape.saturatingAccumulation)},
                 {"scope", number(shape.scope)}});
    if (item.members().size() != kMembers)
      item.reject("an object with each member of VkCooperativeMatrixPropertiesKHR from MSize on");
  }
}

void readDeviceProfile(const OptionValue& value, Options& options) {
  Result<DeviceProfile> profile = readProfile(value.json());
  if (!profile)
    return value.fail(profile.error());
  options.profile = std::move(*profile);
}

void readOptions(const OptionValue& root, Options& options) {
  const auto with = [&](void (*read)(const OptionValue&, Options&)) {
    return [&options, read](const OptionValue& value) { read(value, options); };
  };
  root.fields({{"target", with(readTarget)},
               {"constants", with(readConstants)},
               {"unsetConstants", with(readUnsetConstants)},
               {"threadgroupSize", with(readThreadgroupSize)},
               {"threadgroupMemory", with(readThreadgroupMemory)},
               {"exactGrid", into(options.exactGrid)},
               {"dispatchBase", into(options.dispatchBase)},
               {"subgroupSize", with(readSubgroupSize)},
               {"simdWidth", with(readSimdWidth)},
               {"cooperativeMatrices", with(readCooperativeMatrices)},
               {"narrowMatrices", into(options.narrowMatrices)},
               {"roundsToNearest", into(options.roundsToNearest)},
               {"profile", with(readDeviceProfile)},
               {"unalignedBuffers", into(options.unalignedBuffers)},
               {"uniformBuffers", into(options.uniformBuffers)},
               {"pixelCoordinateSamplers", into(options.pixelCoordinateSamplers)},
               {"textureFormats", with(readTextureFormats)},
               {"sampleCount", with(readSampleCount)},
               {"stageInput", with(readStageInput)},
               {"tessellation", with(readTessellation)},
               {"tileSize", with(readTileSize)},
               {"imageblockAttachments", with(readImageblockAttachments)},
               {"payloadLength", with(readPayloadLength)},
               {"perPrimitive", with(readPerPrimitive)},
               {"explicitLoopSamples", into(options.explicitLoopSamples)},
               {"passthrough", into(options.passthrough)},
               {"wordAccess", into(options.wordAccess)},
               {"lineMap", into(options.lineMap)},
               {"linkedFunctions", with(readLinkedFunctions)},
               {"effect", with(readEffect)},
               {"webgpu", with(readWebGpuOptions)},
               {"flipY", into(options.flipY)},
               {"validate", into(options.validate)},
               {"bindings", with(readBindings)}});
}

/// LLVM's parser recurses, and so would overflow the stack.
bool nestsTooDeeply(std::string_view json) {
  constexpr ptrdiff_t kMaxDepth = 100;
  ptrdiff_t depth = 0;
  bool inString = false;
  for (size_t at = 0; at < json.size() && depth <= kMaxDepth; ++at) {
    const char letter = json[at];
    if (letter == '\\')
      ++at;
    else if (letter == '"')
      inString = !inString;
    else if (!inString)
      depth += (letter == '[' || letter == '{' ? 1 : 0) - (letter == ']' || letter == '}' ? 1 : 0);
  }
  return depth > kMaxDepth;
}

} // namespace

Result<Options> parseOptions(std::string_view json) {
  if (nestsTooDeeply(json))
    return makeError(code::kInvalidOption, "the options nest too deeply");
  llvm::Expected<llvm::json::Value> parsed = llvm::json::parse(json);
  if (!parsed)
    return makeError(code::kInvalidOption,
                     "the options are not JSON: " + llvm::toString(parsed.takeError()));
  Options options;
  Failure failure;
  readOptions({*parsed, failure}, options);
  if (failure)
    return *failure;
  return options;
}

} // namespace metal2vulkan
