#pragma once

#include "check.h"

namespace metal2vulkan::differential {

/// Totals by project.
class Report {
public:
  void add(const Entry& entry, const Verdict& verdict);
  void print(std::ostream& out) const;

  [[nodiscard]] size_t failed() const { return kernels_.total.failed + graphics_.total.failed; }
  [[nodiscard]] size_t compared() const {
    return kernels_.total.compared + graphics_.total.compared;
  }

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

  struct Table {
    void print(std::ostream& out, const char* heading) const;

    std::map<std::string, Totals> projects;
    Totals total;
  };

  Table kernels_;
  /// Vertex and fragment functions.
  Table graphics_;
};

std::string describe(const Entry& entry, const Verdict& verdict);

} // namespace metal2vulkan::differential
