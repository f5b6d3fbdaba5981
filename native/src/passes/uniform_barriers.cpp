// What does not wait runs in segments that a mask guards, and the barriers stand between them:
//
//     if (c) { A; barrier; B }      mask = c; if (mask) { A }; barrier; if (mask) { B }
//
// The barriers of a branch's arms are paired, so that threads in different arms meet. A loop votes
// in each turn on whether to go on, unless all threads agree on that. So that they can in a
// divergent branch, they vote once on entering it, and then all run its uniform code.

#include "ir/branches.h"
#include "passes/first_thread.h"
#include "passes/synchronization.h"
#include "passes/uniformity.h"
#include "passes/vote.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace metal2vulkan::passes {
namespace {

using ir::Op;
using ir::Value;

class Masker {
public:
  Masker(ir::Module& module, BarrierRules rules)
      : module_(module), rules_(rules), builder_(module), vote_(builder_),
        contents_(module.instructionCount()) {}

  void run() {
    ir::Region& body = module_.entry().body;
    if (!summarize(body).waits && !rules_.hasSurplusThreads)
      return;
    const auto lastWait = llvm::find_if(llvm::reverse(body), [&](Value it) { return waits(it); });
    const auto untilLastWait = static_cast<size_t>(body.rend() - lastWait);
    if (untilLastWait > 0)
      uniformity_.emplace(module_, jointArms_, rules_.hasSurplusThreads);
    const ir::Region former = std::exchange(body, {});
    state_.isOutermost = true;
    builder_.within(body, [&] {
      if (rules_.hasSurplusThreads)
        state_.mask = &builder_.declare(builder_.input(ir::Builtin::ThreadExists));
      convert(llvm::ArrayRef(former).take_front(untilLastWait));
      state_.sharesUniformCode = false;
      convert(llvm::ArrayRef(former).drop_front(untilLastWait));
    });
    vote_.placeSetUp(body);
  }

private:
  struct Contents {
    bool waits = false;
    bool breaksOut = false;
    bool waitsInLoop = false;

    Contents operator|(Contents other) const {
      return {waits || other.waits, breaksOut || other.breaksOut, waitsInLoop || other.waitsInLoop};
    }
  };

  struct State {
    /// Null when every thread runs.
    ir::Variable* mask = nullptr;
    /// Whether only surplus threads and the guests of joint arms are masked. They run the uniform
    /// code too, and so follow the others through its branches.
    bool sharesUniformCode = true;
    /// What a break clears: the masks from the innermost loop's inwards, if that loop is masked.
    llvm::SmallVector<ir::Variable*, 4> loopMasks;
    /// Outside all loops and divergent branches.
    bool isOutermost = false;
  };

  Contents summarize(const ir::Region& region) {
    Contents all;
    for (Value instruction : region) {
      const Op op = instruction->op;
      Contents own{op == Op::Barrier || (rules_.simdBarriersWait && op == Op::SimdBarrier) ||
                       (rules_.simdOperationsWait && ir::isSimdOperation(op)),
                   op == Op::Break};
      llvm::SmallVector<const ir::Region*, 2> waiting;
      for (const ir::Region& inner : instruction->regions()) {
        const Contents held = summarize(inner);
        own = own | held;
        if (held.waits)
          waiting.push_back(&inner);
      }
      if (op == Op::Loop)
        own = {.waits = own.waits, .waitsInLoop = own.waits};
      else if (own.waitsInLoop && !own.breaksOut && waiting.size() == 1)
        jointArms_.insert(waiting.front());
      contents_[instruction->id] = own;
      all = all | own;
    }
    return all;
  }

  bool waits(Value instruction) const { return contents_[instruction->id].waits; }
  bool isUniform(Value value) const {
    return uniformity_ && uniformity_->of(*value) == Uniform::Threadgroup;
  }

  void convert(llvm::ArrayRef<Value> instructions) {
    for (Value instruction : instructions) {
      const bool isShared = state_.mask && state_.sharesUniformCode && isUniform(instruction);
      const bool leavesMaskedLoop =
          contents_[instruction->id].breaksOut && !state_.loopMasks.empty();
      if (waits(instruction) && instruction->regions().empty()) {
        placeWait(instruction);
        continue;
      }
      finishWaits();
      if (!instruction->regions().empty() && (waits(instruction) || leavesMaskedLoop || isShared))
        convertConstruct(instruction);
      else if (leavesMaskedLoop)
        leaveMaskedLoop();
      else if (isShared)
        placeShared(instruction);
      else
        masked([&] { builder_.append(instruction); });
    }
    finishWaits();
    segment_ = nullptr;
  }

  void masked(ir::Builder::Body body) {
    if (!state_.mask) {
      body();
      return;
    }
    if (!segment_) {
      builder_.ifThen(builder_.get(*state_.mask), [] {});
      segment_ = &builder_.region().back()->regions().front();
    }
    builder_.within(*segment_, body);
  }

  void placeShared(Value instruction) {
    // A uniform value depends on nothing in the open segment, which may as well go on after it.
    // But the segment may store to a buffer that the host binds at a load's slot too.
    const bool readsBuffer = instruction->op == Op::Load &&
                             instruction->resource().kind == ir::ResourceKind::Buffer &&
                             !instruction->resource().constantSpace;
    if (instruction->type.isVoid() || readsBuffer)
      segment_ = nullptr;
    ir::Region& region = builder_.region();
    region.insert(region.end() - (segment_ ? 1 : 0), instruction);
  }

