#include "run.h"

#include <gmock/gmock.h>

#include <numeric>

namespace metal2vulkan::reference {
namespace {

using testing::Each;
using testing::ElementsAre;

/// Each thread's `%result`.
std::vector<uint32_t> resultsOf(const std::string& body, uint32_t threads, uint32_t width = 32) {
  Dispatch dispatch = dispatchOf(threads, {Bytes(size_t{4} * threads)});
  dispatch.simdWidth = width;
  const Outcome outcome =
      run(wordKernel(body + "\n  store i32 %result, ptr addrspace(1) %own"), dispatch);
  EXPECT_EQ(outcome.fault, Fault::None) << outcome.message;
  return valuesOf<uint32_t>(outcome.buffers[0]);
}

TEST(ReferenceSimd, ReducesAndScansEachGroup) {
  const auto sums = resultsOf("  %result = call i32 @air.simd_sum.u.i32(i32 %t)", 40);
  EXPECT_EQ(sums[31], 496);
  EXPECT_EQ(sums[32], 284);
  EXPECT_THAT(resultsOf("  %result = call i32 @air.simd_prefix_exclusive_sum.u.i32(i32 %t)", 6, 4),
              ElementsAre(0, 0, 1, 3, 0, 4));
  EXPECT_THAT(resultsOf("  %result = call i32 @air.quad_max.u.i32(i32 %t)", 6),
              ElementsAre(3, 3, 3, 3, 5, 5));
}

TEST(ReferenceSimd, ShufflesGiveTheOwnValueOutsideAndZeroForInactiveLanes) {
  const std::string value = "  %value = add i32 %t, 10\n  %result = call i32 @air.simd_";
  EXPECT_THAT(resultsOf(value + "shuffle_down.u.i32(i32 %value, i16 1)", 6, 4),
              ElementsAre(11, 12, 13, 13, 15, 0));
  EXPECT_THAT(resultsOf(value + "shuffle_up.u.i32(i32 %value, i16 2)", 4, 4),
              ElementsAre(10, 11, 10, 11));
  EXPECT_THAT(
      resultsOf(value + "shuffle_and_fill_up.u.i32(i32 %value, i32 %t, i16 1, i16 4)", 4, 4),
      ElementsAre(3, 10, 11, 12));
}

TEST(ReferenceSimd, BranchesSeeTheirOwnLanesAndRejoin) {
  // The join comes first in the text, so only the graph can order it last.
  EXPECT_THAT(resultsOf(R"(
  %odd = trunc i32 %t to i1
  br i1 %odd, label %left, label %right
join:
  %inside = phi i32 [ %a, %left ], [ %b, %right ]
  %all = call i32 @air.simd_sum.u.i32(i32 100)
  br label %end
left:
  %a = call i32 @air.simd_sum.u.i32(i32 %t)
  br label %join
right:
  %b = call i32 @air.simd_sum.u.i32(i32 %t)
  br label %join
end:
  %result = add i32 %inside, %all)",
                        4),
              ElementsAre(402, 404, 402, 404));
}

TEST(ReferenceSimd, LanesLeaveALoopOneByOneAndWaitAfterIt) {
  EXPECT_THAT(resultsOf(R"(
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %left = call i32 @air.simd_sum.u.i32(i32 1)
  %next = add i32 %n, 1
  %again = icmp ult i32 %n, %t
  br i1 %again, label %loop, label %after
after:
  %all = call i32 @air.simd_sum.u.i32(i32 10)
  %result = add i32 %left, %all)",
                        4),
              ElementsAre(44, 43, 42, 41));
}

TEST(ReferenceSimd, ALaneThatSkipsAnIterationDoesNotRunAhead) {
  EXPECT_THAT(resultsOf(R"(
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %latch ]
  %count = phi i32 [ 0, %entry ], [ %result, %latch ]
  %isMine = icmp eq i32 %n, %t
  br i1 %isMine, label %vote, label %latch
vote:
  %voters = call i32 @air.simd_sum.u.i32(i32 1)
  br label %latch
latch:
  %result = phi i32 [ %count, %loop ], [ %voters, %vote ]
  %next = add i32 %n, 1
  %again = icmp ult i32 %next, 4
  br i1 %again, label %loop, label %after
after:)",
                        4),
              Each(1));
}

constexpr const char* kPublish = R"(
  %slot = getelementptr i32, ptr addrspace(3) @shared, i32 %t
  store i32 %t, ptr addrspace(3) %slot
)";

std::string readSlot(const std::string& mask) {
  return "\n  %other = xor i32 %t, " + mask + R"(
  %other.at = getelementptr i32, ptr addrspace(3) @shared, i32 %other
  %result = load i32, ptr addrspace(3) %other.at)";
}

TEST(ReferenceBarriers, LanesShareMemoryInLockstep) {
  EXPECT_THAT(resultsOf(kPublish + readSlot("3"), 4), ElementsAre(3, 2, 1, 0));
}

TEST(ReferenceBarriers, ASimdGroupArrivesWhenOneLaneDoes) {
  EXPECT_THAT(resultsOf(std::string(kPublish) + R"(
  %leads = icmp eq i32 %lane, 0
  br i1 %leads, label %wait, label %go
wait:
  call void @air.wg.barrier(i32 0, i32 1)
  br label %go
go:)" + readSlot("7"),
                        8, 4),
              ElementsAre(7, 6, 5, 4, 3, 2, 1, 0));
}

