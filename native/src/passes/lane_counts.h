#pragma once

#include "ir/module.h"

namespace metal2vulkan::passes {

/// Whether the built-in, or its x, is one more in the next lane.
bool countsLanes(ir::Builtin builtin);

/// How an integer follows the thread's position.
struct LaneCount {
  /// It is taken to differ from lane to lane.
  bool differs = false;
  /// It follows more of the position than x, which repeats in a narrow threadgroup.
  bool followsRow = false;
  /// What the next lane has more; zero if that is not known.
  uint32_t stride = 0;
  /// For a value that does not differ, what each turn of a loop adds; zero if that is not known.
  int32_t step = 0;
  /// In a later turn of a loop, a lane may have the value that another one had.
  bool overtakes = false;

  /// Whether another lane of the SIMD-group may have this much more or less.
  bool isLanesApart(int64_t distance) const;
};

class LaneCounts {
public:
  /// The built-ins must still be Metal's.
  explicit LaneCounts(const ir::Module& module);

  LaneCount of(ir::Value value) const { return values_[value->id]; }

  /// Whether the rows of a threadgroup may share the value. A kernel that cannot tell its rows
  /// apart is taken to have one.
  bool repeatsInRows(LaneCount count) const { return hasRows_ && !count.followsRow; }

private:
  LaneCount compute(const ir::Instruction& instruction) const;
  void noteSet(const ir::Instruction& set);

  std::vector<LaneCount> values_;
  std::vector<LaneCount> variables_;
  bool hasRows_ = false;
};

} // namespace metal2vulkan::passes
