#include "ir/builder.h"
#include "lower/flow_graph.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <numeric>

namespace metal2vulkan::lower {
namespace {

LoopForest orderNodes(const FlowGraph& graph) {
  LoopForest forest;
  forest.rank.assign(graph.size(), kNoNode);
  forest.predecessors.resize(graph.size());
  llvm::BitVector seen(graph.size());
  std::vector<std::pair<uint32_t, size_t>> path{{0, graph[0].edges.size()}};
  while (!path.empty()) {
    auto& [node, edgesLeft] = path.back();
    if (edgesLeft == 0) {
      forest.order.push_back(node);
      path.pop_back();
      continue;
    }
    // From the last edge to the first, so that the order follows the source.
    const uint32_t target = graph[node].edges[--edgesLeft].target;
    forest.predecessors[target].push_back(node);
    if (!seen[target]) {
      seen.set(target);
      path.emplace_back(target, graph[target].edges.size());
    }
  }
  std::ranges::reverse(forest.order);
  for (const auto [rank, node] : llvm::enumerate(forest.order))
    forest.rank[node] = static_cast<uint32_t>(rank);
  return forest;
}

/// Walks back from each back edge, inner loops first. False if a walk gets past its header, which
/// means that the loop has a second entry.
bool collectLoops(LoopForest& forest) {
  const size_t count = forest.rank.size();
  forest.loopOf.assign(count, kNoNode);
  forest.outerLoop.assign(count, kNoNode);
  // A finished loop is stepped over as its header.
  std::vector<uint32_t> standIn(count);
  std::iota(standIn.begin(), standIn.end(), 0);
  const auto outermost = [&](uint32_t node) {
    while (standIn[node] != node)
      node = standIn[node] = standIn[standIn[node]];
    return node;
  };
  std::vector<uint32_t> work;
  for (const uint32_t header : llvm::reverse(forest.order)) {
    for (const uint32_t source : forest.predecessors[header]) {
      if (forest.rank[source] >= forest.rank[header]) {
        forest.loopOf[header] = header;
        work.push_back(source);
      }
    }
    while (!work.empty()) {
      const uint32_t node = outermost(work.back());
      work.pop_back();
      if (node == header)
        continue;
      if (forest.rank[node] < forest.rank[header])
        return false;
      (forest.isHeader(node) ? forest.outerLoop : forest.loopOf)[node] = header;
      standIn[node] = header;
      llvm::append_range(work, forest.predecessors[node]);
    }
  }
  return true;
}

/// The nodes of the cycles through `first` that avoid all earlier nodes. In reverse postorder, a
/// later node that leads back to it in this way is also reached from it.
llvm::DenseSet<uint32_t> cycleThrough(const LoopForest& forest, uint32_t first) {
  llvm::DenseSet<uint32_t> cycle;
  std::vector<uint32_t> work{first};
  while (!work.empty()) {
    const uint32_t node = work.back();
    work.pop_back();
    if (forest.rank[node] >= forest.rank[first] && cycle.insert(node).second)
      llvm::append_range(work, forest.predecessors[node]);
  }
  return cycle;
}

std::vector<uint32_t> entriesOf(const LoopForest& forest, const llvm::DenseSet<uint32_t>& cycle) {
  std::vector<uint32_t> entries;
  for (const uint32_t node : cycle)
    if (llvm::any_of(forest.predecessors[node], [&](uint32_t it) { return !cycle.contains(it); }))
      entries.push_back(node);
  llvm::sort(entries);
  return entries;
}

void addDispatch(FlowGraph& graph, ir::Module& module, const LoopForest& forest,
                 llvm::ArrayRef<uint32_t> entries) {
  ir::Builder builder(module);
  ir::Variable& choice = module.addVariable(ir::kI32);
  const auto dispatch = static_cast<uint32_t>(graph.size());
  llvm::SetVector<uint32_t> sources;
  for (const uint32_t entry : entries)
    sources.insert_range(forest.predecessors[entry]);
  for (const uint32_t source : sources) {
    for (FlowEdge& edge : graph[source].edges) {
      if (!std::ranges::binary_search(entries, edge.target))
        continue;
      builder.within(edge.moves, [&] { builder.set(choice, builder.word(edge.target)); });
      edge.target = dispatch;
    }
  }
  FlowNode& node = graph.emplace_back();
  builder.within(node.body, [&] { node.selector = builder.get(choice); });
  for (const uint32_t entry : entries)
    node.edges.push_back({.target = entry, .cases = {entry}});
}

/// Mends the cycles with several entries that no other such cycle holds. An inner one is all that
/// is left without the earlier nodes, and waits for the next round. `headers` are the nodes that
/// are known to be their cycle's only entry.
void mendOuterCycles(FlowGraph& graph, ir::Module& module, const LoopForest& forest,
                     llvm::DenseSet<uint32_t>& headers) {
  llvm::BitVector mended(graph.size());
  for (const uint32_t node : forest.order) {
    const auto isLater = [&](uint32_t source) { return forest.rank[source] > forest.rank[node]; };
    if (mended[node] || headers.contains(node) || llvm::none_of(forest.predecessors[node], isLater))
      continue;
    const llvm::DenseSet<uint32_t> cycle = cycleThrough(forest, node);
    const std::vector<uint32_t> entries = entriesOf(forest, cycle);
    if (entries.size() <= 1) {
      headers.insert(node);
      continue;
    }
    addDispatch(graph, module, forest, entries);
    for (const uint32_t member : cycle)
      mended.set(member);
  }
}

} // namespace

bool LoopForest::contains(uint32_t loop, uint32_t node) const {
  if (loop == kNoNode)
    return true;
  uint32_t around = loopOf[node];
  while (around != kNoNode && rank[around] > rank[loop])
    around = outerLoop[around];
  return around == loop;
}

std::optional<LoopForest> findLoops(FlowGraph& graph, ir::Module& module, unsigned maxDepth) {
  llvm::DenseSet<uint32_t> headers;
  for (unsigned depth = 0; depth <= maxDepth; ++depth) {
    LoopForest forest = orderNodes(graph);
    if (collectLoops(forest))
      return forest;
    mendOuterCycles(graph, module, forest, headers);
  }
  return std::nullopt;
}

} // namespace metal2vulkan::lower