TEST(ReferenceBarriers, AThreadThatHasReturnedHasArrived) {
  EXPECT_THAT(resultsOf(std::string(kPublish) + R"(
  %leaves = icmp uge i32 %t, 4
  br i1 %leaves, label %leave, label %stay
leave:
  ret void
stay:
  call void @air.wg.barrier(i32 2, i32 1))" +
                            readSlot("7"),
                        8, 4),
              ElementsAre(7, 6, 5, 4, 0, 0, 0, 0));
}

TEST(ReferenceBarriers, SimdGroupsRaceWithoutOne) {
  EXPECT_EQ(runWords(kPublish + readSlot("63"), 64).fault, Fault::Race);
  EXPECT_EQ(
      runWords(kPublish + ("  call void @air.simdgroup.barrier(i32 2, i32 4)" + readSlot("63")), 64)
          .fault,
      Fault::Race);
  EXPECT_EQ(
      runWords(kPublish + ("  call void @air.wg.barrier(i32 2, i32 1)" + readSlot("63")), 64).fault,
      Fault::None);
}

TEST(ReferenceDispatch, EdgeThreadgroupsAreSmaller) {
  Dispatch dispatch = dispatchOf(4, {Bytes(24)});
  dispatch.grid = {6, 1, 1};
  const Outcome outcome = run(
      {"test",
       {"device uint words", "uint thread_position_in_grid i", "uint threads_per_threadgroup size"},
       R"(
  %own = getelementptr i32, ptr addrspace(1) %words, i32 %i
  store i32 %size, ptr addrspace(1) %own)"},
      dispatch);
  EXPECT_THAT(valuesOf<uint32_t>(outcome.buffers[0]), ElementsAre(4, 4, 4, 4, 2, 2));
  EXPECT_EQ(outcome.simdGroupsRun, 2);
}

TEST(ReferenceAtomics, CountEveryThreadInTheOrderAskedFor) {
  const std::string body = R"(
  %ticket = call i32 @air.atomic.global.add.u.i32(ptr addrspace(1) %words, i32 1, i32 0, i32 2, i1 true)
  %after = getelementptr i32, ptr addrspace(1) %own, i32 1
  store i32 %ticket, ptr addrspace(1) %after)";
  const Dispatch dispatch = dispatchOf(3, {Bytes(16)});
  EXPECT_THAT(valuesOf<uint32_t>(run(wordKernel(body), dispatch).buffers[0]),
              ElementsAre(3, 0, 1, 2));
  EXPECT_THAT(
      valuesOf<uint32_t>(run(wordKernel(body), dispatch, {.variation = {.order = 1}}).buffers[0]),
      ElementsAre(3, 2, 1, 0));
}

TEST(ReferenceMatrices, MultiplyAndKeepTwoElementsInEachLane) {
  std::vector<float> counting(64);
  std::iota(counting.begin(), counting.end(), 0);
  const Outcome outcome = run({"test",
                               {"device float in", "device float out", "device float firsts",
                                "uint thread_index_in_simdgroup lane"},
                               R"(
  %a = call <64 x float> @air.simdgroup_matrix_8x8_load.v64f32.p1f32(ptr addrspace(1) %in, i64 8, <2 x i64> zeroinitializer, i1 false)
  %b = call <64 x float> @air.simdgroup_matrix_8x8_load.v64f32.p1f32(ptr addrspace(1) %in, i64 8, <2 x i64> zeroinitializer, i1 true)
  %c = call <64 x float> @air.simdgroup_matrix_8x8_init_diag.v64f32.f32(float 0.5)
  %d = call <64 x float> @air.simdgroup_matrix_8x8_multiply_accumulate.v64f32.v64f32.v64f32.v64f32(<64 x float> %a, <64 x float> %b, <64 x float> %c)
  call void @air.simdgroup_matrix_8x8_store.v64f32.p1f32(<64 x float> %d, ptr addrspace(1) %out, i64 8, <2 x i64> zeroinitializer, i1 false)
  %first = extractelement <64 x float> %a, i32 0
  %first.at = getelementptr float, ptr addrspace(1) %firsts, i32 %lane
  store float %first, ptr addrspace(1) %first.at)"},
                              dispatchOf(32, {bytesOf(counting), Bytes(256), Bytes(128)}));
  const auto product = valuesOf<float>(outcome.buffers[1]);
  for (size_t row = 0; row < 8; ++row)
    for (size_t column = 0; column < 8; ++column)
      EXPECT_EQ(product[(8 * row) + column],
                std::inner_product(&counting[8 * row], &counting[8 * row] + 8,
                                   &counting[8 * column], row == column ? 0.5 : 0));
  const auto firsts = valuesOf<float>(outcome.buffers[2]);
  EXPECT_THAT((std::vector{firsts[1], firsts[2], firsts[4], firsts[8], firsts[16]}),
              ElementsAre(2, 8, 16, 4, 32));
}

} // namespace
} // namespace metal2vulkan::reference
