#include "ir/verifier.h"
#include "passes/cleanup.h"
#include "passes/first_thread.h"
#include "passes/synchronization.h"
#include "passes/uniformity.h"
#include "support/kernel_fixture.h"

namespace metal2vulkan {
namespace {

using ir::Op;
using passes::Uniform;

class Divergence : public KernelFixture {
protected:
  Uniform levelOf(ir::Value value) const { return passes::Uniformity(module).of(*value); }

  void makeBarriersUniform() {
    passes::makeBarriersUniform(module, {});
    passes::scopeValues(module);
    ASSERT_EQ(ir::verify(module), std::nullopt);
  }

  ir::Value ofFirstThread(ir::Value value) {
    return passes::valueOfFirstThread(builder, passes::Uniformity(module), value);
  }

  /// A uniform loop of barriers, which the threads vote on entering.
  void waitInLoopIf(ir::Value condition) {
    builder.ifThen(condition, [&] {
      builder.forRange(builder.word(0), group(), builder.word(1),
                       [&](ir::Value) { builder.barrier(); });
    });
  }

  size_t outermost(Op op) {
    return llvm::count_if(module.entry().body, [&](ir::Value it) { return it->op == op; });
  }
};

TEST_F(Divergence, FollowsOperands) {
  EXPECT_EQ(levelOf(group() * 3), Uniform::Threadgroup);
  EXPECT_EQ(levelOf(group() + builder.input(ir::Builtin::SimdGroupIndex)), Uniform::SimdGroup);
  EXPECT_EQ(levelOf(group() + thread()), Uniform::None);
}

TEST_F(Divergence, ReachesWhatABranchAssigns) {
  ir::Variable& variable = builder.declare(builder.word(0));
  builder.ifThen(thread() < 4, [&] { builder.set(variable, builder.word(1)); });
  EXPECT_EQ(levelOf(builder.get(variable)), Uniform::None);
}

TEST_F(Divergence, ReachesACounterThroughAnyExitOfItsLoop) {
  ir::Value counter = nullptr;
  builder.forRange(builder.word(0), group(), builder.word(1), [&](ir::Value index) {
    counter = index;
    builder.breakIf(thread() == index);
  });
  EXPECT_EQ(levelOf(counter), Uniform::None);
}

TEST_F(Divergence, ReachesALoadOnlyOfMemoryThatIsWritten) {
  ir::Value loaded = builder.load(ir::kI32, results, builder.word(0), 4);
  EXPECT_EQ(levelOf(loaded), Uniform::Threadgroup);
  keep(thread());
  EXPECT_EQ(levelOf(loaded), Uniform::None);
}

TEST_F(Divergence, ABarrierStaysInAUniformBranch) {
  builder.ifThen(group() < 4, [&] { builder.barrier(); });
  makeBarriersUniform();
  EXPECT_EQ(outermost(Op::Barrier), 0);
  EXPECT_EQ(count(Op::Barrier), 1);
}

TEST_F(Divergence, TheBarriersOfDivergentArmsBecomeOne) {
  builder.ifElse(thread() < 4, [&] { builder.barrier(); }, [&] { builder.barrier(); });
  makeBarriersUniform();
  EXPECT_EQ(outermost(Op::Barrier), 1);
  EXPECT_EQ(count(Op::Barrier), 1);
}

TEST_F(Divergence, TheFirstThreadIsAtZeroInItsThreadgroup) {
  const ir::Expr row = expr(builder.input(ir::Builtin::ThreadInThreadgroup))[1];
  EXPECT_EQ(ofFirstThread((thread() + 5) * 3 + row + builder.input(ir::Builtin::SimdGroupIndex)),
            builder.word(15));
  const ir::Expr uniform = group() * 3;
  EXPECT_EQ(ofFirstThread(uniform + thread()), ir::Value{uniform});
}

TEST_F(Divergence, TheFirstThreadIsAtItsThreadgroupsOriginInTheGrid) {
  ir::Value origin = ofFirstThread(builder.input(ir::Builtin::ThreadInGrid));
  ASSERT_EQ(origin->op, Op::Mul);
  EXPECT_EQ(origin->operands[0]->port().builtin, ir::Builtin::ThreadgroupInGrid);
  EXPECT_EQ(origin->operands[1]->port().builtin, ir::Builtin::DispatchThreadsPerThreadgroup);
}

TEST_F(Divergence, TheFirstThreadsLoadsAndFloatsAreUnknown) {
  EXPECT_EQ(ofFirstThread(builder.load(ir::kI32, results, thread() * 4, 4)), nullptr);
  EXPECT_EQ(ofFirstThread(thread().cast(Op::UToF, ir::kF32) < 0.5), nullptr);
}

TEST_F(Divergence, NoVoteIsTakenOnABranchThatTheFirstThreadAlwaysEnters) {
  waitInLoopIf(thread() < 4);
  makeBarriersUniform();
  EXPECT_EQ(count(Op::Barrier), 1);
}

TEST_F(Divergence, AVoteAndItsSetUpAreSkippedWhenTheFirstThreadEnters) {
  waitInLoopIf(thread() < group());
  makeBarriersUniform();
  EXPECT_EQ(count(Op::Barrier), 3);
  EXPECT_EQ(outermost(Op::Barrier), 0);
}

TEST_F(Divergence, TwoVotesShareASetUpThatIsNeverSkipped) {
  waitInLoopIf(thread() < group());
  waitInLoopIf(thread() + 1 < group());
  makeBarriersUniform();
  EXPECT_EQ(outermost(Op::Barrier), 1);
}

TEST_F(Divergence, AVoteInALoopIsSetUpBeforeIt) {
  builder.forRange(builder.word(0), group(), builder.word(1),
                   [&](ir::Value turn) { waitInLoopIf(thread() < turn); });
  makeBarriersUniform();
  EXPECT_EQ(outermost(Op::Barrier), 1);
}

} // namespace
} // namespace metal2vulkan
