#pragma once

#include "reference/numbers.h"

#include <optional>
#include <string>
#include <vector>

namespace metal2vulkan::reference {

/// A value of this many lanes. `bits` is below the scalar's size for `i1` and odd widths.
struct ValueType {
  Scalar scalar = Scalar::None;
  uint32_t bits = 0;
  uint32_t lanes = 0;
};

/// A member of a struct, or the element of a buffer.
struct Member {
  std::string name;
  std::string typeName;
  uint32_t offset = 0;
  /// Of one element.
  uint32_t size = 0;
  /// Zero unless it is an array.
  uint32_t arrayLength = 0;
  std::vector<Member> members;
};

enum class Role : uint8_t { Buffer, Threadgroup, Texture, Sampler, BuiltIn };

struct Parameter {
  Role role = Role::BuiltIn;
  /// The attribute without `air.`, such as `thread_position_in_grid`.
  std::string attribute;
  Member element;
  /// In the `constant` address space, or a reference to one object.
  bool holdsSettings = false;
};

struct FunctionConstant {
  std::string name;
  std::string typeName;
  uint32_t index = 0;
  ValueType type;
  bool required = false;
};

/// The kernel tests two buffer parameters for equality, or one for null.
struct PointerTest {
  uint32_t parameter = 0;
  std::optional<uint32_t> other;

  auto operator<=>(const PointerTest&) const = default;
};

struct Signature {
  std::vector<Parameter> parameters;
  std::vector<FunctionConstant> constants;
  std::vector<PointerTest> pointerTests;
  std::optional<uint32_t> maxThreads;
  /// The reachable blocks of the kernel and of what it calls, as `function:label`.
  std::vector<std::string> blocks;
  /// The integers that it compares with or switches on.
  std::vector<int64_t> testedValues;
  /// It has a SIMD-group or quad operation, or a built-in input that tells of one.
  bool usesSimdGroups = false;
  bool usesFastMath = false;
};

} // namespace metal2vulkan::reference
