#include "reflect/varying_locations.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

#include <optional>

namespace metal2vulkan::reflect {
namespace {

using Interface = std::vector<std::string>;

/// Cross-compilers write `user(locn3)` for location 3; keeping that pairs their separate libraries.
std::optional<uint32_t> requestedLocation(llvm::StringRef key) {
  constexpr uint32_t kMaxRequest = 31;
  uint32_t location = 0;
  if (key.consume_front("user(locn") && key.consume_back(")") && !key.getAsInteger(10, location) &&
      location <= kMaxRequest)
    return location;
  return std::nullopt;
}

} // namespace

VaryingLocations assignVaryingLocations(std::span<const Interface> interfaces) {
  llvm::StringMap<std::vector<size_t>> usersOfKey;
  std::vector<size_t> widestFirst;
  for (const auto [index, keys] : llvm::enumerate(interfaces)) {
    widestFirst.push_back(index);
    for (const std::string& key : keys)
      usersOfKey[key].push_back(index);
  }
  llvm::stable_sort(widestFirst, [&](size_t left, size_t right) {
    return interfaces[left].size() > interfaces[right].size();
  });

  VaryingLocations locations;
  std::vector<llvm::BitVector> takenIn(interfaces.size());
  const auto assign = [&](const std::string& key, uint32_t location) {
    llvm::BitVector taken;
    for (const size_t user : usersOfKey[key])
      taken |= takenIn[user];
    while (location < taken.size() && taken[location])
      ++location;
    locations.emplace(key, location);
    for (const size_t user : usersOfKey[key]) {
      takenIn[user].resize(std::max<size_t>(takenIn[user].size(), location + 1));
      takenIn[user].set(location);
    }
  };
  for (const bool requestsOnly : {true, false}) {
    for (const size_t index : widestFirst) {
      for (const std::string& key : interfaces[index]) {
        const auto requested = requestedLocation(key);
        if (!locations.contains(key) && (requested || !requestsOnly))
          assign(key, requested.value_or(0));
      }
    }
  }
  return locations;
}

} // namespace metal2vulkan::reflect
