#include "device.h"

#include "arguments.h"
#include "draws.h"
#include "files.h"
#include "harness/gpu.h"
#include "metal2vulkan/library.h"

#include <algorithm>
#include <utility>

#include <spirv/unified1/spirv.hpp11>

namespace metal2vulkan::differential {
namespace {

using reference::Bytes;

Options optionsOf(const DeviceSettings& settings) {
  Result<Options> options = parseOptions(settings.options);
  if (!options)
    throw std::invalid_argument(options.error().message);
  return *options;
}

harness::Gpu& gpu() {
  // Never destroyed: the driver's own static objects may go first.
  static auto* const device = new harness::Gpu();
  return *device;
}

std::string bytesOf(const std::vector<uint32_t>& words) {
  return {reinterpret_cast<const char*>(words.data()), 4 * words.size()};
}

std::vector<Bytes> runKernel(const reference::Dispatch& given, Arguments& arguments,
                             const Options& options) {
  harness::Dispatch dispatch{.kernel = arguments.function,
                             .threadgroupSize = given.threadgroupSize,
                             .threadgroupMemory = arguments.threadgroupMemory};
  for (size_t axis = 0; axis < 3; ++axis)
    dispatch.threadgroups.at(axis) = given.grid.at(axis) / given.threadgroupSize.at(axis);
  if (options.exactGrid)
    dispatch.threads = given.grid;
  if (dispatch.kernel.reflection.contains("\"dispatch_base\""))
    dispatch.maxThreadgroupsAtOnce = 1;
  gpu().run(dispatch, arguments.resources);
  return arguments.results();
}

void addFormats(const reference::Member& member, const std::string& path,
                std::map<std::string, std::string>& formats) {
  if (const std::string& type = member.typeName;
      type.starts_with("texture") && type.contains("write"))
    formats[path] = formatFor(type.substr(type.find('<') + 1));
  for (const reference::Member& inner : member.members)
    addFormats(inner, path + "." + inner.name, formats);
}

std::map<std::string, std::string>
formatsOfWritableTextures(const reference::Signature& signature) {
  std::map<std::string, std::string> formats;
  for (const reference::Parameter& parameter : signature.parameters)
    addFormats(parameter.element, parameter.element.name, formats);
  return formats;
}

/// Sets a hint, which changes no result.
void forbidUnrolling(std::vector<uint32_t>& words) {
  constexpr size_t kHeaderWords = 5;
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> 16)
    if (static_cast<spv::Op>(words[at] & 0xFFFF) == spv::Op::OpLoopMerge)
      words[at + 3] = static_cast<uint32_t>(spv::LoopControlMask::DontUnroll);
}

class VulkanRunner {
public:
  explicit VulkanRunner(const DeviceSettings& settings)
      : settings_(settings), options_(optionsOf(settings)) {}

  std::vector<Bytes> run(const Entry& entry, reference::Kernel& kernel,
                         const reference::Dispatch& dispatch) {
    std::map<std::string, std::string> folded;
    for (const reference::FunctionConstant& constant : kernel.signature().constants)
      if (const auto found = dispatch.constants.find(constant.index);
          found != dispatch.constants.end())
        folded[std::to_string(constant.index)] = textOf(constant, lanesOf(constant, found->second));
    Request request{.constants = settings_.foldConstants ? std::optional(folded) : std::nullopt};
    const Translation* translation = &translate(entry, request);
    if (isRefusedAs(*translation, "constant-required")) {
      request.constants = folded;
      translation = &translate(entry, request);
    }
    if (isRefusedAs(*translation, "feature-missing")) {
      request.textureFormats = formatsOfWritableTextures(kernel.signature());
      translation = &translate(entry, request);
    }
    if (!translation->ok)
      refuse(errorOf(*translation));
    if (!settings_.dump.empty())
      dump(entry, *translation);
    Arguments arguments(kernel, dispatch, options_);
    arguments.function.code = translation->words;
    arguments.function.reflection = translation->reflection;
    try {
      if (const auto& patch = kernel.signature().patch)
        return drawPatches(gpu(), *patch, dispatch, arguments);
      if (entry.source.stage == reference::Stage::Vertex)
        return drawVertices(gpu(), dispatch, arguments);
      if (entry.source.stage == reference::Stage::Fragment)
        return drawFragments(gpu(), dispatch, arguments);
      return runKernel(dispatch, arguments, options_);
    } catch (const harness::Error& error) {
      if (error.kind() == harness::Error::Kind::Unsupported)
        throw Declined(std::string("beyond the device: ") + error.what());
      throw;
    }
  }

  std::optional<uint64_t> fingerprint(const Entry& entry) {
    if (settings_.foldConstants)
      return std::nullopt;
    const Translation& translation = translate(entry, {});
    if (!translation.ok)
      return std::nullopt;
    const harness::DeviceInfo device = gpu().info();
    return mix(mix(hashOf(bytesOf(translation.words)), hashOf(translation.reflection)),
               mix(hashOf(device.name), device.subgroupSize));
  }

private:
  /// What a host adds to the options when the translator asks for it.
  struct Request {
    std::optional<std::map<std::string, std::string>> constants;
    std::map<std::string, std::string> textureFormats;

    auto operator<=>(const Request&) const = default;
  };

  static bool isRefusedAs(const Translation& translation, std::string_view code) {
    return !translation.ok && errorOf(translation).code == code;
  }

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

  const Translation& translate(const Entry& entry, const Request& request) {
    if (file_ != entry.bytes)
      open(entry);
    if (std::exchange(function_, entry.source.name) != entry.source.name)
      translations_.clear();
    if (const auto found = translations_.find(request); found != translations_.end())
      return found->second;
    Options options = options_;
    options.textureFormats.insert(request.textureFormats.begin(), request.textureFormats.end());
    if (request.constants) {
      options.constants = *request.constants;
      options.unsetConstants = UnsetConstants::Undefined;
    }
    Translation translation = library_->translate(entry.source.name, options);
    if (settings_.keepsLoops)
      forbidUnrolling(translation.words);
    if (settings_.tamperWithOutput)
      settings_.tamperWithOutput(translation.words);
    return translations_[request] = std::move(translation);
  }

  void dump(const Entry& entry, const Translation& translation) const {
    const std::string stem = settings_.dump / std::filesystem::path(entry.source.name).filename();
    replaceFile(stem + ".spv", bytesOf(translation.words));
    replaceFile(stem + ".json", translation.reflection);
  }

  DeviceSettings settings_;
  Options options_;
  std::shared_ptr<const std::string> file_;
  std::optional<Library> library_;
  std::string function_;
  std::map<Request, Translation> translations_;
};

} // namespace

CheckSettings checkingOnVulkan(const DeviceSettings& settings) {
  const Options options = optionsOf(settings);
  const auto runner = std::make_shared<VulkanRunner>(settings);
  return {.host = {options.simdWidth, options.exactGrid},
          .runner = std::bind_front(&VulkanRunner::run, runner),
          .fingerprint = std::bind_front(&VulkanRunner::fingerprint, runner)};
}

} // namespace metal2vulkan::differential
