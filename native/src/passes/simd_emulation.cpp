// Each thread has one element of a scratch array. Primitives that follow one another publish their
// values there together, up to four words, and share the barrier after that.

#include "ir/expr.h"
#include "ir/rewrite.h"
#include "passes/simd.h"

#include <llvm/ADT/STLExtras.h>

namespace metal2vulkan::passes {
namespace {

using ir::Expr;
using ir::Op;
using ir::Value;
using Span = ir::GroupOperation::Span;

bool exchangesValues(Op op) { return ir::isSimdOperation(op) && op != Op::SimdBarrier; }

bool holdsPrimitive(const ir::Instruction& construct) {
  return llvm::any_of(construct.regions(), [](const ir::Region& region) {
    return llvm::any_of(region,
                        [](Value it) { return exchangesValues(it->op) || holdsPrimitive(*it); });
  });
}

Value current(Value value) { return value->replacement ? value->replacement : value; }

ir::GroupOperation reductionOf(const ir::Instruction& primitive) {
  return primitive.op == Op::SimdBallot ? ir::GroupOperation{ir::Combine::Or}
                                        : primitive.payload<ir::GroupOperation>();
}

class Emulator {
public:
  Emulator(ir::Module& module, uint32_t width, Value invocations)
      : module_(module), rewriter_(module), builder_(rewriter_.builder()), width_(width),
        invocations_(invocations) {}

  void run() {
    ir::Region& body = module_.entry().body;
    plan(body, false);
    ir::Region prologue;
    if (!batches_.empty())
      builder_.within(prologue, [&] { addScratch(); });
    rewriter_.run(body, [&](ir::Instruction& instruction) -> Value {
      if (instruction.op == Op::Barrier || instruction.op == Op::SimdBarrier) {
        addBarrier(instruction.payload<ir::MemoryOrdering>());
        return nullptr;
      }
      return exchangesValues(instruction.op) ? exchange(instruction) : &instruction;
    });
    body.insert(body.begin(), prologue.begin(), prologue.end());
  }

private:
  struct Batch {
    ir::Values members;
    /// One member for each value that is published.
    ir::Values publishers;
    unsigned words = 0;
    /// Whether another thread may still be reading the last batch.
    bool waitsForReaders = false;
  };

  struct Place {
    size_t batch = 0;
    unsigned firstWord = 0;
  };

  bool join(Value primitive) {
    Batch& batch = batches_.back();
    if (!batch.members.empty() &&
        (primitive->operands.back() != batch.members[0]->operands.back() ||
         llvm::any_of(primitive->operands,
                      [&](Value operand) { return llvm::is_contained(batch.members, operand); })))
      return false;
    const auto* twin = llvm::find_if(batch.publishers, [&](Value other) {
      return other->op == primitive->op && other->literal == primitive->literal &&
             other->operands[0] == primitive->operands[0];
    });
    Place place{batches_.size() - 1, batch.words};
    if (twin != batch.publishers.end()) {
      place = places_[*twin];
    } else {
      if (batch.words + primitive->operands[0]->type.lanes > ir::kMaxLanes)
        return false;
      batch.publishers.push_back(primitive);
      batch.words += primitive->operands[0]->type.lanes;
      elementWords_ = std::max(elementWords_, llvm::bit_ceil(batch.words));
    }
    batch.members.push_back(primitive);
    places_[primitive] = place;
    return true;
  }

  /// Takes and gives whether the scratch was read since the last barrier.
  bool plan(const ir::Region& region, bool wasRead) {
    bool followsPrimitive = false;
    for (Value instruction : region) {
      const Op op = instruction->op;
      if (exchangesValues(op) && !(followsPrimitive && join(instruction))) {
        batches_.push_back({.waitsForReaders = wasRead});
        join(instruction);
      }
      followsPrimitive = exchangesValues(op);
      const bool before = wasRead || (op == Op::Loop && holdsPrimitive(*instruction));
      wasRead = followsPrimitive || (before && op != Op::Barrier && op != Op::SimdBarrier);
      for (const ir::Region& inner : instruction->regions())
        wasRead = plan(inner, before) || wasRead;
    }
    return wasRead;
  }

  ir::Type elementType() const { return ir::kI32.withLanes(elementWords_); }
  Expr expr(Value value) { return {builder_, value}; }

  void addScratch() {
    const uint32_t bytes = elementType().bytes();
    scratch_ = &module_.addResource(ir::ResourceKind::Threadgroup, "simd_scratch");
    Value lanes = nullptr;
    builder_.within(module_.overrides, [&] {
      lanes = (expr(invocations_) + (width_ - 1)) & ~(width_ - 1);
      if (lanes->isConstant()) {
        scratch_->size = static_cast<uint32_t>(lanes->literal) * bytes;
      } else {
        scratch_->specializedSize = expr(lanes) * bytes;
        module_.scratchBytesPerThread = bytes;
      }
    });
    thread_ = builder_.input(module_.requiredSubgroupSize ? ir::Builtin::ThreadIndex
                                                          : ir::Builtin::LocalInvocationIndex);
    firstLane_ = expr(thread_) & ~(width_ - 1);
    // The lanes that the last SIMD-group lacks read as zero.
    if (lanes != invocations_)
      builder_.forRange(expr(thread_) + invocations_, lanes, invocations_,
                        [&](Value lane) { write(lane, builder_.zero(elementType())); });
  }

