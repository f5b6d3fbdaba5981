#pragma once

#include "arguments.h"

namespace metal2vulkan::differential {

/// The attachments that hold a fragment function's imageblock, of which the reference has a buffer
/// for each member.
class Planes {
public:
  /// Adds them to the draw, filled from those buffers.
  Planes(const reference::Dispatch& given, Arguments& arguments, harness::Draw& draw);

  /// Brings into `buffers` each member that has changed, and each result of a pixel that was drawn.
  void readBack(const std::vector<bool>& isDrawn, std::vector<reference::Bytes>& buffers) const;

private:
  struct Place {
    size_t plane;
    size_t byte;
  };

  static Place placeOf(const reference::Parameter& member, size_t pixel, uint32_t lane);

  const Arguments& arguments_;
  std::vector<Arguments::Variable> members_;
  std::vector<reference::Bytes> before_;
  size_t firstTexture_;
};

} // namespace metal2vulkan::differential
