#pragma once

#include "machine.h"
#include "reference/scene.h"

namespace metal2vulkan::reference {

/// Does for one vertex or pixel what the fixed stages around its function do.
class StageThread {
public:
  StageThread(Machine& machine, const Program& program, const Size3& position, uint8_t* frame)
      : machine_(machine), program_(program), scene_(machine.dispatch.grid), x_(position[0]),
        y_(position[1]), frame_(frame) {}

  void readInputs();
  void writeOutputs();

private:
  using Corners = std::array<double, 3>;

  [[nodiscard]] bool isBound(uint32_t parameter) const;
  /// The vertex's number in the whole draw, or the pixel's in the picture.
  [[nodiscard]] uint32_t index() const { return (y_ * machine_.dispatch.grid[0]) + x_; }
  [[nodiscard]] uint32_t firstVertex() const { return 3 * scene_.triangleAt(x_, y_); }
  [[nodiscard]] uint32_t patchNumber() const {
    return x_ / program_.signature.patch.value_or(Patch()).points();
  }
  [[nodiscard]] uint64_t address(uint32_t parameter, uint32_t element, uint32_t lane) const;
  [[nodiscard]] Corners weights(Interpolation interpolation) const;
  [[nodiscard]] double interpolate(const Corners& values, Interpolation interpolation) const;
  void readPlaceInPatch(const Patch& patch, const Value& value);
  void readBuiltIn(const std::string& attribute, const Value& value);
  void readInput(uint32_t parameter, const Value& value);
  void writeOutput(uint32_t parameter, const Value& value);

  Machine& machine_;
  const Program& program_;
  Scene scene_;
  uint32_t x_;
  uint32_t y_;
  uint8_t* frame_;
};

} // namespace metal2vulkan::reference
