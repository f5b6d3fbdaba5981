#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/JSON.h>

#include <string>

namespace metal2vulkan {

inline std::string writeJson(llvm::function_ref<void(llvm::json::OStream&)> write) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::json::OStream json(stream);
  write(json);
  return text;
}

/// Writes an array with an object for each item, whose members `write` gives.
template <typename Items, typename Write>
void writeObjects(llvm::json::OStream& json, llvm::StringRef key, Items&& items, Write write) {
  json.attributeArray(key, [&] {
    for (const auto& item : items)
      json.object([&] { write(item); });
  });
}

/// `names` lists the enumerators in their order.
template <typename Enum> const char* nameOf(Enum value, std::initializer_list<const char*> names) {
  return std::data(names)[static_cast<size_t>(value)];
}

/// Names come from the input, which need not hold valid UTF-8.
inline llvm::json::Value jsonText(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? llvm::json::Value(text)
                                  : llvm::json::Value(llvm::json::fixUTF8(text));
}

} // namespace metal2vulkan
