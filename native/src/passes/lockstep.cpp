// Two accesses of one threadgroup object conflict if one writes, no barrier lies between them, and
// another lane may be behind the other. A kernel need not know of SIMD-groups to count on this: it
// may simply never have been run with more than 32 threads.

#include "ir/builder.h"
#include "passes/lane_counts.h"
#include "passes/lane_pairs.h"
#include "passes/offsets.h"
#include "passes/synchronization.h"

#include <llvm/ADT/STLExtras.h>

namespace metal2vulkan::passes {
namespace {

using ir::Op;
using ir::Value;

constexpr size_t kMaxTrackedAccesses = 256;

struct Access {
  const ir::Resource* memory = nullptr;
  bool reads = false;
  bool writes = false;
  /// Null when the entry stands for accesses at any offsets.
  const ir::Region* region = nullptr;
  SplitOffset offset;
  uint32_t bytes = 0;
  LaneCount lanes;
  /// The constant that it stores, or null.
  Value constant = nullptr;
  Pairing pairing;
};

using Accesses = std::vector<Access>;

bool isSame(Value left, Value right, unsigned depth = 6) {
  if (left == right)
    return true;
  if (!left || !right || depth == 0 || left->op != right->op || left->type != right->type ||
      left->literal != right->literal || left->subject != right->subject ||
      infoOf(left->op).effect != ir::Effect::Pure)
    return false;
  return llvm::all_of_zip(left->operands, right->operands,
                          [&](Value one, Value other) { return isSame(one, other, depth - 1); });
}

void add(Accesses& accesses, const Access& access) {
  if (accesses.size() < kMaxTrackedAccesses) {
    accesses.push_back(access);
  } else if (llvm::none_of(llvm::drop_begin(accesses, kMaxTrackedAccesses), [&](const Access& it) {
               return it.memory == access.memory && it.reads == access.reads &&
                      it.writes == access.writes;
             })) {
    accesses.push_back({.memory = access.memory, .reads = access.reads, .writes = access.writes});
  }
}

class Lockstep {
public:
  Lockstep(ir::Module& module, bool simdOperationsWait)
      : module_(module), simdOperationsWait_(simdOperationsWait), laneCounts_(module),
        pairings_(findPairings(module, laneCounts_)) {}

  void run() {
    noteNesting(module_.entry().body);
    Accesses none;
    visit(module_.entry().body, {}, none);
  }

private:
  void noteNesting(const ir::Region& region) {
    for (Value instruction : region) {
      for (const ir::Region& inner : instruction->regions()) {
        outer_[&inner] = &region;
        noteNesting(inner);
      }
    }
  }

  std::optional<Access> accessOf(const ir::Instruction& instruction,
                                 const ir::Region& region) const {
    if (!ir::isByteAccess(instruction.op) ||
        instruction.resource().kind != ir::ResourceKind::Threadgroup)
      return std::nullopt;
    const bool isAtomic = instruction.op == Op::Atomic;
    return Access{.memory = &instruction.resource(),
                  .reads = !instruction.type.isVoid(),
                  .writes = isAtomic ? instruction.payload<ir::AtomicAccess>().combine !=
                                           ir::Combine::Load
                                     : instruction.op == Op::Store,
                  .region = &region,
                  .offset = splitOffset(instruction.operands[0]),
                  .bytes = instruction.accessedType().bytes(),
                  .lanes = laneCounts_.of(instruction.operands[0]),
                  .constant = instruction.op == Op::Store && instruction.operands[1]->isConstant()
                                  ? instruction.operands[1]
                                  : nullptr,
                  .pairing = pairings_.lookup(&instruction)};
  }

  /// Whether each lane that runs `inner` runs `outer` too.
  bool encloses(const ir::Region* outer, const ir::Region* inner) const {
    while (inner && inner != outer)
      inner = outer_.lookup(inner);
    return inner != nullptr;
  }

  bool conflict(const Access& first, const Access& second) const {
    const bool bothUpdate = first.reads && first.writes && second.reads && second.writes;
    if (first.memory != second.memory || bothUpdate || (!first.writes && !second.writes))
      return false;
    if (!first.region || !second.region)
      return first.reads || second.reads;
    if (first.pairing.arm && first.pairing == second.pairing)
      return false;
    const bool sameBase = isSame(first.offset.base, second.offset.base);
    const int64_t distance = int64_t{second.offset.constant} - first.offset.constant;
    const bool overlap = distance < first.bytes && -distance < second.bytes;
    if (!first.offset.base && !second.offset.base && !overlap)
      return false;
    if (sameBase && (distance == 0 ? first.lanes.overtakes : first.lanes.isLanesApart(distance)))
      return true;
    // Filling a tile takes many stores, to places that differ. Overwriting happens under a branch,
    // or after clearing.
    const bool followsClearing = first.constant && first.constant != second.constant;
    if (!first.reads && !second.reads)
      return first.region != second.region ? !sameBase || !first.lanes.differs
                                           : followsClearing && !sameBase;
    if (first.reads && laneCounts_.repeatsInRows(second.lanes))
      return true;
    // A lane needs no other lane to read a place that it alone writes.
    const Access& writer = first.writes ? first : second;
    const Access& reader = first.writes ? second : first;
    const int64_t intoWritten = first.writes ? distance : -distance;
    return !sameBase || !writer.lanes.differs || intoWritten < 0 ||
           intoWritten + reader.bytes > writer.bytes || !encloses(writer.region, reader.region);
  }

