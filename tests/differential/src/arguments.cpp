#include "arguments.h"

#include "stage_modules.h"

#include <algorithm>
#include <cstring>
#include <sstream>

namespace metal2vulkan::differential {
namespace {

using reference::Bytes;
using reference::Role;

constexpr uint8_t kPadding = 0xA5;

harness::Texture textureOf(const reference::TextureShape& shape, const Bytes& texels) {
  const std::string& type = shape.type;
  harness::Texture texture;
  texture.format = formatFor(type.substr(type.find('<') + 1));
  for (const auto& [word, dimension] : {std::pair{"1d", harness::Dimension::D1},
                                        {"3d", harness::Dimension::D3},
                                        {"cube", harness::Dimension::Cube},
                                        {"buffer", harness::Dimension::Buffer}})
    if (type.contains(word))
      texture.dimension = dimension;
  texture.size = shape.size;
  texture.layers = shape.layers / (type.contains("cube") ? 6 : shape.samples);
  texture.samples = shape.samples;
  texture.levels = shape.levels;
  texture.data = texels;
  if (type.starts_with("depth")) {
    texture.format = "depth32Float";
    for (size_t texel = 0; texel < texels.size() / 16; ++texel)
      std::copy_n(&texels[16 * texel], 4, &texture.data[4 * texel]);
    texture.data.resize(texels.size() / 4);
  }
  return texture;
}

harness::Sampler samplerOf(uint64_t state) {
  constexpr const char* addressModes[] = {"clamp_to_border", "clamp_to_edge", "repeat",
                                          "mirrored_repeat"};
  constexpr const char* filters[] = {"none", "nearest", "linear"};
  harness::Sampler sampler;
  for (size_t axis = 0; axis < 3; ++axis)
    sampler.addressMode.at(axis) = addressModes[(state >> (3 * axis)) & 3];
  sampler.magFilter = filters[1 + ((state >> 9) & 1)];
  sampler.minFilter = filters[1 + ((state >> 11) & 1)];
  sampler.mipFilter = filters[((state >> 13) & 3) % 3];
  return sampler;
}

} // namespace

std::string formatFor(const std::string& type) {
  const std::string lane = laneOf(type);
  return lane == "float" ? "rgba32Float" : (lane == "uint" ? "rgba32Uint" : "rgba32Sint");
}

std::vector<harness::Lane> lanesOf(const reference::FunctionConstant& constant,
                                   const std::vector<uint64_t>& bits) {
  std::vector<harness::Lane> lanes;
  const bool isSigned =
      !constant.typeName.starts_with('u') && !constant.typeName.starts_with("bool");
  for (const uint64_t lane : bits)
    if (isReal(constant.type.scalar))
      lanes.emplace_back(decodeReal(constant.type.scalar, lane));
    else
      lanes.emplace_back(isSigned ? reference::signExtend(lane, constant.type.bits)
                                  : static_cast<int64_t>(lane));
  return lanes;
}

std::string textOf(const reference::FunctionConstant& constant,
                   const std::vector<harness::Lane>& lanes) {
  std::ostringstream text;
  text.precision(17);
  for (const harness::Lane& lane : lanes) {
    text << (&lane == lanes.data() ? "" : ",");
    if (const auto* real = std::get_if<double>(&lane))
      text << *real;
    else if (constant.typeName.starts_with("bool"))
      text << (std::get<int64_t>(lane) != 0 ? "true" : "false");
    else if (constant.typeName.starts_with('u'))
      text << static_cast<uint64_t>(std::get<int64_t>(lane));
    else
      text << std::get<int64_t>(lane);
  }
  return text.str();
}

Arguments::Arguments(reference::Kernel& kernel, const reference::Dispatch& given,
                     const Options& options)
    : given_(given), slots_(kernel.slots(given.constants)) {
  const reference::Signature& signature = kernel.signature();
  placeBuffers(signature, options);
  for (const reference::FunctionConstant& constant : signature.constants)
    if (const auto found = given.constants.find(constant.index); found != given.constants.end())
      function.constants[constant.name] = lanesOf(constant, found->second);
  for (const auto& [number, argument] : given.arguments)
    if (const auto slot = slots_[number])
      bind(signature.parameters[number], *slot, argument);
}

void Arguments::placeBuffers(const reference::Signature& signature, const Options& options) {
  // A buffer is bound at an odd multiple of 4 if every slot that has it allows that.
  std::map<uint64_t, bool> isUnaligned;
  for (const auto& [number, argument] : given_.arguments)
    if (const auto slot = slots_[number]; slot && signature.parameters[number].role == Role::Buffer)
      isUnaligned.try_emplace(argument, true).first->second &=
          options.unalignedBuffers.contains(*slot);
  for (const auto& [place, target] : given_.pointers)
    isUnaligned[place.buffer] = false;
  for (uint32_t buffer = 0; buffer < given_.buffers.size(); ++buffer) {
    offsets_.push_back(isUnaligned[buffer] ? 260 + (8 * buffer) : 0);
    Bytes bytes = given_.buffers[buffer];
    bytes.insert(bytes.begin(), offsets_.back(), kPadding);
    resources.buffers.push_back({std::move(bytes), {}});
  }
  for (const auto& [place, target] : given_.pointers)
    if (!given_.textures.contains(target.buffer) && !given_.samplers.contains(target.buffer))
      resources.buffers[place.buffer].pointers[place.offset] = {target.buffer, target.offset};
}

void Arguments::bind(const reference::Parameter& parameter, uint32_t slot, uint64_t argument) {
  const auto number = static_cast<uint32_t>(argument);
  if (parameter.role == Role::Buffer) {
    function.buffers[slot] = {number, offsets_[number]};
    bindHandles(slot, number);
  } else if (parameter.role == Role::Input || parameter.role == Role::Output) {
    (parameter.role == Role::Input ? inputs : outputs).push_back({parameter, slot, number});
  } else if (parameter.role == Role::Threadgroup) {
    threadgroupMemory[slot] = number;
  } else if (parameter.role == Role::Sampler) {
    function.samplers[slot] = samplerOf(argument);
  } else if (parameter.role == Role::Texture) {
    function.textures[slot] = addTexture(number);
  }
}

size_t Arguments::addTexture(uint32_t buffer) {
  resources.textures.push_back(textureOf(given_.textures.at(buffer), given_.buffers[buffer]));
  textureBuffers_.push_back(buffer);
  return resources.textures.size() - 1;
}

void Arguments::bindHandles(uint32_t slot, uint32_t buffer) {
  for (const auto& [place, target] : given_.pointers) {
    if (place.buffer != buffer)
      continue;
    if (given_.textures.contains(target.buffer)) {
      function.argumentBuffers[slot].textures[place.offset] = addTexture(target.buffer);
    } else if (given_.samplers.contains(target.buffer)) {
      uint64_t state = 0;
      std::memcpy(&state, given_.buffers[target.buffer].data(), sizeof(state));
      function.argumentBuffers[slot].samplers[place.offset] = samplerOf(state);
    }
  }
}

std::vector<Bytes> Arguments::results() const {
  std::vector<Bytes> buffers;
  for (size_t buffer = 0; buffer < offsets_.size(); ++buffer) {
    const Bytes& bytes = resources.buffers[buffer].data;
    const auto start = bytes.begin() + offsets_[buffer];
    if (std::count(bytes.begin(), start, kPadding) != offsets_[buffer])
      throw std::runtime_error("a store in front of buffer " + std::to_string(buffer));
    buffers.emplace_back(start, bytes.end());
  }
  for (size_t texture = 0; texture < textureBuffers_.size(); ++texture)
    if (resources.textures[texture].format != "depth32Float")
      buffers[textureBuffers_[texture]] = resources.textures[texture].data;
  return buffers;
}

} // namespace metal2vulkan::differential
