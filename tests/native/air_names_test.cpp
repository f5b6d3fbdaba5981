#include "air/intrinsic.h"
#include "air/sampler_state.h"

#include <gmock/gmock.h>

namespace metal2vulkan::air {
namespace {

Intrinsic decode(llvm::StringRef name) {
  const std::optional<Intrinsic> intrinsic = decodeIntrinsic(name);
  EXPECT_TRUE(intrinsic) << name.str();
  return intrinsic.value_or(Intrinsic{});
}

TEST(IntrinsicNames, TellFastFromPrecise) {
  EXPECT_EQ(decode("air.fast_sin.v4f32").id, IntrinsicId::Sin);
  EXPECT_TRUE(decode("air.fast_sin.v4f32").fast);
  EXPECT_FALSE(decode("air.sin.f32").fast);
}

TEST(IntrinsicNames, CarryTheSignInBothSpellings) {
  EXPECT_TRUE(decode("air.min.s.i32").isSigned);
  EXPECT_FALSE(decode("air.min.u.i32").isSigned);
  EXPECT_EQ(decode("llvm.smin.i32").id, IntrinsicId::Min);
  EXPECT_TRUE(decode("llvm.smin.i32").isSigned);
  EXPECT_FALSE(decode("llvm.umin.i32").isSigned);
}

TEST(IntrinsicNames, OfQuadsAreThoseOfSimdGroups) {
  const Intrinsic sum = decode("air.quad_sum.f32");
  EXPECT_EQ(sum.id, IntrinsicId::SimdSum);
  EXPECT_TRUE(sum.quad);
  EXPECT_TRUE(sum.isConvergent());
}

TEST(IntrinsicNames, HoldTheShapeOfATexture) {
  const Intrinsic sample = decode("air.sample_compare_depth_cube_array.f32");
  EXPECT_EQ(sample.id, IntrinsicId::Sample);
  EXPECT_EQ(sample.shape.dimension, Dimension::Cube);
  EXPECT_TRUE(sample.compares && sample.shape.depth && sample.shape.arrayed);
  EXPECT_TRUE(decode("air.read_texture_2d_ms.v4f32").shape.multisampled);
}

TEST(IntrinsicNames, AreNotGuessed) {
  for (const char* name : {"sin", "air.", "air.sine.f32", "air.sample_texture_4d.v4f32"})
    EXPECT_FALSE(decodeIntrinsic(name)) << name;
}

TEST(SamplerWords, GiveEveryField) {
  constexpr uint64_t kHalfTwo = 0x4000;
  constexpr uint64_t kHalfMinusOne = 0xBC00;
  const uint64_t first = 1U | 2U << 3U | 3U << 6U | 1U << 9U | 2U << 13U | 1U << 15U | 3U << 16U |
                         7U << 20U | kHalfTwo << 40U | uint64_t{2} << 56U;
  using State = SamplerState;
  State state;
  ASSERT_TRUE(decodeSampler(first, kHalfMinusOne, state));
  EXPECT_EQ(state, (State{.address = {State::Address::Edge, State::Address::Repeat,
                                      State::Address::MirroredRepeat},
                          .magnification = State::Filter::Linear,
                          .mip = State::MipFilter::Linear,
                          .pixelCoordinates = true,
                          .compare = State::Compare::Greater,
                          .maxAnisotropy = 8,
                          .maxLevel = 2,
                          .levelBias = -1,
                          .border = State::Border::OpaqueWhite}));
}

TEST(SamplerWords, WithAnUnknownAddressModeAreRefused) {
  SamplerState state;
  EXPECT_FALSE(decodeSampler(7, 0, state));
}

} // namespace
} // namespace metal2vulkan::air
