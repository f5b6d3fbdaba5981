#pragma once

#include "check.h"

namespace metal2vulkan::differential {

struct WorkerSettings {
  size_t processes = 1;
  unsigned secondsPerEntry = 300;
};

/// Calls `work` for each index in child processes, and `done` in this one. An index whose process
/// dies or runs out of time has failed, and a new process takes the rest.
void runInWorkers(size_t count, const WorkerSettings& settings,
                  const std::function<Verdict(size_t)>& work,
                  const std::function<void(size_t, const Verdict&)>& done);

} // namespace metal2vulkan::differential
