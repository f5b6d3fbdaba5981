#pragma once

#include "passes/uniformity.h"

namespace metal2vulkan::passes {

/// The divergence analysis, asked only about the threads that get to an instruction. So a loop's
/// counter is uniform even after some threads have left, and so is a uniform loop in a branch.
class ActiveUniformity {
public:
  explicit ActiveUniformity(const ir::Module& module);

  /// For a loop, the threads that are sure to leave it in the same turn.
  Uniform of(const ir::Instruction& instruction) const { return facts_[instruction.id].level; }

  /// The threads, among those at `get`, that have all run `set` equally often.
  Uniform ofAssignment(const ir::Instruction& set, const ir::Instruction& get) const;
  llvm::ArrayRef<ir::Value> assignmentsOf(const ir::Variable& variable) const {
    return assignments_[variable.id];
  }

  /// Whether `inner` stands in `construct`, at any depth.
  bool holds(const ir::Instruction& construct, const ir::Instruction& inner) const;
  bool isIn(const ir::Region* region, const ir::Instruction& inner) const;

private:
  struct Facts {
    Uniform level = Uniform::Threadgroup;
    ir::Value parent = nullptr;
    const ir::Region* region = nullptr;
  };

  void collect(const ir::Region& region, ir::Value parent);
  bool update(const ir::Instruction& instruction);
  ir::Value parentOf(const ir::Instruction& inner) const { return facts_[inner.id].parent; }
  ir::Value loopAround(const ir::Instruction& inner) const;
  bool othersLeave(const ir::Instruction& inArm, const ir::Instruction& get) const;

  Uniformity whole_;
  std::vector<Facts> facts_;
  std::vector<ir::Values> assignments_;
};

} // namespace metal2vulkan::passes
