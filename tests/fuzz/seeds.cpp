// Writes the first inputs of each target to FOLDER/TARGET: fuzz-seeds FOLDER

#include "cases.h"
#include "option_sets.h"

#include <filesystem>
#include <fstream>
#include <iostream>
#include <regex>
#include <set>

namespace {

namespace fs = std::filesystem;
using namespace metal2vulkan;

void save(const fs::path& folder, std::string_view bytes) {
  fs::create_directories(folder);
  const std::string name = "seed-" + std::to_string(std::hash<std::string_view>{}(bytes));
  std::ofstream(folder / name, std::ios::binary) << bytes;
}

std::string littleEndian(uint64_t number, size_t bytes) {
  std::string text;
  for (; text.size() < bytes; number >>= 8U)
    text += static_cast<char>(number);
  return text;
}

std::string tag(const char* name, const std::string& payload) {
  return name + littleEndian(payload.size(), 2) + payload;
}

/// One kernel, whose module is only bitcode's magic number.
std::string smallMetallib() {
  const std::string tags = tag("NAME", "test") + tag("TYPE", "\2") +
                           tag("HASH", std::string(32, 'h')) + tag("MDSZ", littleEndian(4, 8)) +
                           tag("OFFT", littleEndian(0, 24)) + tag("VERS", littleEndian(2, 8)) +
                           "ENDT";
  const std::string list = littleEndian(1, 4) + littleEndian(4 + tags.size(), 4) + tags;
  constexpr size_t kHeader = 88;
  const size_t bitcode = kHeader + list.size();
  return "MTLB" + littleEndian(0, 12) + littleEndian(bitcode + 4, 8) + littleEndian(kHeader, 48) +
         littleEndian(bitcode, 8) + littleEndian(4, 8) + list + "BC\xC0\xDE";
}

/// The examples, and the differential runner's cases but for those that differ only in their types.
std::vector<std::string> ownModules() {
  std::vector<std::string> modules;
  for (const fs::path& path :
       std::set<fs::path>(fs::directory_iterator(METAL2VULKAN_EXAMPLES), {})) {
    std::ifstream file(path);
    if (path.extension() == ".ll")
      modules.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
  }
  const std::regex typeSuffix(R"(_(v\d+)?(bf|[fi])\d+|_[su](?=_|$))");
  std::set<std::string> kinds;
  for (const differential::Entry& entry : differential::ownCases())
    if (kinds.insert(std::regex_replace(entry.source.name, typeSuffix, "")).second)
      modules.push_back(*entry.bytes);
  return modules;
}

} // namespace

int main(int count, char** arguments) {
  if (count != 2) {
    std::cerr << "usage: fuzz-seeds FOLDER\n";
    return 1;
  }
  const fs::path folder = arguments[1];
  save(folder / "container", smallMetallib());
  save(folder / "container", "0x0058 -- a:\ndefine void @a()\n0x0100 -- b:\n");
  for (const std::string_view options : fuzz::kOptionSets)
    save(folder / "options", options);
  for (const char* name : {"uchar4Normalized", "array<depth2d_ms_array<float, read>, 2>"})
    save(folder / "intrinsics", name);

  const std::regex declared(R"(declare [^@]*@([\w.]+))");
  for (const std::string& module : ownModules()) {
    save(folder / "metadata", module);
    save(folder / "translator", module);
    for (std::sregex_iterator found(module.begin(), module.end(), declared), end; found != end;
         ++found)
      save(folder / "intrinsics", found->str(1));
  }
}
