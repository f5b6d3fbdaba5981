#include "passes/features.h"

#include <gmock/gmock.h>

namespace metal2vulkan {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using testing::Pair;

constexpr std::string_view kCapabilities = R"({
  "device": {
    "extensions": {"VK_EXT_shader_atomic_float": 1, "VK_KHR_shader_draw_parameters": 1},
    "features": {
      "VkPhysicalDeviceFeatures": {"shaderInt16": true, "shaderInt64": false},
      "VkPhysicalDeviceShaderFloat16Int8FeaturesKHR": {"shaderFloat16": true},
      "VkPhysicalDeviceVulkan12Features": {"shaderInt8": true}
    },
    "properties": {
      "VkPhysicalDeviceProperties": {
        "deviceName": "a device",
        "limits": {"maxComputeWorkGroupSize": [1024, 64], "minTexelOffset": -8}
      },
      "VkPhysicalDeviceVulkan11Properties": {
        "subgroupSupportedOperations": ["VK_SUBGROUP_FEATURE_SHUFFLE_BIT"],
        "subgroupSupportedStages": ["VK_SHADER_STAGE_FRAGMENT_BIT"]
      },
      "VkPhysicalDeviceVulkan13Properties": {
        "requiredSubgroupSizeStages": ["VK_SHADER_STAGE_VERTEX_BIT"],
        "maxBufferSize": 18446744073709552000
      }
    }
  },
  "small": {
    "features": {"F": {"shaderInt16": true, "shaderInt8": true}},
    "properties": {"P": {"limits": {"maxPushConstantsSize": 128, "minUniformBufferOffsetAlignment": 256}}}
  },
  "large": {
    "features": {"F": {"shaderInt16": true, "shaderInt64": true}},
    "properties": {"P": {"limits": {"maxPushConstantsSize": 256, "minUniformBufferOffsetAlignment": 16}}}
  }
})";

Result<Options> parse(const std::string& profiles) {
  return parseOptions(R"({"profile": {"capabilities": )" + std::string(kCapabilities) +
                      R"(, "profiles": )" + profiles + "}}");
}

DeviceProfile read(const std::string& profiles) {
  const Result<Options> options = parse(profiles);
  EXPECT_TRUE(options) << options.error().message;
  return options ? *options->profile : DeviceProfile{};
}

void expectOnlyWhatBothHave(const DeviceProfile& profile) {
  EXPECT_THAT(profile.features, Contains("shaderInt16"));
  EXPECT_THAT(profile.features, Not(Contains(testing::AnyOf("shaderInt8", "shaderInt64"))));
  EXPECT_THAT(profile.limits, ElementsAre(Pair("maxPushConstantsSize", 128),
                                          Pair("minUniformBufferOffsetAlignment", 256)));
}

TEST(Profile, ReadsADevice) {
  const DeviceProfile profile =
      read(R"({"A": {"api-version": "1.3.275", "capabilities": ["device"]}})");
  EXPECT_THAT(profile.features,
              IsSupersetOf({"shaderInt16", "shaderFloat16", "shaderInt8", "shaderDrawParameters",
                            "VK_EXT_shader_atomic_float", "VK_SUBGROUP_FEATURE_SHUFFLE_BIT",
                            "VK_SHADER_STAGE_FRAGMENT_BIT"}));
  EXPECT_THAT(profile.features,
              Not(Contains(testing::AnyOf("shaderInt64", "VK_SHADER_STAGE_VERTEX_BIT"))));
  EXPECT_THAT(profile.limits, ElementsAre(Pair("maxBufferSize", UINT64_MAX),
                                          Pair("maxComputeWorkGroupSize[0]", 1024),
                                          Pair("maxComputeWorkGroupSize[1]", 64)));
}

TEST(Profile, AddsUpCapabilities) {
  const DeviceProfile profile = read(R"({"A": {"capabilities": ["large", "small"]}})");
  EXPECT_THAT(profile.features, IsSupersetOf({"shaderInt8", "shaderInt16", "shaderInt64"}));
  EXPECT_THAT(profile.limits, ElementsAre(Pair("maxPushConstantsSize", 256),
                                          Pair("minUniformBufferOffsetAlignment", 16)));
}

TEST(Profile, CountsOnNoAlternativeAndNoOptional) {
  expectOnlyWhatBothHave(
      read(R"({"A": {"capabilities": [["large", "small"]], "optionals": ["device"]}})"));
}

TEST(Profile, SuitsEveryProfileInAFile) {
  expectOnlyWhatBothHave(
      read(R"({"A": {"capabilities": ["large"]}, "B": {"capabilities": ["small"]}})"));
}

TEST(Profile, IncludesTheProfilesThatItRequires) {
  const DeviceProfile profile = read(R"({"A": {"capabilities": ["large"], "profiles": ["B", "Z"]},
                                         "B": {"capabilities": ["small"], "profiles": ["A"]}})");
  EXPECT_THAT(profile.features, IsSupersetOf({"shaderInt8", "shaderInt64"}));
}

TEST(Profile, NamesWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {"{}", "'profiles'"},
      {R"({"A": 1})", "no capabilities for 'A'"},
      {R"({"A": {"capabilities": ["tiny"]}})", "'tiny'"},
      {R"({"A": {"api-version": "1.1.106", "capabilities": []}})", "Vulkan 1.1"},
  };
  for (const auto& [profiles, message] : cases) {
    const Result<Options> options = parse(profiles);
    ASSERT_FALSE(options) << profiles;
    EXPECT_EQ(options.error().code, "invalid-option");
    EXPECT_THAT(options.error().message, HasSubstr(message));
  }
}

TEST(Features, LeaveOutOnlyFloatAtomicsByDefault) {
  const passes::Features features = passes::featuresOf({});
  EXPECT_TRUE(features.float16 && features.int8 && features.int16 && features.int64);
  EXPECT_TRUE(features.storage8 && features.storage16);
  EXPECT_FALSE(features.floatAtomics);
}

TEST(Features, NeedAllThatTheyRestOn) {
  const DeviceProfile full{.features = {"shaderInt8", "shaderInt16", "shaderFloat16",
                                        "storageBuffer8BitAccess", "storageBuffer16BitAccess",
                                        "shaderRoundingModeRTEFloat16",
                                        "shaderRoundingModeRTEFloat32"}};
  const auto without = [&](const std::string& name) {
    DeviceProfile profile = full;
    profile.features.erase(name);
    const passes::Features features = passes::featuresOf({.profile = profile});
    return std::array{features.float16, features.storage8, features.storage16};
  };
  EXPECT_THAT(without("nothing"), ElementsAre(true, true, true));
  EXPECT_THAT(without("shaderInt8"), ElementsAre(true, false, true));
  EXPECT_THAT(without("shaderInt16"), ElementsAre(false, true, false));
  EXPECT_THAT(without("shaderRoundingModeRTEFloat16"), ElementsAre(false, true, true));
  EXPECT_THAT(without("storageBuffer16BitAccess"), ElementsAre(true, true, false));
}

} // namespace
} // namespace metal2vulkan
