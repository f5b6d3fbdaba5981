#include "stage_thread.h"

#include <algorithm>

namespace metal2vulkan::reference {
namespace {

/// The error of an interpolated value, as a part of the largest of its three corners. Rasterizers
/// evaluate a plane through the whole picture, so this is several units in the last place.
constexpr double kInterpolationError = 0x1p-20;

/// Tessellators count in 16 bits after the point, which do not hold a third.
constexpr double kCoordinateError = 0x1p-16;

Scalar storageOf(const Value& value) {
  return isReal(value.scalar()) ? Scalar::Float : Scalar::Int32;
}

} // namespace

bool StageThread::isBound(uint32_t parameter) const {
  return machine_.dispatch.arguments.contains(parameter) &&
         machine_.evaluate(program_.parameters[parameter].enabled) != 0;
}

uint64_t StageThread::address(uint32_t parameter, uint32_t element, uint32_t lane) const {
  const auto buffer = static_cast<uint32_t>(machine_.dispatch.arguments.at(parameter));
  return machine_.memory.addressOfBuffer({buffer, 4 * ((4 * element) + lane)});
}

StageThread::Corners StageThread::weights(Interpolation interpolation) const {
  Corners weights{};
  double sum = 0;
  for (uint32_t corner = 0; corner < 3; ++corner) {
    // The area that the pixel's centre spans with the opposite side.
    const Scene::Corner from = scene_.corner(firstVertex() + ((corner + 1) % 3));
    const Scene::Corner to = scene_.corner(firstVertex() + ((corner + 2) % 3));
    double& weight = weights.at(corner);
    weight = ((to.x - from.x) * (y_ + 0.5 - from.y)) - ((to.y - from.y) * (x_ + 0.5 - from.x));
    if (interpolation == Interpolation::Perspective)
      weight /= scene_.corner(firstVertex() + corner).w;
    sum += weight;
  }
  return {weights[0] / sum, weights[1] / sum, weights[2] / sum};
}

double StageThread::interpolate(const Corners& values, Interpolation interpolation) const {
  const Corners parts = weights(interpolation);
  double value = 0;
  double largest = 0;
  for (uint32_t corner = 0; corner < 3; ++corner) {
    value += parts.at(corner) * values.at(corner);
    largest = std::max(largest, std::fabs(values.at(corner)));
  }
  return machine_.rounding.approximate(Scalar::Float, value, 0, kInterpolationError * largest);
}

void StageThread::readPlaceInPatch(const Patch& patch, const Value& value) {
  const auto [u, v] = patch.place(x_);
  const std::array parts{u, v, Patch::kParts - u - v};
  for (uint32_t lane = 0; lane < value.lanes(); ++lane) {
    const double exact = static_cast<double>(parts.at(lane)) / Patch::kParts;
    value.setReal(lane, parts.at(lane) % 3 == 0 ? exact
                                                : machine_.rounding.approximate(
                                                      Scalar::Float, exact, 0, kCoordinateError));
  }
}

void StageThread::readBuiltIn(const std::string& attribute, const Value& value) {
  if (const auto& patch = program_.signature.patch; patch && attribute == "position_in_patch")
    return readPlaceInPatch(*patch, value);
  if (attribute == "position") {
    Corners depths{};
    Corners reciprocals{};
    for (uint32_t corner = 0; corner < 3; ++corner) {
      depths.at(corner) = scene_.corner(firstVertex() + corner).z;
      reciprocals.at(corner) = 1 / scene_.corner(firstVertex() + corner).w;
    }
    value.setReal(0, x_ + 0.5);
    value.setReal(1, y_ + 0.5);
    value.setReal(2, interpolate(depths, Interpolation::Linear));
    value.setReal(3, interpolate(reciprocals, Interpolation::Linear));
    return;
  }
  const std::pair<std::string_view, uint32_t> numbers[] = {
      {"vertex_id", x_},
      {"patch_id", patchNumber()},
      {"instance_id", y_},
      {"base_vertex", 0},
      {"base_instance", 0},
      {"amplification_id", 0},
      {"amplification_count", 1},
      {"front_facing", Scene::isClockwise(firstVertex() / 3) ? 1 : 0},
      {"primitive_id", firstVertex() / 3},
      {"thread_index_in_quadgroup", (x_ % 2) + (2 * (y_ % 2))},
      {"sample_id", 0},
      {"sample_mask_in", Scene::covers(x_, y_) ? 1 : 0},
      {"render_target_array_index", 0},
      {"viewport_array_index", 0},
  };
  for (const auto& [name, number] : numbers)
    if (name == attribute)
      return value.setBits(0, number);
  machine_.memory.fail(Fault::Unsupported, attribute);
}

void StageThread::readInput(uint32_t parameter, const Value& value) {
  const Parameter& input = program_.signature.parameters[parameter];
  const bool isVarying = input.attribute == "fragment_input";
  uint32_t first = isVarying ? firstVertex() : (input.attribute == "vertex_input" ? x_ : index());
  if (input.attribute == "control_point")
    first = patchNumber();
  for (uint32_t lane = 0; lane < value.lanes(); ++lane) {
    const auto load = [&](uint32_t corner) {
      return machine_.memory.load(address(parameter, first + corner, lane), storageOf(value), true);
    };
    if (!isReal(value.scalar())) {
      value.setBits(lane, value.width() == 1 ? std::min<uint64_t>(load(0), 1) : load(0));
      continue;
    }
    double real = decodeReal(Scalar::Float, load(0));
    if (isVarying && input.interpolation != Interpolation::Flat)
      real = interpolate(
          {real, decodeReal(Scalar::Float, load(1)), decodeReal(Scalar::Float, load(2))},
          input.interpolation);
    value.setReal(lane, machine_.rounding.exact(value.scalar(), real));
  }
}

void StageThread::readInputs() {
  for (uint32_t number = 0; number < program_.parameters.size(); ++number) {
    const Parameter& parameter = program_.signature.parameters[number];
    const Value value(program_.parameters[number].slot, frame_);
    if (parameter.role == Role::BuiltIn && value.scalar() != Scalar::Address)
      readBuiltIn(parameter.attribute, value);
    else if (parameter.role == Role::Input && isBound(number))
      readInput(number, value);
  }
}

void StageThread::writeOutput(uint32_t parameter, const Value& value) {
  const Parameter& output = program_.signature.parameters[parameter];
  for (uint32_t lane = 0; lane < value.lanes(); ++lane) {
    uint64_t bits = output.isSigned() ? value.integer(lane) : value.bits(lane);
    if (output.attribute == "depth")
      bits = std::isnan(value.real())
                 ? machine_.garbage()
                 : encodeReal(Scalar::Float, std::clamp(value.real(), 0.0, 1.0));
    else if (isReal(value.scalar()))
      bits = encodeReal(Scalar::Float, value.real(lane));
    machine_.memory.store(address(parameter, index(), lane),
                          output.attribute == "stencil" ? Scalar::Int8 : storageOf(value), bits,
                          true);
  }
}

void StageThread::writeOutputs() {
  std::vector<uint32_t> outputs;
  for (uint32_t number = 0; number < program_.parameters.size(); ++number) {
    const Parameter& parameter = program_.signature.parameters[number];
    if (parameter.role != Role::Output || !isBound(number))
      continue;
    if (parameter.attribute != "sample_mask")
      outputs.push_back(number);
    else if ((Value(program_.parameters[number].slot, frame_).bits() & 1) == 0)
      return;
  }
  for (const uint32_t number : outputs)
    writeOutput(number, Value(program_.parameters[number].slot, frame_));
}

} // namespace metal2vulkan::reference
