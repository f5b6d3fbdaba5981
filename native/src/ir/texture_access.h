#pragma once

// Reading and rebuilding the instructions that take a texture.

#include "ir/gradients.h"

namespace metal2vulkan::ir {

inline bool takesTexture(const Instruction& instruction) {
  return !instruction.operands.empty() && instruction.operands[0]->type == kHandle;
}

constexpr bool takesSampler(Op op) {
  return op == Op::Sample || op == Op::Gather || op == Op::SampledLevel;
}

/// The index into the array that operand `handle` names, or null if that is no array.
Value descriptorIndex(const Instruction& access, size_t handle);

/// The operands between the handles and their indices.
llvm::ArrayRef<Value> plainOperands(const Instruction& access);

bool hasImplicitLevel(const Instruction& instruction);

/// A sample's coordinate without the layer.
Value directionOf(Builder& builder, const Instruction& sample);

/// Each emits a copy of a sample whose level is implicit.
Value sampleWithGradients(Builder& builder, const Instruction& sample, Gradients gradients);
Value sampleFirstLevel(Builder& builder, const Instruction& sample);

} // namespace metal2vulkan::ir