  Value offsetOf(Value thread) {
    builder_.flags.addressing = true;
    Value offset = expr(thread) * elementType().bytes();
    builder_.flags.addressing = false;
    return offset;
  }

  void write(Value thread, Value element) {
    builder_.store(*scratch_, offsetOf(thread), element, elementType().bytes());
  }

  Value read(Value thread, unsigned firstWord, ir::Type type) {
    Value element =
        builder_.load(elementType(), *scratch_, offsetOf(thread), elementType().bytes());
    const auto words = llvm::to_vector(llvm::seq(firstWord, firstWord + type.lanes));
    return builder_.cast(Op::Bitcast, type, builder_.swizzle(element, words));
  }

  void addBarrier(ir::MemoryOrdering ordering) {
    ir::Region& region = builder_.region();
    if (!region.empty() && region.back()->op == Op::Barrier) {
      ordering = strongest(ordering, region.back()->payload<ir::MemoryOrdering>());
      region.pop_back();
    }
    builder_.barrier(ordering);
  }

  /// How many lanes a published value of this reduction stands for.
  uint32_t lanesPerPart(ir::GroupOperation operation) const {
    return operation.isWhole() ? module_.requiredSubgroupSize.value_or(1) : 1;
  }

  Value publishedValue(const ir::Instruction& primitive) {
    const Expr value = expr(current(primitive.operands[0]));
    const Expr takesPart = expr(current(primitive.operands.back()));
    if (primitive.op == Op::SimdShuffle)
      return primitive.payload<ir::ShuffleAccess>().sourceIsActive ? value
                                                                   : select(takesPart, value, 0);
    const ir::GroupOperation operation = reductionOf(primitive);
    Value own =
        primitive.op == Op::SimdBallot
            ? select(takesPart & value, expr(builder_.word(1)) << (expr(thread_) % width_), 0)
            : select(takesPart, value, builder_.identity(operation.combine, value.type()));
    return lanesPerPart(operation) == 1
               ? own
               : builder_.emit(Op::SubgroupReduce, own->type, {own}, toLiteral(operation));
  }

  void publish(const Batch& batch) {
    if (batch.waitsForReaders)
      addBarrier({});
    ir::Values words;
    for (Value publisher : batch.publishers)
      words.append(
          builder_.lanesOf(builder_.cast(Op::Bitcast, ir::kI32, publishedValue(*publisher))));
    words.resize(elementWords_, builder_.word(0));
    write(thread_, builder_.construct(words));
    builder_.barrier();
  }

  Value reduce(ir::GroupOperation operation, unsigned firstWord, ir::Type type) {
    const uint32_t lanes = operation.cluster != 0 ? operation.cluster : width_;
    const Expr first = expr(thread_) & ~(lanes - 1);
    // Once the threadgroup's size is specialized, the count is mostly a constant.
    const Expr count =
        operation.span == Span::All
            ? select(expr(invocations_) % lanes == 0, lanes, min(expr(invocations_) - first, lanes))
            : expr(thread_) - first + (operation.span == Span::Inclusive ? 1 : 0);
    ir::Variable& total = builder_.declare(builder_.identity(operation.combine, type));
    builder_.forRange(builder_.word(0), count, builder_.word(lanesPerPart(operation)),
                      [&](Value lane) {
                        builder_.set(total, builder_.combine(operation.combine, builder_.get(total),
                                                             read(first + lane, firstWord, type)));
                      });
    return builder_.get(total);
  }

  Value exchange(ir::Instruction& primitive) {
    const auto [batch, firstWord] = places_[&primitive];
    if (batches_[batch].members.front() == &primitive)
      publish(batches_[batch]);
    if (primitive.op == Op::SimdReduce)
      return reduce(reductionOf(primitive), firstWord, primitive.type);
    if (primitive.op == Op::SimdBallot)
      return builder_.construct(
          {reduce(reductionOf(primitive), firstWord, ir::kI32), builder_.word(0)});
    // A thread that takes no part has any value for the lane, and must still read within bounds.
    const bool isInRange = primitive.operands.back()->is(1);
    const Expr lane = expr(primitive.operands[1]);
    return read((isInRange ? lane : lane % width_) | firstLane_, firstWord, primitive.type);
  }

  ir::Module& module_;
  ir::Rewriter rewriter_;
  ir::Builder& builder_;
  uint32_t width_;
  Value invocations_;
  std::vector<Batch> batches_;
  llvm::DenseMap<Value, Place> places_;
  unsigned elementWords_ = 1;
  ir::Resource* scratch_ = nullptr;
  Value thread_ = nullptr;
  Value firstLane_ = nullptr;
};

} // namespace

void emulateSimdGroups(ir::Module& module, uint32_t width, Value invocations) {
  if (mayUseSimdGroups(module))
    Emulator(module, width, invocations).run();
}

} // namespace metal2vulkan::passes
