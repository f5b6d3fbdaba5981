#pragma once

#include <filesystem>
#include <string>

namespace metal2vulkan::differential {

/// Both throw `std::runtime_error`.
std::string readFile(const std::filesystem::path& path);
/// Another process sees the old file or the whole new one.
void replaceFile(const std::filesystem::path& path, const std::string& contents);

} // namespace metal2vulkan::differential
