#include "support/errors.h"

#include "support/json.h"

namespace metal2vulkan {

Diagnostic makeError(std::string_view code, const llvm::Twine& message, const llvm::Twine& hint) {
  Diagnostic diagnostic;
  diagnostic.code = code;
  diagnostic.message = message.str();
  diagnostic.hint = hint.str();
  return diagnostic;
}

Diagnostic internalError(const llvm::Twine& message) {
  return makeError(code::kInternalError, message,
                   "this is a fault in metal2vulkan; please report it with the input");
}

std::string toJson(std::span<const Diagnostic> diagnostics) {
  return writeJson([&](llvm::json::OStream& json) {
    json.arrayBegin();
    for (const Diagnostic& diagnostic : diagnostics) {
      json.objectBegin();
      json.attribute("severity", diagnostic.severity == Severity::Error ? "error" : "warning");
      json.attribute("code", diagnostic.code);
      json.attribute("message", jsonText(diagnostic.message));
      if (!diagnostic.entry.empty())
        json.attribute("entry", jsonText(diagnostic.entry));
      if (const auto& location = diagnostic.location) {
        json.attributeObject("location", [&] {
          json.attribute("file", jsonText(location->file));
          json.attribute("line", location->line);
          json.attribute("column", location->column);
        });
      }
      if (!diagnostic.hint.empty())
        json.attribute("hint", jsonText(diagnostic.hint));
      if (diagnostic.airLine != 0)
        json.attribute("airLine", diagnostic.airLine);
      json.objectEnd();
    }
    json.arrayEnd();
  });
}

} // namespace metal2vulkan
