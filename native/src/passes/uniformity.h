#pragma once

#include "ir/module.h"

#include <llvm/ADT/DenseSet.h>

namespace metal2vulkan::passes {

/// The largest group of threads that are sure to agree.
/// Only cooperative matrices speak of the device's subgroups, which are then no wider than Metal's.
enum class Uniform : uint8_t { None, Quad, Subgroup, SimdGroup, Threadgroup };

/// The divergence analysis. Outside kernels `Threadgroup` stands for the whole draw.
///
/// Threads agree on an instruction if they all reach it together and get the same value. They agree
/// on a branch if they also take the same arm, and on a loop if they leave it in the same turn.
class Uniformity {
public:
  /// Arms that threads enter all together or not at all. Guests, which do not belong there, run
  /// only the uniform instructions, which leave no trace outside the arm.
  using JointArms = llvm::DenseSet<const ir::Region*>;

  /// The built-ins must still be Metal's. Surplus threads are guests in the whole kernel.
  explicit Uniformity(const ir::Module& module, const JointArms& jointArms = {},
                      bool hasSurplusThreads = false);

  /// For instructions that the module had when this was made.
  Uniform of(const ir::Instruction& instruction) const { return instructions_[instruction.id]; }
  /// Among threads that run the instruction together with equal operands.
  Uniform ofResult(const ir::Instruction& instruction) const;

private:
  /// Positions in the order of the text.
  struct Span {
    uint32_t first = UINT32_MAX;
    uint32_t last = 0;
  };

  /// The innermost joint arm, and the threads that agree on belonging there.
  struct Guests {
    Span arm;
    Uniform level = Uniform::Threadgroup;
  };

  void measure(const ir::Region& region, const JointArms& jointArms, uint32_t& position);
  void visit(const ir::Region& region, Uniform control, Uniform* loop, Guests guests);
  /// Lower than `Threadgroup` for an instruction that guests must not run.
  Uniform withGuests(const ir::Instruction& instruction, const Guests& guests) const;
  void lower(Uniform& known, Uniform found);

  std::vector<Uniform> instructions_;
  std::vector<Uniform> variables_;
  std::vector<bool> written_;
  std::vector<Span> variableSpans_;
  llvm::DenseMap<const ir::Region*, Span> jointArms_;
  bool isKernel_;
  bool writesBuffers_ = false;
  bool changed_ = false;
};

} // namespace metal2vulkan::passes
