#include "report.h"

#include <iomanip>
#include <utility>

namespace metal2vulkan::differential {
namespace {

std::string percent(size_t part, size_t whole) {
  return whole == 0 ? "-" : std::to_string(100 * part / whole) + "%";
}

} // namespace

void Report::add(const Entry& entry, const Verdict& verdict) {
  Table& table = entry.source.stage == reference::Stage::Kernel ? kernels_ : graphics_;
  for (Totals* totals : {&table.projects[entry.project], &table.total}) {
    ++totals->kernels;
    totals->failed += verdict.status == Status::Failed ? 1 : 0;
    if (verdict.status == Status::Compared) {
      ++totals->compared;
      totals->blocks += verdict.blocks;
      totals->blocksRun += verdict.blocksRun;
    } else if (totals != &table.total) {
      ++totals->reasons[verdict.reason.substr(0, verdict.reason.find(':'))];
    }
  }
}

void Report::print(std::ostream& out) const {
  kernels_.print(out, "kernels");
  graphics_.print(out, "shaders");
}

void Report::Table::print(std::ostream& out, const char* heading) const {
  if (projects.empty())
    return;
  const auto row = [&](const std::string& name, const Totals& totals) {
    out << std::left << std::setw(14) << name << std::right << std::setw(8) << totals.kernels
        << std::setw(9) << totals.compared << std::setw(6)
        << percent(totals.compared, totals.kernels) << std::setw(11)
        << percent(totals.blocksRun, totals.blocks) << std::setw(7) << totals.failed;
    const char* separator = "  ";
    for (const auto& [reason, count] : totals.reasons)
      out << std::exchange(separator, ", ") << count << ' ' << reason;
    out << '\n';
  };
  out << "project        " << heading << " compared       blocks run failed  the rest\n";
  for (const auto& [name, totals] : projects)
    row(name, totals);
  row("all", total);
}

std::string describe(const Entry& entry, const Verdict& verdict) {
  const std::string name = entry.project + "/" + entry.file + " " + entry.source.name + ": ";
  if (verdict.status != Status::Compared)
    return (verdict.status == Status::Failed ? "FAILED " : "not compared ") + name + verdict.reason;
  return "compared " + name + std::to_string(verdict.blocksRun) + " of " +
         std::to_string(verdict.blocks) + " blocks, " + std::to_string(verdict.inputs) + " inputs";
}

} // namespace metal2vulkan::differential
