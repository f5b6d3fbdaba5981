#pragma once

#include <optional>
#include <span>
#include <string>

namespace metal2vulkan {

enum class Severity { Error, Warning };

/// A place in the MSL source (from debug info) or in `.ll` text. Zero means unknown.
struct SourceLocation {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
};

struct Diagnostic {
  Severity severity = Severity::Error;
  /// Stable across releases, such as `constant-required`.
  std::string code;
  std::string message;
  /// The function concerned; empty when the whole input is.
  std::string entry;
  std::optional<SourceLocation> location;
  /// What would make it work.
  std::string hint;
  /// With `Options::lineMap`, the line of `Library::disassemble`'s text. Zero means unknown.
  unsigned airLine = 0;
};

/// An array of `{severity, code, message, entry?, location?, hint?, airLine?}`.
std::string toJson(std::span<const Diagnostic> diagnostics);

} // namespace metal2vulkan
