#include "entries.h"

#include "files.h"

#include <algorithm>
#include <iostream>

namespace metal2vulkan::differential {

namespace fs = std::filesystem;

std::vector<Entry> entriesOf(const std::string& project, const std::string& file, std::string bytes,
                             const std::string& hints) {
  const auto sharedBytes = std::make_shared<const std::string>(std::move(bytes));
  const auto sharedHints = std::make_shared<const std::string>(hints);
  std::vector<Entry> entries;
  for (reference::KernelSource& source : reference::listKernels(*sharedBytes))
    entries.push_back({project, file, sharedBytes, std::move(source), sharedHints});
  return entries;
}

std::vector<Entry> findEntries(const fs::path& path, const fs::path& hintsFolder) {
  if (!fs::is_directory(path)) {
    const std::string project = fs::absolute(path).parent_path().filename();
    const fs::path hints = hintsFolder / (project + ".hints");
    return entriesOf(project, path.filename(), readFile(path),
                     fs::exists(hints) ? readFile(hints) : "");
  }
  std::vector<fs::path> children{fs::directory_iterator(path), fs::directory_iterator()};
  std::ranges::sort(children);
  std::vector<Entry> entries;
  for (const fs::path& child : children) {
    try {
      std::ranges::move(findEntries(child, hintsFolder), std::back_inserter(entries));
    } catch (const reference::Error& error) {
      std::cerr << "left out " << child.string() << ": " << error.what() << '\n';
    }
  }
  return entries;
}

std::vector<Entry> sampleEntries(std::vector<Entry> entries, size_t count, uint64_t seed) {
  std::ranges::stable_sort(entries, {}, [&](const Entry& entry) {
    return mix(seed, hashOf(entry.file + entry.source.name));
  });
  std::map<std::string, size_t> taken;
  std::multimap<size_t, const Entry*> byTurn;
  for (const Entry& entry : entries)
    byTurn.emplace(taken[entry.project]++, &entry);
  std::vector<Entry> sample;
  for (auto turn = byTurn.begin(); turn != byTurn.end() && sample.size() < count; ++turn)
    sample.push_back(*turn->second);
  return sample;
}

} // namespace metal2vulkan::differential
