#include "metal2vulkan/c.h"

#include "metal2vulkan/library.h"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

struct M2vLibrary {
  metal2vulkan::Library library;
};

namespace metal2vulkan {
namespace {

/// A result with all that it points to.
class Reply : public M2vResult {
public:
  explicit Reply(Translation translation)
      : M2vResult{}, translation_(std::move(translation)),
        diagnostics_(toJson(translation_.diagnostics)) {
    diagnostics = diagnostics_.c_str();
    if (!translation_.ok)
      return;
    ok = 1;
    json = translation_.reflection.empty() ? nullptr : translation_.reflection.c_str();
    for (const auto [air, output] : translation_.lineMap)
      lineMap_.push_back({air, output});
    lineMap = lineMap_.data();
    lineMapCount = lineMap_.size();
    if (!translation_.words.empty()) {
      code = translation_.words.data();
      codeSize = std::span(translation_.words).size_bytes();
    } else if (!translation_.text.empty()) {
      code = translation_.text.c_str();
      codeSize = translation_.text.size();
    }
  }

  explicit Reply(Pipeline pipeline)
      : Reply(Translation{.ok = pipeline.ok,
                          .reflection = std::move(pipeline.layout),
                          .diagnostics = std::move(pipeline.diagnostics)}) {
    if (!pipeline.ok)
      return;
    vertex_ = std::make_unique<Reply>(std::move(pipeline.vertex));
    fragment_ = std::make_unique<Reply>(std::move(pipeline.fragment));
    vertex = vertex_.get();
    fragment = fragment_.get();
  }

private:
  const Translation translation_;
  const std::string diagnostics_;
  std::vector<M2vLinePair> lineMap_;
  std::unique_ptr<Reply> vertex_;
  std::unique_ptr<Reply> fragment_;
};

const M2vResult* answer(std::string json) {
  return new Reply(Translation{.ok = true, .reflection = std::move(json)});
}

const M2vResult* refusal(const Diagnostic& error) {
  return new Reply(Translation{.diagnostics = {error}});
}

Diagnostic wrongCall(const char* message) { return {.code = "invalid-option", .message = message}; }

std::string copyOf(M2vInput input) {
  const auto* first = static_cast<const char*>(input.bytes);
  return {first, first + input.size};
}

Result<LinkedFunction> readArguments(M2vLibrary* library, const char* function,
                                     const char* optionsJson) {
  if (!library || !function)
    return wrongCall("the library or the function's name is null");
  Result<Options> options = parseOptions(optionsJson ? optionsJson : "{}");
  if (!options)
    return options.error();
  return LinkedFunction{&library->library, function, std::move(*options)};
}

} // namespace
} // namespace metal2vulkan

using namespace metal2vulkan;

const M2vResult* m2vOpen(const void* bytes, size_t size, uint32_t flags, M2vLibrary** library) {
  const M2vInput input{bytes, size};
  return m2vOpenLinked(&input, 1, flags, library);
}

const M2vResult* m2vOpenLinked(const M2vInput* inputs, size_t count, uint32_t flags,
                               M2vLibrary** library) {
  if (!library)
    return refusal(wrongCall("the place for the library is null"));
  *library = nullptr;
  if (!inputs || count == 0)
    return refusal(wrongCall("there is no input"));
  const std::span all(inputs, count);
  if (std::ranges::any_of(all, [](M2vInput input) { return !input.bytes && input.size != 0; }))
    return refusal(wrongCall("the bytes are null"));
  if ((flags & ~M2V_OPEN_SKIP_HASHES) != 0)
    return refusal(wrongCall("the flags hold an unknown bit"));
  OpenOptions options{.checkHashes = (flags & M2V_OPEN_SKIP_HASHES) == 0};
  for (const M2vInput input : all.subspan(1))
    options.libraries.push_back(copyOf(input));
  Result<Library> opened = Library::open(copyOf(all.front()), std::move(options));
  if (!opened)
    return refusal(opened.error());
  *library = new M2vLibrary{std::move(*opened)};
  return answer(toJson((*library)->library.functions()));
}

const M2vResult* m2vDescribe(M2vLibrary* library, const char* function) {
  const Result<LinkedFunction> call = readArguments(library, function, nullptr);
  if (!call)
    return refusal(call.error());
  Result<std::string> signature = call->library->describe(call->name);
  return signature ? answer(std::move(*signature)) : refusal(signature.error());
}

const M2vResult* m2vDisassemble(M2vLibrary* library, const char* function) {
  const Result<LinkedFunction> call = readArguments(library, function, nullptr);
  if (!call)
    return refusal(call.error());
  Result<std::string> text = call->library->disassemble(call->name);
  if (!text)
    return refusal(text.error());
  return new Reply(Translation{.ok = true, .text = std::move(*text)});
}

const M2vResult* m2vTranslate(M2vLibrary* library, const char* function, const char* options) {
  const Result<LinkedFunction> call = readArguments(library, function, options);
  if (!call)
    return refusal(call.error());
  return new Reply(call->library->translate(call->name, call->options));
}

const M2vResult* m2vLink(M2vLibrary* vertexLibrary, const char* vertexFunction,
                         const char* vertexOptions, M2vLibrary* fragmentLibrary,
                         const char* fragmentFunction, const char* fragmentOptions) {
  const Result<LinkedFunction> vertex = readArguments(vertexLibrary, vertexFunction, vertexOptions);
  if (!vertex)
    return refusal(vertex.error());
  const Result<LinkedFunction> fragment =
      readArguments(fragmentLibrary, fragmentFunction, fragmentOptions);
  if (!fragment)
    return refusal(fragment.error());
  return new Reply(Library::link(*vertex, *fragment));
}

void m2vFreeResult(const M2vResult* result) { delete static_cast<const Reply*>(result); }

void m2vClose(M2vLibrary* library) { delete library; }
