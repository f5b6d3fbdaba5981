#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace metal2vulkan::ir {

enum class Op : uint8_t {
#define OP(name, signature, effect) name,
#include "ir/ops.def"
};

enum class Signature : uint8_t {
  Special,
  IntBinary,
  /// Integers or booleans.
  BitBinary,
  BoolUnary,
  /// 32-bit integers only.
  WordUnary,
  WordBinary,
  IntCompare,
  FloatCompare,
  FloatUnary,
  FloatBinary,
  FloatTernary,
  Cast,
};

enum class Effect : uint8_t {
  /// Depends on its operands alone.
  Pure,
  /// May be removed when unused, but not moved.
  Read,
  Write,
  Control,
};

struct OpInfo {
  std::string_view name;
  Signature signature;
  Effect effect;
};

inline constexpr std::array kOps{
#define OP(name, signature, effect) OpInfo{#name, Signature::signature, Effect::effect},
#include "ir/ops.def"
};

constexpr const OpInfo& infoOf(Op op) { return kOps[static_cast<size_t>(op)]; }

constexpr bool isByteAccess(Op op) { return op == Op::Load || op == Op::Store || op == Op::Atomic; }

constexpr bool isResize(Op op) { return op == Op::Trunc || op == Op::ZExt || op == Op::SExt; }

constexpr bool isSimdOperation(Op op) {
  return op == Op::SimdBarrier || op == Op::SimdShuffle || op == Op::SimdBallot ||
         op == Op::SimdReduce;
}

/// The way that an atomic or a reduction combines two values.
enum class Combine : uint8_t {
  Add,
  Sub,
  Mul,
  UMin,
  UMax,
  SMin,
  SMax,
  FMin,
  FMax,
  And,
  Or,
  Xor,
  // Atomics only.
  Load,
  Store,
  Exchange,
  CompareExchange,
};

enum class MemoryOrder : uint8_t { Relaxed, Acquire, Release, AcquireRelease };

enum class Scope : uint8_t { Quad, SimdGroup, Threadgroup, Device };

// The structures that instructions keep in their literal.

struct AtomicAccess {
  Combine combine = Combine::Add;
  MemoryOrder order = MemoryOrder::Relaxed;
};

/// Threadgroup memory is always ordered.
struct MemoryOrdering {
  Scope scope = Scope::Threadgroup;
  bool buffers = false;
  bool textures = false;
};

constexpr MemoryOrdering strongest(MemoryOrdering one, MemoryOrdering other) {
  return {std::max(one.scope, other.scope), one.buffers || other.buffers,
          one.textures || other.textures};
}

struct ShuffleAccess {
  /// The lane that is read is known to take part.
  bool sourceIsActive = false;
};

struct GroupOperation {
  enum class Span : uint8_t { All, Inclusive, Exclusive };
  Combine combine = Combine::Add;
  Span span = Span::All;
  /// Combines aligned runs of this many lanes; 0 for the whole group.
  uint8_t cluster = 0;

  /// Whether every lane of the group gets one result.
  bool isWhole() const { return span == Span::All && cluster == 0; }
};

/// Which optional operands follow the coordinate, in this order.
struct TextureAccess {
  bool reference = false;
  bool bias = false;
  bool level = false;
  bool gradients = false;
  bool offset = false;
  bool sample = false;
  bool minLevel = false;
  /// The channel that a gather reads.
  uint8_t component = 0;
};

struct HiddenWord {
  /// Indexes `Module::hiddenValues`.
  uint16_t value = 0;
  uint16_t word = 0;
};

} // namespace metal2vulkan::ir
