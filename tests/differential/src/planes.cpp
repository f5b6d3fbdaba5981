#include "planes.h"

#include <cstring>

#include <nlohmann/json.hpp>

namespace metal2vulkan::differential {
namespace {

using reference::Bytes;
using reference::Scalar;

/// Of a texel of a plane, and of an element of the reference's buffers.
constexpr size_t kElement = 16;
constexpr uint8_t kFiller = 0x3B;

uint64_t narrowed(const reference::Parameter& member, uint32_t lane) {
  const Scalar scalar = member.type.scalar;
  return isReal(scalar) ? encodeReal(scalar, decodeReal(Scalar::Float, lane)) : lane;
}

uint32_t widened(const reference::Parameter& member, uint64_t bits) {
  const Scalar scalar = member.type.scalar;
  if (isReal(scalar))
    return static_cast<uint32_t>(encodeReal(Scalar::Float, decodeReal(scalar, bits)));
  const uint64_t sign = member.isSigned() ? uint64_t{1} << (member.type.bits - 1) : 0;
  return static_cast<uint32_t>((bits ^ sign) - sign);
}

} // namespace

Planes::Place Planes::placeOf(const reference::Parameter& member, size_t pixel, uint32_t lane) {
  const size_t offset =
      member.imageblockOffset.value_or(0) + (size_t{lane} * byteSize(member.type.scalar));
  return {offset / kElement, (kElement * pixel) + (offset % kElement)};
}

Planes::Planes(const reference::Dispatch& given, Arguments& arguments, harness::Draw& draw)
    : arguments_(arguments), firstTexture_(arguments.resources.textures.size()) {
  const auto reflection = nlohmann::json::parse(arguments.function.reflection);
  if (!reflection.contains("imageblock"))
    return;
  const std::vector<uint32_t> attachments = reflection.at("imageblock").at("attachments");
  const size_t pixels = size_t{given.grid[0]} * given.grid[1];
  before_.assign(attachments.size(), Bytes(kElement * pixels, kFiller));
  for (const auto* variables : {&arguments.outputs, &arguments.inputs})
    for (const Arguments::Variable& variable : *variables)
      if (variable.parameter.imageblockOffset)
        members_.push_back(variable);
  for (const auto& [member, slot, buffer] : members_) {
    for (size_t pixel = 0; pixel < pixels; ++pixel) {
      for (uint32_t lane = 0; lane < member.type.lanes; ++lane) {
        uint32_t word = 0;
        std::memcpy(&word, &given.buffers[buffer][(kElement * pixel) + (size_t{4} * lane)], 4);
        const uint64_t bits = narrowed(member, word);
        const auto [plane, byte] = placeOf(member, pixel, lane);
        std::memcpy(&before_.at(plane)[byte], &bits, byteSize(member.type.scalar));
      }
    }
  }
  for (size_t plane = 0; plane < attachments.size(); ++plane) {
    draw.colors[attachments[plane]] = {.texture = firstTexture_ + plane};
    arguments.resources.textures.push_back(
        {.format = "rgba32Uint", .size = given.grid, .data = before_[plane]});
  }
}

void Planes::readBack(const std::vector<bool>& isDrawn, std::vector<Bytes>& buffers) const {
  for (const auto& [member, slot, buffer] : members_) {
    const uint32_t size = byteSize(member.type.scalar);
    for (size_t pixel = 0; pixel < isDrawn.size(); ++pixel) {
      for (uint32_t lane = 0; lane < member.type.lanes; ++lane) {
        const auto [plane, byte] = placeOf(member, pixel, lane);
        uint64_t bits = 0;
        std::memcpy(&bits, &arguments_.resources.textures[firstTexture_ + plane].data[byte], size);
        const bool isWritten = member.role == reference::Role::Output && isDrawn[pixel];
        if (!isWritten && std::memcmp(&bits, &before_[plane][byte], size) == 0)
          continue;
        const uint32_t word = widened(member, bits);
        std::memcpy(&buffers[buffer][(kElement * pixel) + (size_t{4} * lane)], &word, 4);
      }
    }
  }
}

} // namespace metal2vulkan::differential
