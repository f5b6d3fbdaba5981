#pragma once

#include "ir/module.h"

namespace metal2vulkan::lower {

struct FlowEdge {
  uint32_t target = 0;
  /// Sets the target's phi variables.
  ir::Region moves;
  std::vector<uint32_t> cases;
};

/// With a boolean selector the edges are for true and false; with an integer the last is the
/// default.
struct FlowNode {
  ir::Region body;
  ir::Value selector = nullptr;
  llvm::SmallVector<FlowEdge, 2> edges;
  /// That of the branch at its end.
  uint32_t airLine = 0;
  /// Whether that branch asks to unroll the innermost loop around it.
  bool asksToUnroll = false;
};

/// Control starts at node 0, which no edge leads to, and ends at a node without edges.
using FlowGraph = std::vector<FlowNode>;

constexpr uint32_t kNoNode = UINT32_MAX;

/// The reachable nodes in reverse postorder, and the natural loops among them.
struct LoopForest {
  std::vector<uint32_t> order;
  /// Each node's place in `order`.
  std::vector<uint32_t> rank;
  /// One entry for each edge.
  std::vector<llvm::SmallVector<uint32_t, 2>> predecessors;
  /// The header of the innermost loop around each node. A header lies in its own loop.
  std::vector<uint32_t> loopOf;
  /// For a header, the header of the next loop out.
  std::vector<uint32_t> outerLoop;

  bool isHeader(uint32_t node) const { return loopOf[node] == node; }
  /// The loop `kNoNode` is the whole function.
  bool contains(uint32_t loop, uint32_t node) const;
};

/// First gives each loop that has several entries a single one, which dispatches on a variable.
/// Gives up where such loops lie more than `maxDepth` deep in each other.
std::optional<LoopForest> findLoops(FlowGraph& graph, ir::Module& module, unsigned maxDepth);

/// Appends the graph to `region` as a tree, without duplicating any node. False if loops and
/// branches would nest deeper than SPIR-V allows.
bool structurize(FlowGraph graph, ir::Module& module, ir::Region& region);

} // namespace metal2vulkan::lower
