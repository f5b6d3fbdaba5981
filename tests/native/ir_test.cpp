#include "ir/text.h"
#include "ir/verifier.h"
#include "passes/cleanup.h"
#include "passes/memory.h"
#include "support/kernel_fixture.h"

#include <gmock/gmock.h>

namespace metal2vulkan {
namespace {

using ir::Expr;
using ir::Op;
using testing::HasSubstr;
using testing::Optional;

using Ir = KernelFixture;

TEST_F(Ir, FoldsIntegersInTheirOwnWidth) {
  const Expr byte = expr(builder.constant(ir::kI8, 0xF0));
  EXPECT_TRUE(ir::Value{byte + 0x20}->is(0x10));
  EXPECT_TRUE(ir::Value{byte.apply(Op::AShr, 4)}->is(0xFF));
  EXPECT_TRUE(ir::Value{byte.resized(32, true)}->is(0xFFFFFFF0));
  EXPECT_TRUE(module.entry().body.empty());
}

TEST_F(Ir, LeavesFloatArithmeticToTheDevice) {
  keep(thread().asFloat() * 1.0 + 0.0);
  EXPECT_EQ(count(Op::FMul) + count(Op::FAdd), 2);
}

TEST_F(Ir, HasATextForm) {
  const Expr index = thread();
  builder.ifThen(index < 4, [&] { keep(index); });
  EXPECT_EQ(ir::toText(module), R"(function @test {
  %0: i32 = Input port0
  %1: bool = ULt %0, 4
  If %1 {
    Store @results 0, %0 #4
  }
}
)");
}

TEST_F(Ir, VerifierRejectsMixedTypes) {
  builder.emit(Op::Add, ir::kI32, {thread(), builder.zero(ir::kI16)});
  EXPECT_THAT(ir::verify(module), Optional(HasSubstr("wrong types")));
}

TEST_F(Ir, VerifierRejectsABreakOutsideALoop) {
  builder.breakLoop();
  EXPECT_THAT(ir::verify(module), Optional(HasSubstr("break")));
}

TEST_F(Ir, AValueUsedOutsideItsRegionIsRejectedUntilItIsScoped) {
  ir::Value inner = nullptr;
  builder.ifThen(thread() < 4, [&] { inner = thread() + 1; });
  keep(inner);
  EXPECT_THAT(ir::verify(module), Optional(HasSubstr("out of scope")));
  passes::scopeValues(module);
  EXPECT_EQ(ir::verify(module), std::nullopt);
}

TEST_F(Ir, DeadCodeGoesWithItsVariablesAndBranches) {
  ir::Variable& unread = builder.declare(builder.word(0));
  builder.ifThen(thread() < 4, [&] { builder.set(unread, thread() * 3); });
  keep(builder.word(1));
  passes::removeDeadCode(module);
  EXPECT_EQ(module.entry().body.size(), 1);
  EXPECT_EQ(count(Op::Store), 1);
}

TEST_F(Ir, OffsetsLoseTheirHighHalf) {
  keep((thread().resized(64) * 12 + 5).resized(32));
  passes::narrowOffsets(module);
  passes::removeDeadCode(module);
  EXPECT_THAT(ir::toText(module), testing::Not(HasSubstr("i64")));
}

TEST_F(Ir, AHighHalfThatIsReadStays) {
  keep(((thread().resized(64) * 12) >> 8).resized(32));
  passes::narrowOffsets(module);
  EXPECT_THAT(ir::toText(module), HasSubstr("i64 = Mul"));
}

TEST_F(Ir, AMatrixLocalShrinksToTwoLanesOfEach) {
  ir::Resource& matrices = module.addResource(ir::ResourceKind::Thread, "matrices");
  matrices.size = 4 * 256;
  matrices.matrixLaneBytes = 4;
  module.awareOfSimdGroups = true;
  builder.store(matrices, thread() * 256, builder.zero(ir::kF32.withLanes(2)), 256);
  passes::shrinkMatrixLocals(module);
  EXPECT_EQ(matrices.size, 4 * 8);
}

} // namespace
} // namespace metal2vulkan
