#pragma once

#include "ir/builder.h"

namespace metal2vulkan::ir {

constexpr bool accessesTexels(Op op) {
  return op == Op::Sample || op == Op::Gather || op == Op::ReadTexel || op == Op::WriteTexel;
}

/// The operands of an instruction that accesses texels, by name. Those that it lacks are null.
struct TextureCall {
  explicit TextureCall(const Instruction& access);
  Value emit(Builder& builder) const;

  Op op;
  Type type;
  uint8_t component;
  Value texture = nullptr;
  Value sampler = nullptr;
  /// An array's layer is its last lane.
  Value coordinate = nullptr;
  Value texel = nullptr;
  Value reference = nullptr;
  Value bias = nullptr;
  Value level = nullptr;
  Value gradientX = nullptr;
  Value gradientY = nullptr;
  Value offset = nullptr;
  Value sample = nullptr;
  Value minLevel = nullptr;
};

} // namespace metal2vulkan::ir
