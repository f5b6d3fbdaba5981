#include "link.h"

#include "passes/linking.h"
#include "reflect/pipeline_layout.h"
#include "translate.h"

#include <llvm/IR/Function.h>

namespace metal2vulkan {
namespace {

bool declares(const air::EntryPoint& entry, const std::string& key) {
  return llvm::any_of(entry.constants, [&](const air::ConstantDeclaration& constant) {
    return constant.isNamedBy(key);
  });
}

/// One stage on its way. Its diagnostics name its function.
class StageJob {
public:
  StageJob(const StageSource& source, const StageSource& other, Translation& translation)
      : source_(source), name_(source.entry.function->getName()), options_(source.options),
        translation_(translation) {
    // A constant that is given to both stages need be known to only one.
    std::erase_if(options_.constants, [&](const auto& given) {
      return !declares(source.entry, given.first) && declares(other.entry, given.first) &&
             other.options.constants.contains(given.first);
    });
  }

  ir::Module module;

  Failure lower() {
    if (options_.passthrough)
      return makeError(code::kInvalidOption, "the option 'passthrough' does not apply to 'link'");
    const std::array interfaces{air::varyingKeysOf(source_.entry)};
    return named(translateToIr(source_.module, source_.entry,
                               reflect::assignVaryingLocations(interfaces), options_, module,
                               translation_));
  }

  Failure finish() {
    const Failure failure = translateFromIr(module, options_, translation_);
    translation_.ok = !failure;
    for (Diagnostic& warning : translation_.diagnostics)
      warning.entry = name_;
    return named(failure);
  }

private:
  Failure named(const Failure& failure) const {
    return failure ? Failure(inFunction(*failure, name_)) : std::nullopt;
  }

  const StageSource& source_;
  std::string name_;
  Options options_;
  Translation& translation_;
};

Result<std::string> linkStages(StageJob& vertex, StageJob& fragment) {
  for (StageJob* stage : {&vertex, &fragment})
    if (Failure failure = stage->lower())
      return *failure;
  if (Failure failure = passes::linkVaryings(vertex.module, fragment.module))
    return inFunction(*failure, fragment.module.name);
  for (StageJob* stage : {&vertex, &fragment})
    if (Failure failure = stage->finish())
      return *failure;
  return reflect::describePipelineLayout(vertex.module, fragment.module);
}

} // namespace

Pipeline linkEntryPoints(const StageSource& vertex, const StageSource& fragment) {
  Pipeline pipeline;
  StageJob first(vertex, fragment, pipeline.vertex);
  StageJob second(fragment, vertex, pipeline.fragment);
  Result<std::string> layout = linkStages(first, second);
  if (!layout)
    return {.diagnostics = {layout.error()}};
  pipeline.ok = true;
  pipeline.layout = std::move(*layout);
  return pipeline;
}

} // namespace metal2vulkan
