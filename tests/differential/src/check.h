#pragma once

#include "inputs.h"

#include <filesystem>
#include <functional>
#include <ostream>

namespace metal2vulkan::differential {

struct Entry {
  std::string project;
  /// Names the file for people.
  std::string file;
  std::shared_ptr<const std::string> bytes;
  reference::KernelSource source;
  /// The text of a hints file.
  std::shared_ptr<const std::string> hints;
};

/// The device cannot take this kernel, which is no fault of the result.
class Declined : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Runs a dispatch some other way than on the reference, and gives the buffers afterwards.
using Runner = std::function<std::vector<reference::Bytes>(const Entry&, reference::Kernel&,
                                                           const reference::Dispatch&)>;

enum class Status : uint8_t {
  Compared,
  NotCompared,
  /// A mismatch, a crash, a hang or an invalid module.
  Failed,
};

struct Verdict {
  Status status = Status::NotCompared;
  /// Unless compared: `kind` or `kind: detail`.
  std::string reason;
  size_t blocks = 0;
  /// By the inputs whose results agreed.
  size_t blocksRun = 0;
  size_t inputs = 0;
};

std::string toLine(Verdict verdict);
Verdict verdictFromLine(const std::string& line);

struct CheckSettings {
  HostState host;
  uint64_t seed = 1;
  /// Where chosen inputs are kept between runs; empty for nowhere.
  std::filesystem::path cache;
  /// Without one, the verdict is what it would be if every result agreed.
  Runner runner;
  /// Stands for all that the runner's results depend on besides the input, where it can tell.
  std::function<std::optional<uint64_t>(const Entry&)> fingerprint;
  /// Takes the verdict from the cache for an entry that was compared with the same fingerprint.
  bool reusesVerdicts = false;
  std::ostream* log = nullptr;
};

Verdict check(const Entry& entry, const CheckSettings& settings);

} // namespace metal2vulkan::differential
