#pragma once

#include "check.h"

namespace metal2vulkan::differential {

struct DeviceSettings {
  /// The translator's options, as JSON.
  std::string options = "{}";
  /// Gives function constants to the translator. Otherwise they are specialized, where it can.
  bool foldConstants = false;
  /// Asks the driver not to unroll loops, which is most of lavapipe's time for large kernels.
  bool keepsLoops = false;
  /// The folder that takes each module and its reflection; empty for none.
  std::filesystem::path dump;
  /// Change what the translator reads and what it writes, to show that the runner notices.
  std::function<void(std::string&)> tamperWithInput;
  std::function<void(std::vector<uint32_t>&)> tamperWithOutput;
};

/// Settings that translate and run on Vulkan. The device is opened at its first use, so a process
/// may fork until then. Throws `std::invalid_argument` for options that the translator refuses.
CheckSettings checkingOnVulkan(const DeviceSettings& settings);

} // namespace metal2vulkan::differential
