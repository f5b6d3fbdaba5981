#include "spirv/tools.h"

#include <spirv-tools/libspirv.h>

#include <memory>

namespace metal2vulkan::spirv {
namespace {

template <typename T> using Owned = std::unique_ptr<T, void (*)(T*)>;

Owned<spv_context_t> newContext() {
  return {spvContextCreate(SPV_ENV_VULKAN_1_2), spvContextDestroy};
}

Diagnostic rejection(spv_diagnostic diagnostic) {
  const Owned<spv_diagnostic_t> owned(diagnostic, spvDiagnosticDestroy);
  return internalError("SPIRV-Tools rejects the output: " +
                       llvm::StringRef(owned ? owned->error : "").trim());
}

} // namespace

Failure validate(std::span<const uint32_t> words) {
  const Owned<spv_validator_options_t> options(spvValidatorOptionsCreate(),
                                               spvValidatorOptionsDestroy);
  // Naming every id for the sake of a message costs a pass over the module.
  spvValidatorOptionsSetFriendlyNames(options.get(), false);
  spv_const_binary_t binary{words.data(), words.size()};
  spv_diagnostic diagnostic = nullptr;
  if (spvValidateWithOptions(newContext().get(), options.get(), &binary, &diagnostic) !=
      SPV_SUCCESS)
    return rejection(diagnostic);
  spvDiagnosticDestroy(diagnostic);
  return std::nullopt;
}

Result<std::string> disassemble(std::span<const uint32_t> words) {
  spv_text text = nullptr;
  spv_diagnostic diagnostic = nullptr;
  if (spvBinaryToText(newContext().get(), words.data(), words.size(),
                      SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES,
                      &text, &diagnostic) != SPV_SUCCESS)
    return rejection(diagnostic);
  const Owned<spv_text_t> owned(text, spvTextDestroy);
  return std::string(text->str, text->length);
}

} // namespace metal2vulkan::spirv
