#include "metal2vulkan/options.h"

#include <gmock/gmock.h>

namespace metal2vulkan {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

Options parse(std::string_view json) {
  const Result<Options> options = parseOptions(json);
  EXPECT_TRUE(options) << options.error().message;
  return options ? *options : Options{};
}

TEST(Options, HaveDefaults) {
  const Options options = parse("{}");
  EXPECT_EQ(options.target, Target::Spirv);
  EXPECT_TRUE(options.flipY);
  EXPECT_TRUE(options.validate);
  EXPECT_FALSE(options.threadgroupSize);
  EXPECT_FALSE(options.profile);
}

TEST(Options, AreAllRead) {
  const Options options = parse(R"({
    "target": "spvasm", "unsetConstants": "undefined", "threadgroupSize": [8, 4],
    "threadgroupMemory": {"2": 256}, "exactGrid": true, "dispatchBase": true, "subgroupSize": 64,
    "unalignedBuffers": [3, 1], "uniformBuffers": true, "pixelCoordinateSamplers": [5],
    "wordAccess": true, "roundsToNearest": true, "flipY": false, "validate": false,
    "bindings": {"kernel": {"set": 2}, "vertex": {"extraBase": 500}, "fragment": {"textureBase": 40}}
  })");
  EXPECT_EQ(options.target, Target::Spvasm);
  EXPECT_EQ(options.unsetConstants, UnsetConstants::Undefined);
  EXPECT_THAT(options.threadgroupSize, testing::Optional(ElementsAre(8, 4, 1)));
  EXPECT_THAT(options.threadgroupMemory, ElementsAre(Pair(2, 256)));
  EXPECT_TRUE(options.exactGrid && options.dispatchBase && options.uniformBuffers);
  EXPECT_EQ(options.subgroupSize, 64);
  EXPECT_THAT(options.unalignedBuffers, ElementsAre(1, 3));
  EXPECT_THAT(options.pixelCoordinateSamplers, ElementsAre(5));
  EXPECT_TRUE(options.wordAccess && options.roundsToNearest);
  EXPECT_FALSE(options.flipY || options.validate);
  EXPECT_EQ(options.kernelBindings.set, 2);
  EXPECT_EQ(options.vertexBindings.extraBase, 500);
  EXPECT_EQ(options.fragmentBindings.textureBase, 40);
  EXPECT_EQ(options.fragmentBindings.set, 1);
}

TEST(Options, TurnConstantsIntoText) {
  const Options options = parse(R"({"constants": {
    "a": true, "b": -3, "c": 1.5, "d": "0x10", "e": [1, false, "2"], "f": 18446744073709551615,
    "g": -0.0, "h": -9223372036854775808, "i": 4.0
  }})");
  EXPECT_THAT(options.constants,
              ElementsAre(Pair("a", "true"), Pair("b", "-3"), Pair("c", "1.5"), Pair("d", "0x10"),
                          Pair("e", "1,false,2"), Pair("f", "18446744073709551615"),
                          Pair("g", "-0"), Pair("h", "-9223372036854775808"), Pair("i", "4")));
}

TEST(Options, KeepEveryDigitOfAFraction) {
  const Options options = parse(R"({"constants": {"a": 0.1, "b": 1.2345678901234567e-30}})");
  EXPECT_EQ(std::stod(options.constants.at("a")), 0.1);
  EXPECT_EQ(std::stod(options.constants.at("b")), 1.2345678901234567e-30);
}

TEST(Options, ReadTheWidthsOfSubgroupsAndSimdGroups) {
  const Options options = parse(R"({"subgroupSize": 8, "simdWidth": 8})");
  EXPECT_EQ(options.subgroupSize, 8);
  EXPECT_EQ(options.simdWidth, 8);
}

TEST(Options, WgslTakesUniformBuffersUnlessTold) {
  EXPECT_TRUE(parseOptions(R"({"target": "wgsl"})")->uniformBuffers);
  EXPECT_FALSE(parseOptions(R"({"uniformBuffers": false, "target": "wgsl"})")->uniformBuffers);
}

TEST(Options, NameWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {"{", "not JSON"},
      {"[]", "must be an object"},
      {R"({"flipy": false})", "'flipy'"},
      {R"({"flipY": null})", "'flipY'"},
      {R"({"target": "dxil"})", "'target' must be spirv, spvasm, ir or wgsl"},
      {R"({"constants": {"A": null}})", "'constants.A'"},
      {R"({"constants": {"A": [[1]]}})", "'constants.A[0]'"},
      {R"({"threadgroupSize": 8})", "'threadgroupSize' must be an array"},
      {R"({"threadgroupSize": []})", "'threadgroupSize'"},
      {R"({"threadgroupSize": [1, 1, 1, 1]})", "'threadgroupSize'"},
      {R"({"threadgroupSize": [8, 0]})", "'threadgroupSize[1]'"},
      {R"({"threadgroupSize": [1.5]})", "'threadgroupSize[0]'"},
      {R"({"threadgroupSize": [64, 32]})", "1024 threads"},
      {R"({"threadgroupMemory": {"tile": 4}})", "'tile'"},
      {R"({"threadgroupMemory": {"48": 4}})", "'48'"},
      {R"({"threadgroupMemory": {"0": -4}})", "'threadgroupMemory.0'"},
      {R"({"subgroupSize": 24})", "'subgroupSize'"},
      {R"({"simdWidth": 64})", "'simdWidth'"},
      {R"({"cooperativeMatrices": [{"MSize": 8}]})", "'cooperativeMatrices[0]'"},
      {R"({"cooperativeMatrices": [{"AType": "half"}]})", "'cooperativeMatrices[0].AType'"},
      {R"({"unalignedBuffers": [4294967296]})", "'unalignedBuffers[0]'"},
      {R"({"bindings": {"compute": {}}})", "'bindings.compute'"},
      {R"({"bindings": {"vertex": {"set": "1"}}})", "'bindings.vertex.set'"},
      {R"({"profile": "device.json"})", "'profile'"},
  };
  for (const auto& [json, message] : cases) {
    const Result<Options> options = parseOptions(json);
    ASSERT_FALSE(options) << json;
    EXPECT_EQ(options.error().code, "invalid-option") << json;
    EXPECT_THAT(options.error().message, HasSubstr(message));
  }
}

} // namespace
} // namespace metal2vulkan
