#include "run.h"

#include <gmock/gmock.h>

namespace metal2vulkan::reference {
namespace {

using testing::ElementsAre;

TEST(ReferenceMemory, ThreeLanesTakeTheRoomOfFourAndWriteThree) {
  const Outcome outcome = run({"test", {"device uint3 out"}, R"(
  %second = getelementptr <3 x i32>, ptr addrspace(1) %out, i32 1
  store <3 x i32> <i32 1, i32 2, i32 3>, ptr addrspace(1) %second)"},
                              dispatchOf(1, {bytesOf(std::vector<uint32_t>(8, 9))}));
  EXPECT_THAT(valuesOf<uint32_t>(outcome.buffers[0]), ElementsAre(9, 9, 9, 9, 1, 2, 3, 9));
  EXPECT_EQ(outcome.bytesWritten, 12);
}

TEST(ReferenceMemory, FollowsDeviceAddresses) {
  Dispatch dispatch = dispatchOf(1, {Bytes(8)});
  dispatch.buffers.emplace_back(8);
  dispatch.pointers[{0, 0}] = {1, 4};
  const Outcome outcome = run({"test", {"constant ulong in"}, R"(
  %address = load i64, ptr addrspace(2) %in
  %pointer = inttoptr i64 %address to ptr addrspace(1)
  store i32 7, ptr addrspace(1) %pointer)"},
                              dispatch);
  EXPECT_THAT(valuesOf<uint32_t>(outcome.buffers[1]), ElementsAre(0, 7));
}

TEST(ReferenceFaults, AccessesOutsideAnyObject) {
  for (const char* body :
       {"  %p = getelementptr i32, ptr addrspace(1) %own, i32 1\n  store i32 0, ptr addrspace(1) "
        "%p",
        "  %p = getelementptr i32, ptr addrspace(1) %own, i32 -1\n  %v = load i32, ptr "
        "addrspace(1) %p",
        "  %p = getelementptr i32, ptr addrspace(3) @shared, i32 64\n  store i32 0, ptr "
        "addrspace(3) %p",
        "  %local = alloca i16\n  store i32 0, ptr %local", "  store i32 0, ptr addrspace(1) null"})
    EXPECT_EQ(runWords(body, 4).fault, Fault::OutOfBounds) << body;
}

TEST(ReferenceFaults, OtherKinds) {
  EXPECT_EQ(runWords("  %v = load <2 x i32>, ptr addrspace(1) %own, align 8", 3).fault,
            Fault::Misaligned);
  EXPECT_EQ(runWords("  %v = udiv i32 1, %t", 2).fault, Fault::Undefined);
  EXPECT_EQ(runWords("  call void @air.unheard_of()", 1).fault, Fault::Unsupported);
  EXPECT_EQ(runWords("  br label %loop\nloop:\n  br label %loop\nnever:", 1,
                     {.variation = {}, .maxSteps = 1000})
                .fault,
            Fault::Runaway);
}

TEST(ReferenceFaults, ThreadsRaceInDeviceMemoryUnlessTheyAgree) {
  EXPECT_EQ(runWords("  store i32 %t, ptr addrspace(1) %words", 2).fault, Fault::Race);
  EXPECT_EQ(runWords("  %v = load i32, ptr addrspace(1) %words\n  %w = add i32 %v, 1\n  store i32 "
                     "%w, ptr addrspace(1) %words",
                     2)
                .fault,
            Fault::Race);
  EXPECT_EQ(runWords("  store i32 5, ptr addrspace(1) %words", 2).fault, Fault::None);
}

TEST(ReferenceVariations, UnspecifiedValuesAreTheGarbage) {
  for (const std::string body :
       {"  %v = load i32, ptr addrspace(3) @shared",
        "  %local = alloca i32\n  %v = load i32, ptr %local", "  %v = freeze i32 undef",
        "  %far = add i32 %t, 32\n  %v = shl i32 1, %far",
        "  %far = add i32 %t, 2\n  %v = extractelement <2 x i32> zeroinitializer, i32 %far"})
    EXPECT_THAT(valuesOf<uint32_t>(runWords(body + "\n  store i32 %v, ptr addrspace(1) %own", 1,
                                            {.variation = {.garbage = 0x46}})
                                       .buffers[0]),
                ElementsAre(0x46464646))
        << body;
}

TEST(ReferenceVariations, AddressesAndTheBitsOfNansChangeWithTheGarbage) {
  const auto wordOf = [](const std::string& body) {
    return valuesOf<uint32_t>(runWords(body + "\n  store i32 %v, ptr addrspace(1) %own", 1,
                                       {.variation = {.garbage = 0x46}})
                                  .buffers[0])[0];
  };
  EXPECT_EQ(wordOf("  %v = ptrtoint ptr addrspace(1) %own to i32"), 0x46464640);
  EXPECT_EQ(wordOf("  %nan = fdiv float 0.0, 0.0\n  %v = bitcast float %nan to i32"), 0x7FC64646);
  EXPECT_EQ(wordOf(R"(
  %nan = fpext half 0xH7D00 to float
  %pair = insertelement <2 x float> zeroinitializer, float %nan, i32 0
  %bits = bitcast <2 x float> %pair to <2 x i32>
  %v = extractelement <2 x i32> %bits, i32 0)"),
            0x7FC64646);
}

TEST(ReferenceCoverage, RecordsTheBlocksThatRan) {
  EXPECT_THAT(runWords(R"(
  %isFar = icmp ugt i32 %t, 9
  br i1 %isFar, label %far, label %done
far:
  br label %done
unreachable:
  br label %done
done:)",
                       4)
                  .blocksRun,
              ElementsAre(1, 0, 1));
}

TEST(ReferenceConstants, InitialisersSeeValuesAndWhetherTheyAreDefined) {
  const KernelText kernel{
      "test",
      {"device uint out"},
      "  %v = load i32, ptr addrspace(2) @count\n  store i32 %v, ptr addrspace(1) %out",
      R"(
@n.MTL_FC_INIT_4_j = internal addrspace(2) externally_initialized constant i32 undef, section "air.fc_initializer"
@count = internal addrspace(2) global i32 undef
define internal void @initialize() section "air.static_init" {
  %isGiven = call i1 @air.is_function_constant_defined(ptr addrspace(2) @n.MTL_FC_INIT_4_j)
  %given = load i32, ptr addrspace(2) @n.MTL_FC_INIT_4_j
  %count = select i1 %isGiven, i32 %given, i32 9
  store i32 %count, ptr addrspace(2) @count
  ret void
}
!air.function_constants = !{!100}
!100 = !{ptr addrspace(2) @n.MTL_FC_INIT_4_j, !"uint", !"n", i32 4, i1 false})"};
  Dispatch dispatch = dispatchOf(1, {Bytes(4)});
  EXPECT_THAT(valuesOf<uint32_t>(run(kernel, dispatch).buffers[0]), ElementsAre(9));
  dispatch.constants[4] = {5};
  EXPECT_THAT(valuesOf<uint32_t>(run(kernel, dispatch).buffers[0]), ElementsAre(5));
}

TEST(ReferenceContainer, ListsKernelsAndRefusesOtherInput) {
  const std::string module = toModule(wordKernel(""));
  ASSERT_EQ(listKernels(module).size(), 1);
  EXPECT_EQ(listKernels(module)[0].name, "test");
  EXPECT_THROW(listKernels("MTLB and no more"), Error);
  EXPECT_THROW(listKernels("kernel void f() {}"), Error);
}

} // namespace
} // namespace metal2vulkan::reference
