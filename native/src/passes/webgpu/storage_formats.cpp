#include "ir/texture_access.h"
#include "passes/webgpu/passes.h"

namespace metal2vulkan::passes::webgpu {
namespace {

constexpr std::string_view kCore;
constexpr std::string_view kTier1 = "texture-formats-tier1";
constexpr std::string_view kTier2 = "texture-formats-tier2";

struct Format {
  std::string_view name;
  std::string_view feature;
  /// For both reading and writing, which some formats never allow.
  std::optional<std::string_view> readWriteFeature = std::nullopt;
};

constexpr Format kFormats[] = {{"r32float", kCore, kCore},
                               {"r32uint", kCore, kCore},
                               {"r32sint", kCore, kCore},
                               {"rg32float", kCore},
                               {"rg32uint", kCore},
                               {"rg32sint", kCore},
                               {"rgba32float", kCore, kTier2},
                               {"rgba32uint", kCore, kTier2},
                               {"rgba32sint", kCore, kTier2},
                               {"rgba16float", kCore, kTier2},
                               {"rgba16uint", kCore, kTier2},
                               {"rgba16sint", kCore, kTier2},
                               {"rgba8unorm", kCore, kTier2},
                               {"rgba8uint", kCore, kTier2},
                               {"rgba8sint", kCore, kTier2},
                               {"rgba8snorm", kCore},
                               {"bgra8unorm", "bgra8unorm-storage"},
                               {"r8unorm", kTier1, kTier2},
                               {"r8uint", kTier1, kTier2},
                               {"r8sint", kTier1, kTier2},
                               {"r16float", kTier1, kTier2},
                               {"r16uint", kTier1, kTier2},
                               {"r16sint", kTier1, kTier2},
                               {"r8snorm", kTier1},
                               {"r16unorm", kTier1},
                               {"r16snorm", kTier1},
                               {"rg8unorm", kTier1},
                               {"rg8snorm", kTier1},
                               {"rg8uint", kTier1},
                               {"rg8sint", kTier1},
                               {"rg16unorm", kTier1},
                               {"rg16snorm", kTier1},
                               {"rg16float", kTier1},
                               {"rg16uint", kTier1},
                               {"rg16sint", kTier1},
                               {"rgba16unorm", kTier1},
                               {"rgba16snorm", kTier1},
                               {"rgb10a2unorm", kTier1},
                               {"rgb10a2uint", kTier1},
                               {"rg11b10ufloat", kTier1}};

/// Metal's names differ from WebGPU's in their capitals, and in one letter.
const Format* findFormat(llvm::StringRef given) {
  const llvm::StringRef name = given == "rg11b10Float" ? "rg11b10ufloat" : given;
  const auto* format =
      llvm::find_if(kFormats, [&](const Format& it) { return name.equals_insensitive(it.name); });
  return format == std::end(kFormats) ? nullptr : format;
}

ir::SampleType sampleTypeOf(const Format& format) {
  if (format.name.ends_with("uint"))
    return ir::SampleType::Uint;
  return format.name.ends_with("sint") ? ir::SampleType::Sint : ir::SampleType::Float;
}

Failure chooseStorageFormat(ir::Resource& texture, bool readsAndWrites, const Options& options) {
  const auto& formats = options.textureFormats;
  auto given = formats.find(texture.name);
  if (given == formats.end() && texture.metalIndex)
    given = formats.find(std::to_string(*texture.metalIndex));
  if (given == formats.end())
    return makeError(code::kFormatRequired,
                     "WGSL must know the format of the writable texture '" + texture.name + "'",
                     "give it in the option textureFormats");
  const Format* format = findFormat(given->second);
  if (!format || (readsAndWrites && !format->readWriteFeature))
    return lacks(llvm::Twine(format ? "read_write" : "writable") + " textures of the format " +
                     given->second + ", as '" + texture.name + "' would be",
                 "choose another format");
  if (sampleTypeOf(*format) != texture.sampleType)
    return makeError(code::kInvalidOption, "the format " + given->second +
                                               " does not suit the texels of '" + texture.name +
                                               "'");
  texture.webgpu.format = format->name;
  texture.webgpu.formatFeature = readsAndWrites ? *format->readWriteFeature : format->feature;
  return std::nullopt;
}

} // namespace

Failure chooseStorageFormats(ir::Module& module, const Options& options) {
  struct Uses {
    bool any = false;
    bool reads = false;
    bool writes = false;
  };
  std::vector<Uses> uses(module.resources.size());
  ir::walk(module, [&](const ir::Instruction& access) {
    if (!ir::takesTexture(access))
      return;
    Uses& own = uses[access.operands[0]->resource().id];
    own = {true, own.reads || access.op == ir::Op::ReadTexel,
           own.writes || access.op == ir::Op::WriteTexel};
  });
  for (const auto [texture, own] : llvm::zip(module.resources, uses))
    if (own.any && texture.storageImage)
      if (Failure failure = chooseStorageFormat(texture, own.reads && own.writes, options))
        return failure;
  return std::nullopt;
}

} // namespace metal2vulkan::passes::webgpu
