#pragma once

// What can be told about byte offsets.

#include "ir/builder.h"

namespace metal2vulkan::passes {

struct SplitOffset {
  /// Null when the offset is a constant.
  ir::Value base = nullptr;
  int32_t constant = 0;

  bool operator==(const SplitOffset&) const = default;
};

SplitOffset splitOffset(ir::Value offset);

/// The offset in elements of `bytes`, a power of two.
ir::Value elementIndex(ir::Builder& builder, ir::Value offset, uint32_t bytes);

enum class Strides : uint8_t {
  Any,
  /// A guess: a product of two unknowns, such as a row and its length, is a multiple of 16.
  Round,
};

/// For each integer of a module, a power of two that it is sure to be a multiple of.
class KnownMultiples {
public:
  explicit KnownMultiples(const ir::Module& module, Strides strides = Strides::Any);
  uint32_t of(ir::Value value) const { return 1U << zerosOf(value); }

private:
  unsigned zerosOf(ir::Value value) const;
  unsigned compute(const ir::Instruction& instruction) const;

  Strides strides_;
  std::vector<uint8_t> instructions_;
  std::vector<uint8_t> variables_;
};

} // namespace metal2vulkan::passes
