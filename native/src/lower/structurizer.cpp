// Places each node under its dominator, after Ramsey's "Beyond Relooper". A node with one way in
// goes inside the branch that leads to it. A join follows the branch, and what a loop exits to
// follows the loop. A jump to either sets the target's flag and runs off the end of its region;
// whatever lies between is guarded by its own flag:
//
//     A -> B, C            A; if (a) { B; if (b) toC = true } else toC = true
//     B -> C, D            if (toC) { C }
//     C -> D               D
//
// A guard is left out when control can be headed nowhere else. The flags that no guard reads are
// dead code.

#include "ir/builder.h"
#include "lower/flow_graph.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace metal2vulkan::lower {
namespace {

/// A node this far below its loop's header is placed as a join of the header, so that a long chain
/// of early exits does not nest without end.
constexpr uint32_t kMaxPlacementDepth = 100;
/// Likewise for a node inside this many branches, which WGSL's limit on nesting has room for.
constexpr uint32_t kMaxBranchDepth = 40;
constexpr unsigned kMaxNesting = 400;

class Structurizer {
public:
  Structurizer(FlowGraph graph, LoopForest forest, ir::Module& module, ir::Region& region)
      : graph_(std::move(graph)), forest_(std::move(forest)), builder_(module, &region),
        places_(graph_.size()) {
    for (const uint32_t node : llvm::drop_begin(forest_.order))
      place(node);
  }

  bool run() {
    emitTree(0, /*isLoopBody=*/false);
    // With bounds checks in any of them, NVIDIA's driver takes many seconds to make slower code.
    for (ir::Value loop : unrolled_)
      loop->literal = unrollsBranches_ ? 0 : 1;
    return !tooDeep_;
  }

private:
  /// The nodes that control may be headed for when it leaves a region by its end.
  using Targets = llvm::SmallSetVector<uint32_t, 8>;

  struct Place {
    uint32_t parent = kNoNode;
    uint32_t depth = 0;
    uint32_t branchDepth = 0;
    /// Null for a node that stands inside the branch to it.
    ir::Variable* flag = nullptr;
    /// For a header while its loop is emitted, the flag of a jump back to it.
    ir::Variable* repeatFlag = nullptr;
    llvm::SmallVector<uint32_t, 2> joins;
    /// For a header, the nodes that follow its loop.
    llvm::SmallVector<uint32_t, 2> exits;
  };

  struct Loop {
    uint32_t header = kNoNode;
    Targets exits;
  };

  uint32_t commonParent(uint32_t left, uint32_t right) const {
    while (left != right) {
      uint32_t& later = forest_.rank[left] > forest_.rank[right] ? left : right;
      later = places_[later].parent;
    }
    return left;
  }

  void place(uint32_t node) {
    Place& place = places_[node];
    unsigned waysIn = 0;
    for (const uint32_t source : forest_.predecessors[node])
      if (forest_.rank[source] < forest_.rank[node])
        place.parent = waysIn++ == 0 ? source : commonParent(place.parent, source);

    uint32_t loop = forest_.loopOf[place.parent];
    uint32_t loopLeft = kNoNode;
    for (; !forest_.contains(loop, node); loop = forest_.outerLoop[loop])
      loopLeft = loop;
    if (loopLeft != kNoNode)
      place.parent = loopLeft;
    const uint32_t top = loop == kNoNode ? 0 : loop;
    const bool tooDeep =
        places_[place.parent].depth - places_[top].depth >= kMaxPlacementDepth ||
        places_[place.parent].branchDepth - places_[top].branchDepth >= kMaxBranchDepth;
    if (tooDeep)
      place.parent = top;

    Place& parent = places_[place.parent];
    place.depth = parent.depth + 1;
    place.branchDepth = parent.branchDepth;
    if (waysIn == 1 && loopLeft == kNoNode && !tooDeep) {
      place.branchDepth += graph_[place.parent].edges.size() > 1 ? 1 : 0;
      return;
    }
    place.flag = &builder_.module().addVariable(ir::kBool);
    (loopLeft != kNoNode && !tooDeep ? parent.exits : parent.joins).push_back(node);
  }

  /// Emits a node and all that is placed under it.
  Targets emitTree(uint32_t node, bool isLoopBody) {
    Targets headedFor;
    tooDeep_ = tooDeep_ || nesting_ >= kMaxNesting;
    if (tooDeep_)
      return headedFor;
    ++nesting_;
    std::vector<uint32_t> waiting;
    while (node != kNoNode) {
      builder_.module().currentAirLine = 0;
      const bool opensLoop = forest_.isHeader(node) && !std::exchange(isLoopBody, false);
      for (const uint32_t next :
           llvm::reverse(opensLoop ? places_[node].exits : places_[node].joins)) {
        builder_.set(*places_[next].flag, builder_.boolean(false));
        waiting.push_back(next);
      }
      node = opensLoop ? emitLoop(node, headedFor) : emitNode(node, headedFor);
      while (node == kNoNode && !waiting.empty()) {
        const uint32_t next = waiting.back();
        waiting.pop_back();
        builder_.module().currentAirLine = 0;
        headedFor.remove(next);
        if (headedFor.empty())
          node = next;
        else
          builder_.ifThen(flagOf(next), [&] { headedFor.insert_range(emitTree(next, false)); });
      }
    }
    --nesting_;
    return headedFor;
  }

