#pragma once

#include "metal2vulkan/library.h"

#include <cstddef>
#include <cstdint>

// libFuzzer's names.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize,
                                          unsigned seed);
// NOLINTEND(readability-identifier-naming)

namespace metal2vulkan::fuzz {

inline std::string_view textOf(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

/// Ends the process, which makes the input a finding.
void require(bool holds, std::string_view otherwise);

void requireWithin(std::string_view part, std::string_view whole);
void requireJson(std::string_view text);

/// A refusal must say why, and must not blame the translator.
void checkRefusal(const Diagnostic& error);

/// Translates each function, and links the first vertex or mesh function to the first fragment one.
void translateAll(Library& library, const Options& options);

} // namespace metal2vulkan::fuzz
