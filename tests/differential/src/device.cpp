#include "device.h"

#include "files.h"
#include "harness/gpu.h"
#include "metal2vulkan/library.h"

#include <algorithm>
#include <sstream>
#include <utility>

namespace metal2vulkan::differential {
namespace {

using reference::Bytes;
using reference::Role;

Options optionsOf(const DeviceSettings& settings) {
  Result<Options> options = parseOptions(settings.options);
  if (!options)
    throw std::invalid_argument(options.error().message);
  return *options;
}

std::vector<harness::Lane> lanesOf(const reference::FunctionConstant& constant,
                                   const std::vector<uint64_t>& bits) {
  std::vector<harness::Lane> lanes;
  const bool isSigned =
      !constant.typeName.starts_with('u') && !constant.typeName.starts_with("bool");
  for (const uint64_t lane : bits)
    if (isReal(constant.type.scalar))
      lanes.emplace_back(decodeReal(constant.type.scalar, lane));
    else
      lanes.emplace_back(isSigned ? reference::signExtend(lane, constant.type.bits)
                                  : static_cast<int64_t>(lane));
  return lanes;
}

std::string textOf(const reference::FunctionConstant& constant,
                   const std::vector<harness::Lane>& lanes) {
  std::ostringstream text;
  text.precision(17);
  for (const harness::Lane& lane : lanes) {
    text << (&lane == lanes.data() ? "" : ",");
    if (const auto* real = std::get_if<double>(&lane))
      text << *real;
    else if (constant.typeName.starts_with("bool"))
      text << (std::get<int64_t>(lane) != 0 ? "true" : "false");
    else if (constant.typeName.starts_with('u'))
      text << static_cast<uint64_t>(std::get<int64_t>(lane));
    else
      text << std::get<int64_t>(lane);
  }
  return text.str();
}

harness::Texture textureOf(const std::string& type, const reference::TextureShape& shape,
                           const Bytes& texels) {
  const auto mentions = [&](std::string_view word) { return type.find(word) != std::string::npos; };
  harness::Texture texture;
  texture.format = mentions("<u")
                       ? "rgba32Uint"
                       : (mentions("<int") || mentions("<short") ? "rgba32Sint" : "rgba32Float");
  for (const auto& [word, dimension] : {std::pair{"1d", harness::Dimension::D1},
                                        {"3d", harness::Dimension::D3},
                                        {"cube", harness::Dimension::Cube},
                                        {"buffer", harness::Dimension::Buffer}})
    if (mentions(word))
      texture.dimension = dimension;
  texture.size = shape.size;
  texture.layers = mentions("cube") ? shape.layers / 6 : shape.layers;
  texture.levels = shape.levels;
  texture.data = texels;
  return texture;
}

harness::Sampler samplerOf(uint64_t state) {
  constexpr const char* addressModes[] = {"clamp_to_border", "clamp_to_edge", "repeat",
                                          "mirrored_repeat"};
  constexpr const char* filters[] = {"none", "nearest", "linear"};
  harness::Sampler sampler;
  for (size_t axis = 0; axis < 3; ++axis)
    sampler.addressMode.at(axis) = addressModes[(state >> (3 * axis)) & 3];
  sampler.magFilter = filters[1 + ((state >> 9) & 1)];
  sampler.minFilter = filters[1 + ((state >> 11) & 1)];
  sampler.mipFilter = filters[((state >> 13) & 3) % 3];
  return sampler;
}

/// A dispatch of the reference as the harness takes it.
struct Job {
  Job(reference::Kernel& kernel, const reference::Dispatch& given, bool exactGrid) {
    dispatch.threadgroupSize = given.threadgroupSize;
    for (size_t axis = 0; axis < 3; ++axis)
      dispatch.threadgroups.at(axis) = given.grid.at(axis) / given.threadgroupSize.at(axis);
    if (exactGrid)
      dispatch.threads = given.grid;
    for (const Bytes& bytes : given.buffers)
      resources.buffers.push_back({bytes, {}});
    for (const auto& [place, target] : given.pointers)
      resources.buffers[place.buffer].pointers[place.offset] = {target.buffer, target.offset};
    for (const reference::FunctionConstant& constant : kernel.signature().constants)
      if (const auto found = given.constants.find(constant.index); found != given.constants.end())
        dispatch.kernel.constants[constant.name] = lanesOf(constant, found->second);
    const auto slots = kernel.slots(given.constants);
    for (const auto& [number, argument] : given.arguments)
      if (const auto slot = slots[number])
        bind(kernel.signature().parameters[number], *slot, static_cast<uint32_t>(argument),
             argument, given);
  }

