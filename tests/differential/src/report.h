#pragma once

#include "check.h"

namespace metal2vulkan::differential {

/// Totals by project.
class Report {
public:
  void add(const Entry& entry, const Verdict& verdict);
  void print(std::ostream& out) const;

  [[nodiscard]] size_t failed() const { return total_.failed; }
  [[nodiscard]] size_t compared() const { return total_.compared; }

private:
  struct Totals {
    size_t kernels = 0;
    size_t compared = 0;
    size_t failed = 0;
    /// Of the compared kernels.
    size_t blocks = 0;
    size_t blocksRun = 0;
    std::map<std::string, size_t> reasons;
  };

  std::map<std::string, Totals> projects_;
  Totals total_;
};

std::string describe(const Entry& entry, const Verdict& verdict);

} // namespace metal2vulkan::differential
