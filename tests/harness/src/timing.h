#pragma once

#include "session.h"

#include <span>

namespace metal2vulkan::harness {

/// Runs a job's commands once, or once for each of the times that the job asks for.
class Timing {
public:
  Timing(Session& session, std::span<double> milliseconds);

  void record(const std::function<void()>& work);
  /// Fills in the times, once the session has been submitted.
  void read();

private:
  void writeStamp(uint32_t index);

  Session& session_;
  std::span<double> milliseconds_;
  VkQueryPool stamps_ = VK_NULL_HANDLE;
};

} // namespace metal2vulkan::harness