  void bind(const reference::Parameter& parameter, uint32_t slot, uint32_t number, uint64_t state,
            const reference::Dispatch& given) {
    if (parameter.role == Role::Buffer) {
      dispatch.kernel.buffers[slot] = {number, 0};
    } else if (parameter.role == Role::Threadgroup) {
      dispatch.threadgroupMemory[slot] = number;
    } else if (parameter.role == Role::Sampler) {
      dispatch.kernel.samplers[slot] = samplerOf(state);
    } else if (parameter.role == Role::Texture) {
      dispatch.kernel.textures[slot] = resources.textures.size();
      resources.textures.push_back(
          textureOf(parameter.element.typeName, given.textures.at(number), given.buffers[number]));
      textureBuffers.push_back(number);
    }
  }

  std::vector<Bytes> takeResults() {
    std::vector<Bytes> buffers;
    for (harness::Buffer& buffer : resources.buffers)
      buffers.push_back(std::move(buffer.data));
    for (size_t texture = 0; texture < textureBuffers.size(); ++texture)
      buffers[textureBuffers[texture]] = std::move(resources.textures[texture].data);
    return buffers;
  }

  harness::Dispatch dispatch;
  harness::Resources resources;
  /// The reference's buffer for each texture.
  std::vector<uint32_t> textureBuffers;
};

harness::Gpu& gpu() {
  // Never destroyed: the driver's own static objects may go first.
  static auto* const device = new harness::Gpu();
  return *device;
}

class VulkanRunner {
public:
  explicit VulkanRunner(const DeviceSettings& settings)
      : settings_(settings), options_(optionsOf(settings)) {}

  std::vector<Bytes> run(const Entry& entry, reference::Kernel& kernel,
                         const reference::Dispatch& dispatch) {
    Job job(kernel, dispatch, options_.exactGrid);
    std::map<std::string, std::string> folded;
    for (const reference::FunctionConstant& constant : kernel.signature().constants)
      if (dispatch.constants.contains(constant.index))
        folded[std::to_string(constant.index)] =
            textOf(constant, job.dispatch.kernel.constants[constant.name]);
    const Translation* translation =
        settings_.foldConstants ? nullptr : &translate(entry, std::nullopt);
    if (translation == nullptr ||
        (!translation->ok && errorOf(*translation).code == "constant-required"))
      translation = &translate(entry, folded);
    if (!translation->ok)
      refuse(errorOf(*translation));
    job.dispatch.kernel.code = translation->words;
    job.dispatch.kernel.reflection = translation->reflection;
    if (!settings_.dump.empty())
      dump(entry, *translation);
    try {
      gpu().run(job.dispatch, job.resources);
    } catch (const harness::Error& error) {
      if (error.kind() == harness::Error::Kind::Unsupported)
        throw Declined(std::string("beyond the device: ") + error.what());
      throw;
    }
    return job.takeResults();
  }

private:
  using Constants = std::optional<std::map<std::string, std::string>>;

  static const Diagnostic& errorOf(const Translation& translation) {
    return *std::ranges::find(translation.diagnostics, Severity::Error, &Diagnostic::severity);
  }

  /// Only a refusal by design leaves the kernel merely uncompared.
  [[noreturn]] static void refuse(const Diagnostic& error) {
    if (error.code.starts_with("internal") || error.code.starts_with("invalid"))
      throw std::runtime_error(error.code + ": " + error.message);
    throw Declined("refused as " + error.code + ": " + error.message);
  }

  void open(const Entry& entry) {
    std::string bytes = *entry.bytes;
    if (settings_.tamperWithInput)
      settings_.tamperWithInput(bytes);
    Result<Library> library = Library::open(std::move(bytes));
    if (!library)
      refuse(library.error());
    library_ = std::move(*library);
    file_ = entry.bytes;
    function_.clear();
  }

  const Translation& translate(const Entry& entry, const Constants& constants) {
    if (file_ != entry.bytes)
      open(entry);
    if (std::exchange(function_, entry.source.name) != entry.source.name)
      translations_.clear();
    if (const auto found = translations_.find(constants); found != translations_.end())
      return found->second;
    Options options = options_;
    if (constants) {
      options.constants = *constants;
      options.unsetConstants = UnsetConstants::Undefined;
    }
    Translation translation = library_->translate(entry.source.name, options);
    if (settings_.tamperWithOutput)
      settings_.tamperWithOutput(translation.words);
    return translations_[constants] = std::move(translation);
  }

  void dump(const Entry& entry, const Translation& translation) const {
    const std::string stem = settings_.dump / std::filesystem::path(entry.source.name).filename();
    replaceFile(stem + ".spv", {reinterpret_cast<const char*>(translation.words.data()),
                                4 * translation.words.size()});
    replaceFile(stem + ".json", translation.reflection);
  }

  DeviceSettings settings_;
  Options options_;
  std::shared_ptr<const std::string> file_;
  std::optional<Library> library_;
  std::string function_;
  std::map<Constants, Translation> translations_;
};

} // namespace

HostState hostStateOf(const DeviceSettings& settings) {
  const Options options = optionsOf(settings);
  return {options.simdWidth, options.exactGrid};
}

Runner runnerOnVulkan(const DeviceSettings& settings) {
  return std::bind_front(&VulkanRunner::run, std::make_shared<VulkanRunner>(settings));
}

} // namespace metal2vulkan::differential
