// Vertex and fragment functions. One tile has one triangle, with its corners at (0, 0), (4, 0) and
// (0, 4).

#include "run.h"

#include <gmock/gmock.h>

namespace metal2vulkan::reference {
namespace {

using testing::ElementsAre;
using testing::FloatEq;

constexpr float kUntouched = -7;
constexpr size_t kPixels = 16;

/// The first lane of each element.
Bytes elementsOf(const std::vector<float>& values) {
  std::vector<float> lanes(4 * values.size());
  for (size_t index = 0; index < values.size(); ++index)
    lanes[4 * index] = values[index];
  return bytesOf(lanes);
}

std::vector<float> firstLanes(const Bytes& bytes) {
  const std::vector<float> lanes = valuesOf<float>(bytes);
  std::vector<float> values;
  for (size_t index = 0; index < lanes.size(); index += 4)
    values.push_back(lanes[index]);
  return values;
}

/// The buffers are the parameters', and the picture follows them.
Dispatch drawOf(std::vector<Bytes> buffers, uint32_t tiles = 1) {
  buffers.push_back(elementsOf(std::vector<float>(tiles * kPixels, kUntouched)));
  Dispatch dispatch = dispatchOf(1, std::move(buffers));
  dispatch.threadgroupSize = threadsTogether(Stage::Fragment);
  dispatch.grid = {4, 4 * tiles, 1};
  return dispatch;
}

KernelText fragmentOf(std::vector<std::string> parameters, const std::string& body) {
  return {"test", std::move(parameters), body, "", Stage::Fragment, {"float render_target color"}};
}

std::vector<float> picture(const KernelText& text, const Dispatch& dispatch,
                           const RunOptions& options = {}) {
  const Outcome outcome = run(text, dispatch, options);
  EXPECT_EQ(outcome.fault, Fault::None) << outcome.message;
  return firstLanes(outcome.buffers.back());
}

constexpr const char* kCopy = "  %color = fadd float %v, 0.0";
constexpr const char* kLinear = "float fragment_input center no_perspective v";

TEST(ReferenceStages, AVertexHasItsAttributesAndItsInstance) {
  Dispatch dispatch = dispatchOf(1, {elementsOf({1, 2, 3}), {}, elementsOf({0, 0, 0, 0, 0, 0})});
  dispatch.grid = {3, 2, 1};
  EXPECT_THAT(picture({"test",
                       {"float vertex_input v", "uint instance_id instance"},
                       R"(
  %tens = mul i32 %instance, 10
  %real = uitofp i32 %tens to float
  %sum = fadd float %v, %real)",
                       "",
                       Stage::Vertex,
                       {"float vertex_output sum"}},
                      dispatch),
              ElementsAre(1, 2, 3, 11, 12, 13));
}

TEST(ReferenceStages, CoveredPixelsGetTheInterpolatedValue) {
  constexpr float u = kUntouched;
  // The plane is x + 10y.
  EXPECT_THAT(picture(fragmentOf({kLinear}, kCopy), drawOf({elementsOf({0, 4, 40})})),
              ElementsAre(5.5, 6.5, 7.5, u, 15.5, 16.5, u, u, 25.5, u, u, u, u, u, u, u));
}

TEST(ReferenceStages, AFlatVaryingComesFromTheFirstCorner) {
  EXPECT_EQ(picture(fragmentOf({"float fragment_input flat v"}, kCopy),
                    drawOf({elementsOf({3, 4, 40})}))[2],
            3);
}

TEST(ReferenceStages, PerspectiveWeighsEachCornerByItsW) {
  // The second triangle's second corner is at the bottom, and has w = 2. At its first pixel the
  // weights are 6/8, 1/8 and 1/8, which become 12/15, 1/15 and 2/15.
  EXPECT_THAT(picture(fragmentOf({"float fragment_input center perspective v"}, kCopy),
                      drawOf({elementsOf({0, 0, 0, 0, 15, 150})}, 2))[kPixels],
              FloatEq(21));
}

TEST(ReferenceStages, HelpersGiveDerivativesAtTheEdge) {
  const auto derivative = [](const std::string& name) {
    return picture(fragmentOf({kLinear}, "  %color = call float @air." + name + ".f32(float %v)"),
                   drawOf({elementsOf({0, 4, -40})}))[2];
  };
  EXPECT_EQ(derivative("dfdx"), 1);
  EXPECT_EQ(derivative("dfdy"), -10);
  EXPECT_EQ(derivative("fwidth"), 11);
}

TEST(ReferenceStages, ADerivativeInDivergentCodeIsGarbage) {
  const KernelText text = fragmentOf({kLinear}, R"(
  %isLeft = fcmp olt float %v, 1.0
  br i1 %isLeft, label %left, label %done
left:
  %slope = call float @air.dfdx.f32(float %v)
  br label %done
done:
  %color = phi float [ %slope, %left ], [ 9.0, %entry ])");
  const Dispatch dispatch = drawOf({elementsOf({0, 4, 0})});
  const std::vector<float> pixels = picture(text, dispatch, {.variation = {.garbage = 0xFF}});
  EXPECT_THAT(pixels[0], testing::IsNan());
  EXPECT_EQ(pixels[1], 9);
}

TEST(ReferenceStages, OnlyPixelsThatAreDrawnStore) {
  const KernelText text = fragmentOf({kLinear, "device uint count"}, R"(
  %isLeft = fcmp olt float %v, 1.0
  br i1 %isLeft, label %left, label %done
left:
  call void @air.discard_fragment()
  br label %done
done:
  %before = call i32 @air.atomic.global.add.u.i32(ptr addrspace(1) %count, i32 1, i32 0, i32 2, i1 true)
  %color = call float @air.dfdx.f32(float %v))");
  const Outcome outcome = run(text, drawOf({elementsOf({0, 4, 0}), Bytes(4)}));
  EXPECT_THAT(valuesOf<uint32_t>(outcome.buffers[1]), ElementsAre(3));
  EXPECT_EQ(firstLanes(outcome.buffers[2])[0], kUntouched);
  EXPECT_EQ(firstLanes(outcome.buffers[2])[1], 1);
}

TEST(ReferenceStages, TheLevelOfASampleFollowsTheGradientAndTheBias) {
  // Each level of the 4 by 4 texture holds its own number.
  std::vector<float> texels(16, 0);
  texels.insert(texels.end(), {1, 1, 1, 1, 2});
  constexpr uint64_t linearBetweenLevels = 0111 | (2 << 13) | (0x7BFFULL << 40);
  const auto level = [&](float texelsPerPixel, const std::string& bias) {
    Dispatch dispatch = drawOf({elementsOf({0, texelsPerPixel, 0}), elementsOf(texels), {}});
    dispatch.textures[1] = {.size = {4, 4, 1}, .levels = 3};
    dispatch.arguments[2] = linearBetweenLevels;
    return picture(fragmentOf({kLinear, "texture2d<float, sample> source", "sampler state"},
                              R"(
  %point = insertelement <2 x float> zeroinitializer, float %v, i32 0
  %pair = call { <4 x float>, i8 } @air.sample_texture_2d.v4f32(ptr addrspace(1) %source, ptr addrspace(2) %state, <2 x float> %point, i1 false, <2 x i32> zeroinitializer, i1 false, float )" +
                                  bias + R"(, float 0.0, i32 0)
  %texel = extractvalue { <4 x float>, i8 } %pair, 0
  %color = extractelement <4 x float> %texel, i32 0)"),
                   dispatch)[0];
  };
  EXPECT_EQ(level(0.5, "0.0"), 0);
  EXPECT_EQ(level(2, "0.0"), 1);
  EXPECT_EQ(level(2, "0.5"), 1.5);
  EXPECT_EQ(level(4, "-1.75"), 0.25);
}

} // namespace
} // namespace metal2vulkan::reference
