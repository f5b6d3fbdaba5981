#include "dawn.h"

#include "dawn_job.h"
#include "files.h"
#include "metal2vulkan/library.h"

namespace metal2vulkan::differential {
namespace {

using Json = nlohmann::json;
using reference::Bytes;

/// Dawn and its driver keep some memory for each pipeline.
constexpr unsigned kJobsPerProcess = 400;

class DawnRunner {
public:
  DawnRunner(const DeviceSettings& settings, const Options& options, bool withF16)
      : settings_(settings), options_(options), withF16_(withF16) {}

  std::vector<Bytes> run(const Entry& entry, reference::Kernel& kernel,
                         const reference::Dispatch& dispatch) {
    Arguments arguments(kernel, dispatch, options_);
    Message job = dawnJobOf(entry, kernel, dispatch, arguments);
    open(entry);
    job.json["library"] = libraries_;
    Message reply = perform(std::move(job));
    if (reply.json.contains("declined"))
      throw Declined(reply.json.at("declined").get<std::string>());
    if (reply.json.contains("error"))
      throw std::runtime_error(reply.json.at("error").get<std::string>());

    auto blob = reply.blobs.begin();
    for (harness::Buffer& buffer : arguments.resources.buffers)
      buffer.data = std::move(*blob++);
    for (harness::Texture& texture : arguments.resources.textures)
      texture.data = std::move(*blob++);
    std::vector<Bytes> results = arguments.results();
    // WGSL has no such output, and the translator warns of that.
    for (const Arguments::Variable& output : arguments.outputs)
      if (output.parameter.attribute == "point_size")
        results[output.buffer] = kernel.run(dispatch).buffers[output.buffer];
    return results;
  }

private:
  void open(const Entry& entry) {
    if (file_ == entry.bytes)
      return;
    Result<Library> library = Library::open(*entry.bytes);
    if (!library)
      throw std::runtime_error(library.error().message);
    library_ = std::move(*library);
    file_ = entry.bytes;
    ++libraries_;
  }

  Message perform(Message job) {
    if (jobs_++ % kJobsPerProcess == 0)
      child_.reset();
    if (!child_)
      child_.emplace(std::vector<std::string>{
          "node", METAL2VULKAN_DIFFERENTIAL "/../webgpu/tools/differential-device.js",
          withF16_ ? "f16" : "no-f16"});
    try {
      Message reply = child_->ask(std::move(job));
      while (reply.json.contains("function"))
        reply = child_->ask({answer(reply.json), {}});
      return reply;
    } catch (const std::exception&) {
      child_.reset();
      throw;
    }
  }

  Json answer(const Json& question) {
    const std::string name = question.at("function");
    if (!question.contains("options")) {
      const Result<std::string> signature = library_->describe(name);
      return signature ? Json{{"value", Json::parse(*signature)}}
                       : refusal({&signature.error(), 1});
    }
    Result<Options> options = parseOptions(question.at("options").dump());
    if (!options)
      return refusal({&options.error(), 1});
    options->simdWidth = options_.simdWidth;
    options->subgroupSize = options_.subgroupSize;
    const Translation translation = library_->translate(name, *options);
    if (!translation.ok)
      return refusal(translation.diagnostics);
    if (!settings_.dump.empty() && options->target == Target::Wgsl) {
      const std::string stem = settings_.dump / std::filesystem::path(name).filename();
      replaceFile(stem + ".wgsl", translation.text);
      replaceFile(stem + ".json", translation.reflection);
    }
    return {{"value",
             {{"code", translation.text},
              {"reflection", Json::parse(translation.reflection)},
              {"diagnostics", Json::parse(toJson(translation.diagnostics))}}}};
  }

  static Json refusal(std::span<const Diagnostic> diagnostics) {
    return {{"diagnostics", Json::parse(toJson(diagnostics))}};
  }

  DeviceSettings settings_;
  Options options_;
  bool withF16_;
  std::shared_ptr<const std::string> file_;
  std::optional<Library> library_;
  unsigned libraries_ = 0;
  unsigned jobs_ = 0;
  std::optional<Child> child_;
};

} // namespace

CheckSettings checkingOnDawn(const DeviceSettings& settings, bool withF16) {
  const Result<Options> options = parseOptions(settings.options);
  if (!options)
    throw std::invalid_argument(options.error().message);
  const auto runner = std::make_shared<DawnRunner>(settings, *options, withF16);
  return {.host = {options->simdWidth, options->exactGrid, /*hasNarrowSamples=*/true},
          .runner = std::bind_front(&DawnRunner::run, runner)};
}

} // namespace metal2vulkan::differential
