#include "machine.h"

#include <algorithm>

namespace metal2vulkan::reference {
namespace {

/// Normalised integers, the first in the lowest bits.
struct Format {
  std::vector<uint32_t> widths;
  bool isSigned = false;
  bool isSrgb = false;

  [[nodiscard]] double scale(uint32_t lane) const {
    return static_cast<double>(lowBits(widths[lane] - (isSigned ? 1 : 0)));
  }
};

/// The error allowed in the sRGB curve, as a part of one step of the 8-bit value.
constexpr double kSrgbError = 0.1 / 255;

double encodeSrgb(double linear) {
  return linear < 0.0031308 ? 12.92 * linear : (1.055 * std::pow(linear, 1 / 2.4)) - 0.055;
}
double decodeSrgb(double coded) {
  return coded <= 0.04045 ? coded / 12.92 : std::pow((coded + 0.055) / 1.055, 2.4);
}

Handler pack(const Format& format) {
  return [=](Machine& machine, const Call& call) {
    uint64_t word = 0;
    for (uint32_t lane = 0, shift = 0; lane < format.widths.size();
         shift += format.widths[lane++]) {
      double value = call[0].real(lane);
      value = std::isnan(value) ? 0 : std::clamp(value, format.isSigned ? -1.0 : 0.0, 1.0);
      if (format.isSrgb && lane < 3)
        value = machine.rounding.approximate(Scalar::Float, encodeSrgb(value), 0, kSrgbError);
      const auto steps = static_cast<int64_t>(
          std::nearbyint(machine.rounding.exact(Scalar::Float, value * format.scale(lane))));
      word |= (steps & lowBits(format.widths[lane])) << shift;
    }
    call.result().setBits(0, word);
  };
}

Handler unpack(const Format& format) {
  return [=](Machine& machine, const Call& call) {
    const Value result = call.result();
    for (uint32_t lane = 0, shift = 0; lane < format.widths.size();
         shift += format.widths[lane++]) {
      const uint64_t field = (call[0].bits() >> shift) & lowBits(format.widths[lane]);
      const int64_t steps =
          format.isSigned ? signExtend(field, format.widths[lane]) : static_cast<int64_t>(field);
      double value = std::max(static_cast<double>(steps) / format.scale(lane), -1.0);
      if (format.isSrgb && lane < 3)
        value = decodeSrgb(machine.rounding.approximate(Scalar::Float, value, 0, kSrgbError));
      result.setReal(lane, machine.rounding.approximate(result.scalar(), value,
                                                        std::fabs(value) == 1 ? 0 : 1.5));
    }
  };
}

/// The 11- and 10-bit floats are halves without a sign and the last bits of the fraction.
constexpr uint32_t kSmallFloatWidths[] = {11, 11, 10};

void packSmallFloats(Machine& machine, const Call& call) {
  uint64_t word = 0;
  for (uint32_t lane = 0; lane < 3; ++lane) {
    const uint32_t dropped = 15 - kSmallFloatWidths[lane];
    double value = call[0].real(lane);
    if (value <= 0) {
      value = 0;
    } else if (std::isfinite(value)) {
      // The rounding mode is the implementation's choice.
      const double unit =
          std::ldexp(unitInLastPlace(Scalar::Half, value), static_cast<int>(dropped));
      const double steps = machine.rounding.direction(value) < 0 ? std::floor(value / unit)
                                                                 : std::nearbyint(value / unit);
      value = std::min(steps * unit, decodeReal(Scalar::Half, 0x7BFF & ~lowBits(dropped)));
    }
    word |= ((encodeReal(Scalar::Half, value) & 0x7FFF) >> dropped) << (11 * lane);
  }
  call.result().setBits(0, word);
}

void unpackSmallFloats(Machine& /*machine*/, const Call& call) {
  for (uint32_t lane = 0; lane < 3; ++lane) {
    const uint64_t field = (call[0].bits() >> (11 * lane)) & lowBits(kSmallFloatWidths[lane]);
    call.result().setReal(lane, decodeReal(Scalar::Half, field << (15 - kSmallFloatWidths[lane])));
  }
}

/// Three 9-bit numbers share a 5-bit exponent.
constexpr int kSharedBias = 15 + 9;

void packSharedExponent(Machine& /*machine*/, const Call& call) {
  double values[3];
  for (uint32_t lane = 0; lane < 3; ++lane)
    values[lane] = std::fmin(std::fmax(call[0].real(lane), 0), std::ldexp(511, 31 - kSharedBias));
  const auto stepsOf = [](double value, int exponent) {
    return static_cast<uint64_t>(std::round(std::ldexp(value, kSharedBias - exponent)));
  };
  int exponent = 0;
  while (stepsOf(std::ranges::max(values), exponent) > 511)
    ++exponent;
  uint64_t word = static_cast<uint64_t>(exponent) << 27;
  for (uint32_t lane = 0; lane < 3; ++lane)
    word |= stepsOf(values[lane], exponent) << (9 * lane);
  call.result().setBits(0, word);
}

void unpackSharedExponent(Machine& /*machine*/, const Call& call) {
  const uint64_t word = call[0].bits();
  for (uint32_t lane = 0; lane < 3; ++lane)
    call.result().setReal(
        lane, std::ldexp((word >> (9 * lane)) & 511, static_cast<int>(word >> 27) - kSharedBias));
}

} // namespace

Handler bindPacking(const Callee& /*callee*/, const Name& name) {
  const bool packs = name[1] == "pack";
  if (!packs && name[1] != "unpack")
    return {};
  if (name.has("rg11b10f"))
    return packs ? packSmallFloats : unpackSmallFloats;
  if (name.has("rgb9e5"))
    return packs ? packSharedExponent : unpackSharedExponent;
  static const std::map<std::string_view, Format> formats = {
      {"unorm4x8", {{8, 8, 8, 8}}},   {"snorm4x8", {{8, 8, 8, 8}, true}},
      {"unorm2x16", {{16, 16}}},      {"snorm2x16", {{16, 16}, true}},
      {"rgb10a2", {{10, 10, 10, 2}}}, {"rgb565", {{5, 6, 5}}},
  };
  for (auto [part, format] : formats) {
    format.isSrgb = name.has("srgb");
    format.isSigned |= name.has("snorm");
    if (name.has(part))
      return packs ? pack(format) : unpack(format);
  }
  return {};
}

} // namespace metal2vulkan::reference
