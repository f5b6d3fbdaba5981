#include "machine.h"

#include <algorithm>

namespace metal2vulkan::reference {
namespace {

/// Holds any operand of either signedness, and any sum of two.
using Wide = __int128;

struct Operands {
  Wide x, y, z;
  uint32_t width;
  bool isSigned;
  uint64_t garbage;

  [[nodiscard]] uint64_t pattern() const { return static_cast<uint64_t>(x) & lowBits(width); }
  [[nodiscard]] Wide least() const { return isSigned ? -(Wide{1} << (width - 1)) : 0; }
  [[nodiscard]] Wide greatest() const { return (Wide{1} << (isSigned ? width - 1 : width)) - 1; }
  [[nodiscard]] Wide saturate(Wide value) const { return std::clamp(value, least(), greatest()); }

  [[nodiscard]] Wide highProduct() const {
    using Unsigned = unsigned __int128;
    return isSigned
               ? (x * y) >> width
               : static_cast<Wide>((static_cast<Unsigned>(x) * static_cast<Unsigned>(y)) >> width);
  }

  [[nodiscard]] Wide saturatedMultiplyAdd() const {
    Wide result = 0;
    return __builtin_mul_overflow(x, y, &result) || __builtin_add_overflow(result, z, &result)
               ? greatest()
               : saturate(result);
  }

  [[nodiscard]] Wide reversed() const {
    uint64_t result = 0;
    for (uint32_t bit = 0; bit < width; ++bit)
      result = (result << 1) | ((pattern() >> bit) & 1);
    return result;
  }

  [[nodiscard]] Wide rotated() const {
    const auto count = static_cast<uint32_t>(y) % width;
    return count == 0 ? x : (pattern() << count) | (pattern() >> (width - count));
  }

  /// The 24-bit functions are undefined for factors that do not fit.
  [[nodiscard]] bool fits24() const {
    const Operands narrow{0, 0, 0, 24, isSigned, 0};
    return narrow.saturate(x) == x && narrow.saturate(y) == y;
  }
};

using Function = Wide (*)(const Operands& o);

#define FUNCTION(name, expression) {name, [](const Operands& o) -> Wide { return expression; }}

const std::map<std::string_view, Function> kFunctions = {
    FUNCTION("abs", o.x < 0 ? -o.x : o.x),
    FUNCTION("abs_diff", o.x < o.y ? o.y - o.x : o.x - o.y),
    FUNCTION("absdiff", o.x < o.y ? o.y - o.x : o.x - o.y),
    FUNCTION("add_sat", o.saturate(o.x + o.y)),
    FUNCTION("sub_sat", o.saturate(o.x - o.y)),
    FUNCTION("hadd", (o.x + o.y) >> 1),
    FUNCTION("rhadd", (o.x + o.y + 1) >> 1),
    FUNCTION("min", std::min(o.x, o.y)),
    FUNCTION("max", std::max(o.x, o.y)),
    FUNCTION("min3", std::min({o.x, o.y, o.z})),
    FUNCTION("max3", std::max({o.x, o.y, o.z})),
    FUNCTION("median3", o.x + o.y + o.z - std::min({o.x, o.y, o.z}) - std::max({o.x, o.y, o.z})),
    FUNCTION("clamp", o.y > o.z ? o.garbage : std::clamp(o.x, o.y, o.z)),
    FUNCTION("mul_hi", o.highProduct()),
    FUNCTION("mad_hi", o.highProduct() + o.z),
    FUNCTION("mad_sat", o.saturatedMultiplyAdd()),
    FUNCTION("mul24", o.fits24() ? o.x* o.y : o.garbage),
    FUNCTION("mad24", o.fits24() ? (o.x* o.y) + o.z : o.garbage),
    FUNCTION("clz", o.width - std::bit_width(o.pattern())),
    FUNCTION("ctz", std::min<uint32_t>(std::countr_zero(o.pattern()), o.width)),
    FUNCTION("popcount", std::popcount(o.pattern())),
    FUNCTION("reverse_bits", o.reversed()),
    FUNCTION("rotate", o.rotated()),
};

#undef FUNCTION

Handler laneByLane(Function function, bool isSigned) {
  return [=](Machine& machine, const Call& call) {
    for (uint32_t lane = 0; lane < call.result().lanes(); ++lane) {
      const auto operand = [&](size_t index) -> Wide {
        if (index >= call.size())
          return 0;
        return isSigned ? Wide{call[index].integer(lane)} : Wide{call[index].bits(lane)};
      };
      const Wide result = function(
          {operand(0), operand(1), operand(2), call[0].width(), isSigned, machine.garbage()});
      call.result().setBits(lane, static_cast<uint64_t>(result));
    }
  };
}

Handler bitField(bool inserts, bool isSigned) {
  return [=](Machine& machine, const Call& call) {
    for (uint32_t lane = 0; lane < call.result().lanes(); ++lane) {
      const uint64_t offset = call[call.size() - 2].bits(lane);
      const auto count = static_cast<uint32_t>(call[call.size() - 1].bits(lane));
      uint64_t result = inserts ? call[0].bits(lane) : 0;
      if (offset + count > call[0].width()) {
        result = machine.garbage();
      } else if (count != 0 && inserts) {
        const uint64_t mask = lowBits(count) << offset;
        result = (result & ~mask) | ((call[1].bits(lane) << offset) & mask);
      } else if (count != 0) {
        result = (call[0].bits(lane) >> offset) & lowBits(count);
        result = isSigned ? signExtend(result, count) : result;
      }
      call.result().setBits(lane, result);
    }
  };
}

Handler acrossLanes(bool all) {
  return [=](Machine&, const Call& call) {
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < call[0].lanes(); ++lane)
      count += call[0].bits(lane) != 0 ? 1 : 0;
    call.result().setBits(0, (all ? count == call[0].lanes() : count != 0) ? 1 : 0);
  };
}

} // namespace

Handler bindInteger(const Callee& callee, const Name& name) {
  if (name[0] != "air" || isReal(callee.result.type.scalar) || callee.operands.empty())
    return {};
  if (name[1] == "all" || name[1] == "any")
    return acrossLanes(name[1] == "all");
  if (name[1] == "extract_bits" || name[1] == "insert_bits")
    return bitField(name[1] == "insert_bits", name.has("s"));
  const auto found = kFunctions.find(name[1]);
  return found == kFunctions.end() ? Handler() : laneByLane(found->second, name.has("s"));
}

} // namespace metal2vulkan::reference
