#include "machine.h"

#include <algorithm>

namespace metal2vulkan::reference {
namespace {

using Wide = __int128;

enum class Direction : uint8_t { Nearest, Zero, Up, Down };

struct Conversion {
  bool toSigned = false;
  bool fromSigned = false;
  bool saturates = false;
  std::optional<Direction> direction;
};

double toWhole(double value, Direction direction) {
  switch (direction) {
  case Direction::Nearest:
    return std::nearbyint(value);
  case Direction::Zero:
    return std::trunc(value);
  case Direction::Up:
    return std::ceil(value);
  default:
    return std::floor(value);
  }
}

double roundInDirection(Scalar format, double value, Direction direction) {
  if (direction == Direction::Nearest || !std::isfinite(value))
    return roundToNearest(format, value);
  const double unit = unitInLastPlace(format, value);
  const double rounded = toWhole(value / unit, direction) * unit;
  const bool awayFromZero = direction == (value > 0 ? Direction::Up : Direction::Down);
  return awayFromZero ? rounded
                      : std::clamp(rounded, -largestFinite(format), largestFinite(format));
}

/// Keeps whether anything was lost in the last bit, so that a second rounding is still correct.
double roundToOdd(Wide value) {
  auto magnitude = static_cast<uint64_t>(value < 0 ? -value : value);
  if (const int excess = std::bit_width(magnitude) - 53;
      excess > 0 && (magnitude & lowBits(excess)) != 0)
    magnitude = (magnitude & ~lowBits(excess)) | (1ULL << excess);
  return value < 0 ? -static_cast<double>(magnitude) : static_cast<double>(magnitude);
}

void convert(const Conversion& conversion, const Machine& machine, const Value& from,
             const Value& to, uint32_t lane) {
  Wide whole = conversion.fromSigned ? Wide{from.integer(lane)} : Wide{from.bits(lane)};
  const bool fromReal = isReal(from.scalar());
  if (isReal(to.scalar())) {
    const double value = fromReal ? from.real(lane) : roundToOdd(whole);
    const double rounded =
        roundInDirection(to.scalar(), value, conversion.direction.value_or(Direction::Nearest));
    to.setReal(lane, to.scalar() == Scalar::Half ? rounded
                                                 : machine.rounding.flush(to.scalar(), rounded));
    return;
  }
  if (to.width() == 1) {
    const bool isSet =
        fromReal ? machine.rounding.flush(from.scalar(), from.real(lane)) != 0 : whole != 0;
    to.setBits(lane, isSet ? 1 : 0);
    return;
  }
  if (fromReal) {
    const double value = toWhole(from.real(lane), conversion.direction.value_or(Direction::Zero));
    whole = std::isnan(value) ? 0 : static_cast<Wide>(std::clamp(value, -0x1p65, 0x1p65));
  }
  if (fromReal || conversion.saturates) {
    const Wide greatest = (Wide{1} << (conversion.toSigned ? to.width() - 1 : to.width())) - 1;
    whole = std::clamp(whole, conversion.toSigned ? -greatest - 1 : 0, greatest);
  }
  to.setBits(lane, static_cast<uint64_t>(whole));
}

/// LLVM's own conversion to an integer is undefined for a value that does not fit.
Handler unsaturated(bool isSigned) {
  return [=](Machine& machine, const Call& call) {
    const Value result = call.result();
    const double limit =
        std::ldexp(1, static_cast<int>(isSigned ? result.width() - 1 : result.width()));
    for (uint32_t lane = 0; lane < result.lanes(); ++lane) {
      const double value = std::trunc(call[0].real(lane));
      const bool fits = value < limit && value >= (isSigned ? -limit : 0);
      result.setBits(lane,
                     fits ? static_cast<uint64_t>(static_cast<Wide>(value)) : machine.garbage());
    }
  };
}

} // namespace

Handler bindConversion(const Callee& /*callee*/, const Name& name) {
  const bool isLlvm = name[1] == "fptosi" || name[1] == "fptoui";
  if (isLlvm && name[2] != "sat")
    return unsaturated(name[1] == "fptosi");
  if (!isLlvm && name[1] != "convert")
    return {};
  Conversion conversion{name[2] == "s" || name[1] == "fptosi", name[4] == "s", name.has("sat"), {}};
  for (const auto& [suffix, direction] : {std::pair{"rte", Direction::Nearest},
                                          {"rtz", Direction::Zero},
                                          {"rtp", Direction::Up},
                                          {"rtn", Direction::Down}})
    if (name.has(suffix))
      conversion.direction = direction;
  return [=](Machine& machine, const Call& call) {
    for (uint32_t lane = 0; lane < call.result().lanes(); ++lane)
      convert(conversion, machine, call[0], call.result(), lane);
  };
}

} // namespace metal2vulkan::reference
