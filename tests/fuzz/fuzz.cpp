#include "fuzz.h"

#include "support/errors.h"

#include <llvm/Support/JSON.h>

#include <algorithm>
#include <cstdlib>

/// LLVM is built without the sanitizer, and would not unpoison what its inline functions poison.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "allow_user_poisoning=0"; }

namespace metal2vulkan::fuzz {
namespace {

void check(const Translation& translation) {
  requireJson(toJson(translation.diagnostics));
  if (translation.ok) {
    require(translation.words.empty() != translation.text.empty(), "a translation has no code");
    requireJson(translation.reflection);
  } else {
    require(!translation.diagnostics.empty(), "a refusal has no diagnostic");
    checkRefusal(translation.diagnostics.front());
  }
}

} // namespace

void require(bool holds, std::string_view otherwise) {
  if (holds)
    return;
  llvm::errs() << "finding: " << otherwise << '\n';
  std::abort();
}

void requireWithin(std::string_view part, std::string_view whole) {
  require(part.empty() || (part.begin() >= whole.begin() && part.end() <= whole.end()),
          "a view lies outside the input");
}

void requireJson(std::string_view text) {
  llvm::Expected<llvm::json::Value> parsed = llvm::json::parse(text);
  if (!parsed)
    require(false, "the output is not JSON: " + llvm::toString(parsed.takeError()));
}

void checkRefusal(const Diagnostic& error) {
  require(!error.code.empty() && !error.message.empty(), "a refusal does not say why");
  require(error.code != code::kInternalError, error.message);
  requireJson(toJson({&error, 1}));
}

void translateAll(Library& library, const Options& options) {
  const std::vector<FunctionInfo>& functions = library.functions();
  for (const FunctionInfo& function : functions)
    check(library.translate(function.name, options));

  const auto vertex = std::ranges::find_if(functions, [](const FunctionInfo& function) {
    return function.stage == Stage::Vertex || function.stage == Stage::Mesh;
  });
  const auto fragment = std::ranges::find(functions, Stage::Fragment, &FunctionInfo::stage);
  if (vertex == functions.end() || fragment == functions.end())
    return;
  const Pipeline pipeline =
      Library::link({&library, vertex->name, options}, {&library, fragment->name, options});
  if (!pipeline.ok)
    return check({.diagnostics = pipeline.diagnostics});
  check(pipeline.vertex);
  check(pipeline.fragment);
  requireJson(pipeline.layout);
}

} // namespace metal2vulkan::fuzz
