#include "webgpu_options.h"

#include "ir/webgpu.h"

namespace metal2vulkan {
namespace {

/// `names` lists the enumerators in their order.
template <typename Enum> auto into(Enum& field, std::vector<llvm::StringRef> names) {
  return [&field, names = std::move(names)](const OptionValue& value) {
    field = static_cast<Enum>(value.choice(names));
  };
}

auto intoLevel(float& level) {
  return [&level](const OptionValue& value) {
    const double number = value.json().getAsNumber().value_or(-1);
    if (number < 0)
      value.reject("a number that is not negative");
    level = static_cast<float>(std::min(number, 32.0));
  };
}

SamplerState readSampler(const OptionValue& value) {
  SamplerState state{.maxLevel = 32};
  state.address.fill(SamplerState::Address::Edge);
  const auto readAddress = [&](const OptionValue& modes) {
    const std::vector<OptionValue> axes = modes.items();
    if (axes.size() != state.address.size())
      return modes.reject("three address modes");
    for (const auto [mode, axis] : llvm::zip(state.address, axes))
      into(mode, {"clamp_to_border", "clamp_to_edge", "repeat", "mirrored_repeat"})(axis);
  };
  value.fields(
      {{"addressMode", readAddress},
       {"magFilter", into(state.magnification, {"nearest", "linear"})},
       {"minFilter", into(state.minification, {"nearest", "linear"})},
       {"mipFilter", into(state.mip, {"none", "nearest", "linear"})},
       {"compare",
        into(state.compare, {"none", "less", "less_or_equal", "greater", "greater_or_equal",
                             "equal", "not_equal", "always", "never"})},
       {"minLod", intoLevel(state.minLevel)},
       {"maxLod", intoLevel(state.maxLevel)},
       {"borderColor", into(state.border, {"transparent_black", "opaque_black", "opaque_white"})}});
  return state;
}

void readSamplers(const OptionValue& value, WebGpuOptions& options) {
  for (const auto& [key, state] : value.members()) {
    uint32_t slot = 0;
    if (key.getAsInteger(10, slot))
      value.reject("keyed by the n of [[sampler(n)]], not by '" + key + "'");
    options.samplers[slot] = readSampler(state);
  }
}

void readSharedBuffers(const OptionValue& value, WebGpuOptions& options) {
  std::set<uint32_t> seen;
  for (const OptionValue& item : value.items())
    for (const uint32_t slot : options.sharedBuffers.emplace_back(item.slots()))
      if (!seen.insert(slot).second)
        value.reject("lists that have no index in common");
}

void readFeatures(const OptionValue& value, WebGpuOptions& options) {
  auto& features = options.features.emplace();
  for (const OptionValue& item : value.items())
    features.insert(item.text());
}

void readLimits(const OptionValue& value, WebGpuOptions& options) {
  for (const auto& [name, limit] : value.members()) {
    const std::optional<uint64_t> number = limit.json().getAsUINT64();
    if (!number)
      limit.reject("a whole number that is not negative");
    options.limits[name.str()] = number.value_or(0);
  }
}

void readInterpolation(const OptionValue& value, WebGpuOptions& options) {
  const std::vector<llvm::StringRef> names(ir::kInterpolations.begin(), ir::kInterpolations.end());
  for (const auto& [key, name] : value.members())
    options.interpolation[key.str()] = names[name.choice(names)];
}

} // namespace

void readWebGpuOptions(const OptionValue& value, Options& options) {
  WebGpuOptions& own = options.webgpu;
  const auto with = [&](void (*read)(const OptionValue&, WebGpuOptions&)) {
    return [&own, read](const OptionValue& field) { read(field, own); };
  };
  value.fields(
      {{"features", with(readFeatures)},
       {"limits", with(readLimits)},
       {"sharedBuffers", with(readSharedBuffers)},
       {"packedBuffers", [&](const OptionValue& list) { own.packedBuffers = list.slots(); }},
       {"unfilterableTextures",
        [&](const OptionValue& list) { own.unfilterableTextures = list.slots(); }},
       {"samplers", with(readSamplers)},
       {"interpolation", with(readInterpolation)}});
}

} // namespace metal2vulkan