  bool conflict(const Accesses& earlier, const Accesses& later) const {
    return llvm::any_of(earlier, [&](const Access& first) {
      return llvm::any_of(later, [&](const Access& second) { return conflict(first, second); });
    });
  }

  bool waits(Op op) const {
    return op == Op::Barrier || op == Op::SimdBarrier ||
           (simdOperationsWait_ && ir::isSimdOperation(op));
  }

  llvm::ArrayRef<Value> beforeWait(const ir::Region& region) const {
    return llvm::ArrayRef(region).take_until([&](Value it) { return waits(it->op); });
  }

  /// Adds the accesses that an instruction makes before its first barrier.
  void addOpening(Value instruction, const ir::Region& region, Accesses& accesses) const {
    if (const auto access = accessOf(*instruction, region))
      add(accesses, *access);
    for (const ir::Region& inner : instruction->regions())
      for (Value held : beforeWait(inner))
        addOpening(held, inner, accesses);
  }

  Value newBarrier() const {
    return module_.create(Op::SimdBarrier, ir::kVoid, {}, toLiteral(ir::MemoryOrdering{}));
  }

  /// Gives the accesses that no barrier follows at the region's end, and adds those at its breaks
  /// to `atBreaks`. A barrier stands before a construct where it can, as one inside takes masks.
  Accesses visit(ir::Region& region, Accesses pending, Accesses& atBreaks) {
    ir::Region result;
    Accesses opening;
    for (Value instruction : region) {
      opening.clear();
      if (!pending.empty())
        addOpening(instruction, region, opening);
      if (conflict(pending, opening)) {
        result.push_back(newBarrier());
        pending.clear();
      }
      result.push_back(instruction);
      if (const auto access = accessOf(*instruction, region))
        add(pending, *access);
      else if (instruction->op == Op::Break)
        merge(atBreaks, std::exchange(pending, {}));
      else if (waits(instruction->op))
        pending.clear();
      else if (instruction->op == Op::Loop)
        pending = visitLoop(instruction, region, std::move(pending));
      else if (!instruction->regions().empty())
        pending = visitBranch(instruction, pending, atBreaks);
    }
    region = std::move(result);
    return pending;
  }

  Accesses visitBranch(Value branch, const Accesses& pending, Accesses& atBreaks) {
    Accesses after;
    for (ir::Region& arm : branch->regions()) {
      Accesses atEnd = visit(arm, pending, atBreaks);
      // The next run of the arm makes other pairs.
      for (Access& access : llvm::concat<Access>(atEnd, atBreaks))
        if (access.pairing.arm == &arm)
          access.pairing = {};
      merge(after, atEnd);
    }
    return after;
  }

  Accesses visitLoop(Value loop, const ir::Region& region, Accesses pending) {
    ir::Region& body = loop->regions().front();
    Accesses atBreaks;
    const Accesses atEnd = visit(body, std::move(pending), atBreaks);
    Accesses opening;
    addOpening(loop, region, opening);
    if (conflict(atEnd, opening))
      body.push_back(newBarrier());
    else if (breaksBeforeWaiting(body))
      merge(atBreaks, atEnd);
    return atBreaks;
  }

  bool breaksBeforeWaiting(const ir::Region& region) const {
    return llvm::any_of(beforeWait(region), [&](Value it) {
      const auto holdsBreak = [&](const ir::Region& arm) { return breaksBeforeWaiting(arm); };
      return it->op == Op::Break || (it->op != Op::Loop && llvm::any_of(it->regions(), holdsBreak));
    });
  }

  static void merge(Accesses& into, const Accesses& from) {
    for (const Access& access : from) {
      const auto isListed = [&](const Access& it) {
        return it.region == access.region && it.memory == access.memory &&
               it.offset == access.offset && it.bytes == access.bytes && it.reads == access.reads &&
               it.writes == access.writes && it.constant == access.constant;
      };
      if (llvm::none_of(into, isListed))
        add(into, access);
    }
  }

  ir::Module& module_;
  bool simdOperationsWait_;
  LaneCounts laneCounts_;
  llvm::DenseMap<const ir::Instruction*, Pairing> pairings_;
  llvm::DenseMap<const ir::Region*, const ir::Region*> outer_;
};

} // namespace

void addLockstepBarriers(ir::Module& module, bool simdOperationsWait) {
  if (llvm::any_of(module.resources, [](const ir::Resource& resource) {
        return resource.kind == ir::ResourceKind::Threadgroup;
      }))
    Lockstep(module, simdOperationsWait).run();
}

} // namespace metal2vulkan::passes
