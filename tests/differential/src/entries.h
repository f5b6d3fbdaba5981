#pragma once

#include "check.h"

namespace metal2vulkan::differential {

/// The kernels of one file.
std::vector<Entry> entriesOf(const std::string& project, const std::string& file, std::string bytes,
                             const std::string& hints);

/// The kernels of a file, or of every file under a folder. A file's project is its folder's name,
/// and its hints are `PROJECT.hints` in the other folder, if that exists.
std::vector<Entry> findEntries(const std::filesystem::path& path,
                               const std::filesystem::path& hintsFolder);

/// So many entries, chosen by the seed, taking from each project in turn.
std::vector<Entry> sampleEntries(std::vector<Entry> entries, size_t count, uint64_t seed);

} // namespace metal2vulkan::differential
