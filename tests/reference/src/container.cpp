#include "reference/container.h"

#include "program.h"

#include <map>
#include <set>

namespace metal2vulkan::reference {
namespace {

std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    throw Error("the metallib is truncated");
  return bytes.substr(offset, size);
}

template <typename T> T number(std::string_view bytes, uint64_t offset) {
  T value;
  slice(bytes, offset, sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
  return value;
}

using Tags = std::map<std::string_view, std::string_view>;

Tags readTags(std::string_view record) {
  Tags tags;
  for (uint64_t at = 4; slice(record, at, 4) != "ENDT";) {
    const auto size = number<uint16_t>(record, at + 4);
    tags[slice(record, at, 4)] = slice(record, at + 6, size);
    at += 6 + size;
  }
  return tags;
}

std::vector<KernelSource> listMetallib(std::string_view file) {
  const auto bitcode = slice(file, number<uint64_t>(file, 72), number<uint64_t>(file, 80));
  auto at = number<uint64_t>(file, 24);
  const auto count = number<uint32_t>(file, at);
  at += 4;
  std::vector<Tags> functions;
  std::set<uint64_t> starts;
  for (uint32_t index = 0; index < count; ++index) {
    const auto size = number<uint32_t>(file, at);
    functions.push_back(readTags(slice(file, at, size)));
    starts.insert(number<uint64_t>(functions.back()["OFFT"], 16));
    at += size;
  }
  std::vector<KernelSource> kernels;
  for (Tags& tags : functions) {
    if (tags["TYPE"].empty() || number<Stage>(tags["TYPE"], 0) > Stage::Kernel)
      continue;
    const auto start = number<uint64_t>(tags["OFFT"], 16);
    const auto next = starts.upper_bound(start);
    const uint64_t size = tags.contains("MDSZ")
                              ? number<uint64_t>(tags["MDSZ"], 0)
                              : (next == starts.end() ? bitcode.size() : *next) - start;
    const auto name = tags["NAME"];
    kernels.push_back({std::string(name.substr(0, name.find('\0'))),
                       slice(bitcode, start, size & ~3ULL), number<Stage>(tags["TYPE"], 0)});
  }
  return kernels;
}

} // namespace

std::vector<KernelSource> listKernels(std::string_view file) {
  return file.starts_with("MTLB") ? listMetallib(file) : listModule(file);
}

} // namespace metal2vulkan::reference
