#include "run.h"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>

namespace metal2vulkan::reference {
namespace {

using testing::ElementsAre;

/// The bits of `%result = EXPRESSION`, whose type is the given one.
uint64_t evaluate(const std::string& type, const std::string& expression,
                  const Variation& variation = {}) {
  const Outcome outcome =
      run({"test",
           {"device ulong out"},
           "  %result = " + expression + "\n  store " + type + " %result, ptr addrspace(1) %out"},
          dispatchOf(1, {Bytes(8)}), {.variation = variation});
  EXPECT_EQ(outcome.fault, Fault::None) << expression << ": " << outcome.message;
  return valuesOf<uint64_t>(outcome.buffers[0])[0];
}

uint64_t call(const std::string& type, const std::string& function) {
  return evaluate(type, "call " + type + " @air." + function);
}

float real(const std::string& function, const Variation& variation = {}) {
  return std::bit_cast<float>(
      static_cast<uint32_t>(evaluate("float", "call float @air." + function, variation)));
}

TEST(ReferenceNumbers, EveryHalfSurvivesDecodingAndEncoding) {
  for (uint64_t bits = 0; bits < 0x10000; ++bits)
    if (const double value = decodeReal(Scalar::Half, bits); !std::isnan(value))
      ASSERT_EQ(encodeReal(Scalar::Half, value), bits);
}

TEST(ReferenceNumbers, RoundsToNearestEven) {
  EXPECT_EQ(encodeReal(Scalar::Half, 1.0 / 3), 0x3555);
  EXPECT_EQ(encodeReal(Scalar::Half, 2049), 0x6800);
  EXPECT_EQ(encodeReal(Scalar::Half, 2051), 0x6802);
  EXPECT_EQ(encodeReal(Scalar::Half, 65519), 0x7BFF);
  EXPECT_EQ(encodeReal(Scalar::Half, 65520), 0x7C00);
  EXPECT_EQ(encodeReal(Scalar::Half, 0x1p-25), 0);
  EXPECT_EQ(encodeReal(Scalar::Half, 0x1.8p-24), 2);
  EXPECT_EQ(encodeReal(Scalar::BFloat, 257), 0x4380);
  EXPECT_EQ(encodeReal(Scalar::BFloat, 259), 0x4382);
}

TEST(ReferenceMath, HasMetalsEdgeCases) {
  EXPECT_EQ(real("round.f32(float 2.5)"), 3);
  EXPECT_EQ(real("round.f32(float -0.5)"), -1);
  EXPECT_EQ(real("rint.f32(float 2.5)"), 2);
  EXPECT_EQ(real("fract.f32(float 0xBD70000000000000)"), 0x1.fffffep-1F);
  EXPECT_EQ(real("sign.f32(float 0x7FF8000000000000)"), 0);
  EXPECT_EQ(real("fmin.f32(float 0x7FF8000000000000, float 3.0)"), 3);
  EXPECT_EQ(real("pow.f32(float -2.0, float 3.0)"), -8);
  EXPECT_TRUE(std::isnan(real("powr.f32(float -2.0, float 3.0)")));
  EXPECT_EQ(real("atan2.f32(float 0.0, float -1.0)"), 3.14159274F);
  EXPECT_EQ(real("ldexp.f32(float 0x3810000000000000, i32 250)"), 0x1p124F);
  EXPECT_EQ(real("sinpi.f32(float 1000001.0)"), 0);
  EXPECT_EQ(real("cospi.f32(float 3.0)"), -1);
  EXPECT_EQ(real("fmod.f32(float -7.5, float 2.0)"), -1.5);
  EXPECT_EQ(real("mix.f32(float 2.0, float 10.0, float 0.25)"), 4);
  EXPECT_EQ(real("nextafter.f32(float 1.0, float 0.0)"), 0x1.fffffep-1F);
  EXPECT_EQ(
      real("dot.v2f32(<2 x float> <float 1.0, float 2.0>, <2 x float> <float 3.0, float 4.0>)"),
      11);
}

TEST(ReferenceMath, VariesOnlyInexactResults) {
  const Variation up{.rounding = 1};
  const Variation down{.rounding = 2};
  EXPECT_EQ(evaluate("float", "fadd float 1.0, 2.0", up), 0x40400000);
  EXPECT_EQ(evaluate("float", "fdiv float 1.0, 3.0", up), 0x3EAAAAAB);
  EXPECT_EQ(evaluate("float", "fdiv float 1.0, 3.0", down), 0x3EAAAAAA);
  const float nearest = real("exp.f32(float 1.0)");
  EXPECT_EQ(nearest, 2.71828175F);
  EXPECT_EQ(real("exp.f32(float 1.0)", up), nearest + (4 * 0x1p-22F));
}

TEST(ReferenceMath, ComputesNarrowFloatsInTheirOwnPrecision) {
  EXPECT_EQ(evaluate("half", "fadd half 2048.0, 1.0"), 0x6800);
  EXPECT_EQ(evaluate("bfloat", "fadd bfloat 256.0, 3.0"), 0x4382);
}

TEST(ReferenceIntegers, KnownAnswers) {
  EXPECT_EQ(call("i64", "mul_hi.u.i64(i64 -1, i64 -1)"), 0xFFFFFFFFFFFFFFFE);
  EXPECT_EQ(call("i32", "mul_hi.s.i32(i32 -2, i32 3)"), 0xFFFFFFFF);
  EXPECT_EQ(call("i8", "add_sat.s.i8(i8 100, i8 100)"), 127);
  EXPECT_EQ(call("i8", "sub_sat.u.i8(i8 3, i8 4)"), 0);
  EXPECT_EQ(call("i8", "rhadd.u.i8(i8 255, i8 254)"), 255);
  EXPECT_EQ(call("i8", "abs_diff.s.i8(i8 -128, i8 127)"), 255);
  EXPECT_EQ(call("i16", "clz.i16(i16 0, i1 false)"), 16);
  EXPECT_EQ(call("i16", "ctz.i16(i16 8, i1 false)"), 3);
  EXPECT_EQ(call("i8", "rotate.i8(i8 129, i8 9)"), 3);
  EXPECT_EQ(call("i8", "reverse_bits.i8(i8 3)"), 0xC0);
  EXPECT_EQ(call("i32", "extract_bits.s.i32(i32 240, i32 4, i32 4)"), 0xFFFFFFFF);
  EXPECT_EQ(call("i32", "insert_bits.u.i32(i32 -1, i32 2, i32 4, i32 4)"), 0xFFFFFF2F);
}

TEST(ReferenceConversions, SaturateAndRoundOnce) {
  EXPECT_EQ(call("i32", "convert.s.i32.f.f32(float 1.0e10)"), 0x7FFFFFFF);
  EXPECT_EQ(call("i8", "convert.u.i8.f.f32(float -3.0)"), 0);
  EXPECT_EQ(call("i32", "convert.s.i32.f.f32(float 0x7FF8000000000000)"), 0);
  EXPECT_EQ(call("i32", "convert.s.i32.f.f32.rtn(float -0.5)"), 0xFFFFFFFF);
  EXPECT_EQ(call("i16", "convert.u.i16.s.i8(i8 -1)"), 0xFFFF);
  EXPECT_EQ(call("half", "convert.f.f16.f.f32.rtz(float 1.0e10)"), 0x7BFF);
  // 2^60 + 2^36 + 1 is just above a tie, which a double would make one.
  EXPECT_EQ(real("convert.f.f32.u.i64(i64 1152921573326323713)"), 0x1.000002p60F);
}

TEST(ReferencePacking, KnownAnswers) {
  EXPECT_EQ(
      call("i32", "pack.unorm4x8.v4f32(<4 x float> <float 0.0, float 0.5, float 2.0, float 0.25>)"),
      0x40FF8000);
  EXPECT_EQ(call("i32", "pack.snorm2x16.v2f32(<2 x float> <float -2.0, float 1.0>)"), 0x7FFF8001);
  EXPECT_EQ(
      call("i32",
           "pack.unorm4x8.srgb.v4f32(<4 x float> <float 0.5, float 0.0, float 1.0, float 0.5>)"),
      0x80FF00BC);
  EXPECT_EQ(call("i32", "pack.unorm.rg11b10f.v3f32(<3 x float> <float 1.0, float 1.0, float 1.0>)"),
            0x781E03C0);
  EXPECT_EQ(call("i32", "pack.unorm.rgb9e5.v3f32(<3 x float> <float 1.0, float 0.0, float 0.0>)"),
            0x80000100);
  EXPECT_EQ(evaluate("<2 x float>", "call <2 x float> @air.unpack.snorm2x16.v2f32(i32 2147450880)"),
            0x3F800000BF800000);
}

TEST(ReferenceTextures, FiltersBetweenTexelCentres) {
  Dispatch dispatch = dispatchOf(1, {Bytes(16), bytesOf<float>({0, 0, 0, 0, 8, 4, 2, 1})});
  dispatch.textures[1].size = {2, 1, 1};
  const auto sampleAt = [&](const std::string& x, uint64_t sampler) {
    dispatch.arguments[2] = sampler;
    return valuesOf<float>(
        run({"test",
             {"device float4 out", "texture2d<float, sample> image", "sampler state"},
             R"(
  %texel = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %image, ptr addrspace(2) %state, <2 x float> <float )" +
                 x +
                 R"(, float 0.5>, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, i32 0)
  store <4 x float> %texel, ptr addrspace(1) %out)"},
            dispatch)
            .buffers[0]);
  };
  constexpr uint64_t linear = 1 << 9;
  constexpr uint64_t clampToEdge = 0111;
  constexpr uint64_t repeat = 0222;
  EXPECT_THAT(sampleAt("0.375", linear | clampToEdge), ElementsAre(2, 1, 0.5, 0.25));
  EXPECT_THAT(sampleAt("1.0", linear | repeat), ElementsAre(4, 2, 1, 0.5));
  EXPECT_THAT(sampleAt("1.25", clampToEdge), ElementsAre(8, 4, 2, 1));
  EXPECT_THAT(sampleAt("1.25", 0), ElementsAre(0, 0, 0, 0));
}

TEST(ReferenceTextures, OnlyACoarseSamplerMeasuresChordsOfACube) {
  // The faces' 2 by 2 texels hold 0, and their second level holds 1.
  std::vector<float> texels(size_t{4} * 6 * 4, 0);
  texels.resize(size_t{4} * 6 * 5, 1);
  Dispatch dispatch = dispatchOf(1, {Bytes(16), bytesOf(texels)});
  dispatch.textures[1] = {.size = {2, 2, 1}, .layers = 6, .levels = 2};
  constexpr uint64_t nearestLevel = 0111 | (1 << 13) | (0x7BFFULL << 40);
  dispatch.arguments[2] = nearestLevel;
  // The gradient leads through the centre to the opposite face, and has no part along its own.
  const KernelText text{
      "test", {"device float4 out", "texturecube<float, sample> image", "sampler state"}, R"(
  %pair = call { <4 x float>, i8 } @air.sample_texture_cube_grad.v4f32(ptr addrspace(1) %image, ptr addrspace(2) %state, <3 x float> <float 0.0, float 0.0, float 1.0>, <3 x float> <float 0.0, float 0.0, float -2.0>, <3 x float> zeroinitializer, float 0.0, i32 0)
  %texel = extractvalue { <4 x float>, i8 } %pair, 0
  store <4 x float> %texel, ptr addrspace(1) %out)"};
  const auto levelsSeen = [&] {
    std::set<float> levels;
    for (uint32_t seed = 0; seed < 8; ++seed)
      levels.insert(
          valuesOf<float>(run(text, dispatch, {.variation = {.rounding = seed}}).buffers[0])[0]);
    return levels;
  };
  EXPECT_THAT(levelsSeen(), ElementsAre(0));
  dispatch.coarseSampler = true;
  EXPECT_THAT(levelsSeen(), ElementsAre(0, 1));
}

} // namespace
} // namespace metal2vulkan::reference
