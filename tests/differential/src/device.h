#pragma once

#include "check.h"

namespace metal2vulkan::differential {

struct DeviceSettings {
  /// The translator's options, as JSON.
  std::string options = "{}";
  /// Gives function constants to the translator. Otherwise they are specialized, where it can.
  bool foldConstants = false;
  /// The folder that takes each module and its reflection; empty for none.
  std::filesystem::path dump;
  /// Change what the translator reads and what it writes, to show that the runner notices.
  std::function<void(std::string&)> tamperWithInput;
  std::function<void(std::vector<uint32_t>&)> tamperWithOutput;
};

/// Throws `std::invalid_argument` for options that the translator does not take.
HostState hostStateOf(const DeviceSettings& settings);

/// Translates and runs on Vulkan. The device is opened at the first call, so a process may fork
/// until then.
Runner runnerOnVulkan(const DeviceSettings& settings);

} // namespace metal2vulkan::differential