  void placeWait(Value instruction) {
    if (llvm::any_of(instruction->operands,
                     [&](Value operand) { return llvm::is_contained(unsaved_, operand); }))
      finishWaits();
    segment_ = nullptr;
    if (state_.mask && !instruction->operands.empty()) {
      if (!takesPart_)
        takesPart_ = builder_.get(*state_.mask);
      instruction->operands.back() = takesPart_;
    }
    if (state_.loopMasks.empty() || instruction->type.isVoid()) {
      builder_.append(instruction);
      return;
    }
    // A thread that has left the loop still runs the operation, but must keep its last result.
    Value result = builder_.emit(instruction->op, instruction->type, instruction->operands,
                                 instruction->literal);
    instruction->operands[0] = result;
    unsaved_.push_back(instruction);
  }

  void finishWaits() {
    for (Value original : std::exchange(unsaved_, {})) {
      original->op = Op::Copy;
      original->literal = 0;
      original->operands = original->operands.take_front(1);
      masked([&] { builder_.append(original); });
    }
    takesPart_ = nullptr;
  }

  void leaveMaskedLoop() {
    masked([&] {
      for (ir::Variable* mask : state_.loopMasks)
        builder_.set(*mask, builder_.boolean(false));
    });
  }

  void convertConstruct(Value construct) {
    const bool isLoop = construct->op == Op::Loop;
    if (isUniform(isLoop ? construct : construct->operands[0])) {
      builder_.append(construct);
      State state = state_;
      state.isOutermost = state.isOutermost && !isLoop;
      for (ir::Region& inner : construct->regions())
        inner = converted(inner, state);
    } else if (isLoop) {
      convertLoop(construct->regions().front());
    } else {
      convertBranch(construct);
    }
    segment_ = nullptr;
  }

  ir::Region converted(const ir::Region& source, State state) {
    const llvm::SaveAndRestore outer(state_, std::move(state));
    ir::Region result;
    segment_ = nullptr;
    builder_.within(result, [&] { convert(source); });
    return result;
  }

  void convertLoop(const ir::Region& body) {
    ir::Variable& running =
        builder_.declare(state_.mask ? builder_.get(*state_.mask) : builder_.boolean(true));
    builder_.loop([&] {
      builder_.breakIf(builder_.unary(Op::Not, vote_.isAny(builder_.get(running))));
      llvm::append_range(builder_.region(), converted(body, {&running, false, {&running}}));
    });
  }

  void convertBranch(Value branch) {
    llvm::SmallVector<ir::Variable*, 2> masks;
    for (size_t arm = 0; arm < branch->regions().size(); ++arm) {
      masks.push_back(&module_.addVariable(ir::kBool));
      if (state_.mask) {
        // Nothing in the open segment knows this variable, so it can be cleared before that.
        ir::Region& region = builder_.region();
        region.insert(
            region.end() - (segment_ ? 1 : 0),
            module_.create(Op::Set, ir::kVoid, {builder_.boolean(false)}, 0, masks.back()));
      }
    }
    masked([&] {
      for (const auto [mask, condition] :
           llvm::zip(masks, ir::armConditions(builder_, *branch, branch->operands[0])))
        builder_.set(*mask, condition);
    });
    llvm::SmallVector<ir::Region, 2> arms;
    for (const auto [arm, mask, source] : llvm::enumerate(masks, branch->regions())) {
      State state{mask, state_.sharesUniformCode && jointArms_.contains(&source), state_.loopMasks};
      if (!state.loopMasks.empty())
        state.loopMasks.push_back(mask);
      arms.push_back(state.sharesUniformCode ? enteredJointly(*branch, arm, state)
                                             : converted(source, std::move(state)));
    }
    interleave(arms);
  }

  ir::Region enteredJointly(const ir::Instruction& branch, size_t arm, const State& state) {
    ir::Region result;
    builder_.within(result, [&] {
      builder_.ifThen(
          vote_.isAnyUnless(firstThreadTakes(branch, arm), builder_.get(*state.mask)),
          [&] { llvm::append_range(builder_.region(), converted(branch.regions()[arm], state)); });
    });
    return result;
  }

  /// False where that cannot be told. Most such branches are bounds checks, which it passes.
  Value firstThreadTakes(const ir::Instruction& branch, size_t arm) {
    Value selector = state_.isOutermost && uniformity_
                         ? valueOfFirstThread(builder_, *uniformity_, branch.operands[0])
                         : nullptr;
    return selector ? ir::armConditions(builder_, branch, selector)[arm] : builder_.boolean(false);
  }

  void interleave(llvm::ArrayRef<ir::Region> arms) {
    llvm::SmallVector<llvm::ArrayRef<Value>, 2> rests(arms.begin(), arms.end());
    while (true) {
      std::optional<ir::MemoryOrdering> ordering;
      for (llvm::ArrayRef<Value>& rest : rests) {
        const auto before = rest.take_until([](Value it) { return it->op == Op::Barrier; });
        llvm::append_range(builder_.region(), before);
        rest = rest.drop_front(before.size());
        if (!rest.empty())
          ordering = strongest(rest.consume_front()->payload<ir::MemoryOrdering>(),
                               ordering.value_or(ir::MemoryOrdering{}));
      }
      if (!ordering)
        return;
      builder_.barrier(*ordering);
    }
  }

  ir::Module& module_;
  BarrierRules rules_;
  ir::Builder builder_;
  Vote vote_;
  std::vector<Contents> contents_;
  Uniformity::JointArms jointArms_;
  std::optional<Uniformity> uniformity_;
  State state_;
  /// The guarded region at the end of the output, while more may go into it.
  ir::Region* segment_ = nullptr;
  /// The mask's value, for a run of SIMD-group operations.
  Value takesPart_ = nullptr;
  ir::Values unsaved_;
};

} // namespace

void makeBarriersUniform(ir::Module& module, BarrierRules rules) { Masker(module, rules).run(); }

} // namespace metal2vulkan::passes
