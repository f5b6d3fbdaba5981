#pragma once

#include "ir/module.h"

namespace metal2vulkan::passes {

/// The largest group of threads that are sure to agree.
enum class Uniform : uint8_t { None, Quad, SimdGroup, Threadgroup };

/// The divergence analysis. Outside kernels `Threadgroup` stands for the whole draw.
///
/// Threads agree on an instruction if they all reach it together and get the same value. They agree
/// on a branch if they also take the same arm, and on a loop if they leave it in the same turn.
class Uniformity {
public:
  /// The built-ins must still be Metal's.
  explicit Uniformity(const ir::Module& module);

  /// For instructions that the module had when this was made.
  Uniform of(const ir::Instruction& instruction) const { return instructions_[instruction.id]; }
  /// Among threads that run the instruction together with equal operands.
  Uniform ofResult(const ir::Instruction& instruction) const;

private:
  void visit(const ir::Region& region, Uniform control, Uniform* loop);
  void lower(Uniform& known, Uniform found);

  std::vector<Uniform> instructions_;
  std::vector<Uniform> variables_;
  std::vector<bool> written_;
  bool changed_ = false;
};

} // namespace metal2vulkan::passes
