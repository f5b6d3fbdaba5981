#pragma once

#include "reference/container.h"
#include "reference/numbers.h"
#include "reference/patch.h"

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

enum class Role : uint8_t {
  Buffer,
  Threadgroup,
  Texture,
  Sampler,
  BuiltIn,
  /// An attribute, a varying, a colour that is fetched or a member of an imageblock. Its argument
  /// is a buffer with four 32-bit lanes for each vertex, patch or pixel.
  Input,
  /// A result, listed after the parameters. It goes to a buffer of the same form.
  Output,
};

enum class Interpolation : uint8_t { Flat, Linear, Perspective };

struct Parameter {
  Role role = Role::BuiltIn;
  /// The attribute without `air.`, such as `thread_position_in_grid`.
  std::string attribute;
  Member element;
  /// In the `constant` address space, or a reference to one object.
  bool holdsSettings = false;
  ValueType type;
  /// The string by which Metal matches a varying.
  std::string key;
  Interpolation interpolation = Interpolation::Flat;
  /// The n of `[[color(n)]]`, unless constants decide it.
  std::optional<uint32_t> attachment;
  /// For a member of an imageblock, its place among a pixel's bytes.
  std::optional<uint32_t> imageblockOffset;
  /// For an attribute of a control point, which point.
  uint32_t controlPoint = 0;

  [[nodiscard]] bool isSigned() const {
    return !element.typeName.starts_with('u') && !element.typeName.starts_with("bool");
  }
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
  Stage stage = Stage::Kernel;
  std::vector<Parameter> parameters;
  std::vector<FunctionConstant> constants;
  std::vector<PointerTest> pointerTests;
  std::optional<uint32_t> maxThreads;
  std::optional<Patch> patch;
  /// The reachable blocks of the kernel and of what it calls, as `function:label`.
  std::vector<std::string> blocks;
  /// The integers that it compares with or switches on.
  std::vector<int64_t> testedValues;
  /// It has a SIMD-group or quad operation, or a built-in input that tells of one.
  bool usesSimdGroups = false;
  bool usesFastMath = false;
};

} // namespace metal2vulkan::reference
