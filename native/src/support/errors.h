#pragma once

#include "metal2vulkan/diagnostic.h"

#include <llvm/ADT/Twine.h>

#include <optional>
#include <string_view>

namespace metal2vulkan {

/// The stable diagnostic codes. docs/coverage.md says what each means.
namespace code {
constexpr std::string_view kNotMetal = "not-metal";
constexpr std::string_view kMslSource = "msl-source";
constexpr std::string_view kTruncated = "truncated";
constexpr std::string_view kInvalidContainer = "invalid-container";
constexpr std::string_view kHashMismatch = "hash-mismatch";
constexpr std::string_view kInvalidBitcode = "invalid-bitcode";
constexpr std::string_view kInvalidText = "invalid-text";
constexpr std::string_view kInvalidAir = "invalid-air";
constexpr std::string_view kUnknownFunction = "unknown-function";
constexpr std::string_view kUnknownConstant = "unknown-constant";
constexpr std::string_view kInvalidOption = "invalid-option";
constexpr std::string_view kConstantRequired = "constant-required";
constexpr std::string_view kDescriptorRequired = "descriptor-required";
constexpr std::string_view kVaryingMismatch = "varying-mismatch";
constexpr std::string_view kLevelZero = "level-zero";
constexpr std::string_view kBindingCollision = "binding-collision";
constexpr std::string_view kFeatureMissing = "feature-missing";
constexpr std::string_view kNotInWebGpu = "not-in-webgpu";
constexpr std::string_view kLimitExceeded = "limit-exceeded";
constexpr std::string_view kFormatRequired = "format-required";
constexpr std::string_view kSamplerRequired = "sampler-required";
constexpr std::string_view kUnsupportedArgument = "unsupported-argument";
constexpr std::string_view kUnsupportedIntrinsic = "unsupported-intrinsic";
constexpr std::string_view kUnsupportedInstruction = "unsupported-instruction";
constexpr std::string_view kUnsupportedTexture = "unsupported-texture";
constexpr std::string_view kUnsupportedType = "unsupported-type";
constexpr std::string_view kUnresolvedSymbol = "unresolved-symbol";
constexpr std::string_view kLinkMismatch = "link-mismatch";
constexpr std::string_view kNoLinkedFunction = "no-linked-function";
constexpr std::string_view kNotAnEntryPoint = "not-an-entry-point";
constexpr std::string_view kRecursion = "recursion";
constexpr std::string_view kTooLarge = "too-large";
constexpr std::string_view kInternalError = "internal-error";
} // namespace code

/// The outcome of a step that gives no value: empty when it succeeded.
using Failure = std::optional<Diagnostic>;

Diagnostic makeError(std::string_view code, const llvm::Twine& message,
                     const llvm::Twine& hint = "");

inline Diagnostic inFunction(Diagnostic diagnostic, std::string_view function) {
  diagnostic.entry = function;
  return diagnostic;
}

/// For output that the translator's own checks reject.
Diagnostic internalError(const llvm::Twine& message);

} // namespace metal2vulkan