  // Each of these gives the node that continues in the same region, if there is one.

  uint32_t emitLoop(uint32_t header, Targets& headedFor) {
    Loop outer = std::exchange(loop_, {.header = header});
    const size_t branchesBefore = branches_;
    builder_.loop([&] {
      places_[header].repeatFlag = &builder_.declare(builder_.boolean(false));
      emitTree(header, /*isLoopBody=*/true);
      places_[header].repeatFlag = nullptr;
    });
    if (asksToUnroll(header)) {
      unrolled_.push_back(builder_.region().back());
      unrollsBranches_ = unrollsBranches_ || branches_ > branchesBefore;
    }
    const Loop inner = std::exchange(loop_, std::move(outer));

    llvm::SmallVector<uint32_t, 4> further;
    for (const uint32_t target : inner.exits) {
      if (leavesLoop(target))
        further.push_back(target);
      else
        headedFor.insert(target);
    }
    loop_.exits.insert_range(further);
    if (!further.empty() && headedFor.empty()) {
      builder_.breakLoop();
    } else if (!further.empty()) {
      ir::Value leaves = builder_.boolean(false);
      for (const uint32_t target : further)
        leaves = builder_.binary(ir::Op::Or, leaves, flagOf(target));
      builder_.breakIf(leaves);
    }
    return kNoNode;
  }

  uint32_t emitNode(uint32_t index, Targets& headedFor) {
    FlowNode& node = graph_[index];
    llvm::append_range(builder_.region(), node.body);
    builder_.module().currentAirLine = node.airLine;
    if (node.edges.size() <= 1)
      return node.edges.empty() ? kNoNode : emitJump(node.edges[0], headedFor);

    const auto emitArm = [&](size_t arm) {
      builder_.module().currentAirLine = node.airLine;
      if (const uint32_t next = emitJump(node.edges[arm], headedFor); next != kNoNode)
        headedFor.insert_range(emitTree(next, false));
    };
    if (!node.selector->type.isBool()) {
      std::vector<std::vector<uint32_t>> cases;
      for (FlowEdge& edge : llvm::drop_end(node.edges))
        cases.push_back(std::move(edge.cases));
      ++branches_;
      builder_.switchOn(node.selector, std::move(cases), emitArm);
      return kNoNode;
    }
    for (const size_t arm : {0, 1}) {
      if (!leavesLoop(node.edges[arm].target))
        continue;
      // A negated comparison is a new one, which keeps the line of the old.
      builder_.module().currentAirLine = node.selector->airLine;
      ir::Value leaves = arm == 0 ? node.selector : builder_.unary(ir::Op::Not, node.selector);
      builder_.module().currentAirLine = node.airLine;
      builder_.ifThen(leaves, [&] { emitArm(arm); });
      builder_.module().currentAirLine = node.airLine;
      return emitJump(node.edges[1 - arm], headedFor);
    }
    ++branches_;
    builder_.ifElse(node.selector, [&] { emitArm(0); }, [&] { emitArm(1); });
    return kNoNode;
  }

  uint32_t emitJump(const FlowEdge& edge, Targets& headedFor) {
    llvm::append_range(builder_.region(), edge.moves);
    const uint32_t target = edge.target;
    ir::Variable* flag = flagVariable(target);
    if (!flag)
      return target;
    builder_.set(*flag, builder_.boolean(true));
    if (leavesLoop(target)) {
      loop_.exits.insert(target);
      builder_.breakLoop();
    } else {
      headedFor.insert(target);
    }
    return kNoNode;
  }

  bool asksToUnroll(uint32_t header) const {
    return llvm::any_of(forest_.predecessors[header], [&](uint32_t source) {
      return graph_[source].asksToUnroll && forest_.loopOf[source] == header;
    });
  }

  bool leavesLoop(uint32_t target) const { return !forest_.contains(loop_.header, target); }

  ir::Variable* flagVariable(uint32_t node) const {
    return places_[node].repeatFlag ? places_[node].repeatFlag : places_[node].flag;
  }

  ir::Value flagOf(uint32_t node) { return builder_.get(*flagVariable(node)); }

  FlowGraph graph_;
  LoopForest forest_;
  ir::Builder builder_;
  std::vector<Place> places_;
  Loop loop_;
  unsigned nesting_ = 0;
  /// How many have been emitted, not counting the exits of loops.
  size_t branches_ = 0;
  ir::Values unrolled_;
  bool unrollsBranches_ = false;
  bool tooDeep_ = false;
};

} // namespace

bool structurize(FlowGraph graph, ir::Module& module, ir::Region& region) {
  std::optional<LoopForest> forest = findLoops(graph, module, kMaxNesting);
  return forest && Structurizer(std::move(graph), std::move(*forest), module, region).run();
}

} // namespace metal2vulkan::lower
