#include "reflect/varying_locations.h"

#include <gmock/gmock.h>

namespace metal2vulkan::reflect {
namespace {

using Interfaces = std::vector<std::vector<std::string>>;

TEST(VaryingLocations, DifferWithinEachFunction) {
  const Interfaces interfaces{{"a", "b"}, {"c", "a"}, {"b", "c"}};
  const VaryingLocations locations = assignVaryingLocations(interfaces);
  for (const auto& keys : interfaces)
    EXPECT_NE(locations.at(keys[0]), locations.at(keys[1]));
}

TEST(VaryingLocations, AreSharedByKeysThatNeverMeet) {
  const VaryingLocations locations = assignVaryingLocations(Interfaces{{"a", "b"}, {"c", "d"}});
  for (const auto& [key, location] : locations)
    EXPECT_LT(location, 2) << key;
}

TEST(VaryingLocations, KeepWhatACrossCompilerAskedFor) {
  const VaryingLocations locations = assignVaryingLocations(Interfaces{{"a", "user(locn0)"}});
  EXPECT_EQ(locations.at("user(locn0)"), 0);
  EXPECT_EQ(locations.at("a"), 1);
}

} // namespace
} // namespace metal2vulkan::reflect
