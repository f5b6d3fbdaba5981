#include "search.h"

#include "expectation.h"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace metal2vulkan::differential {
namespace {

using reference::Bytes;

/// Steps without progress after which the search ends, with and without enough coverage.
constexpr int64_t kPatience = 3'000'000;
constexpr int64_t kLongPatience = 40'000'000;
/// Runs without progress that it makes in any case.
constexpr uint32_t kLeastRuns = 4;
constexpr uint32_t kLeastRunsWithoutCoverage = 24;
/// Each input costs a pipeline, so there are more only to reach the least coverage.
constexpr size_t kUsualInputs = 6;

struct Candidate {
  Recipe recipe;
  std::vector<std::string> decisions;
  Bytes blocks;
  uint64_t bytesWritten = 0;
};

size_t countNew(const Bytes& blocks, const Bytes& known) {
  size_t count = 0;
  for (size_t block = 0; block < blocks.size(); ++block)
    count += blocks[block] > known[block] ? 1 : 0;
  return count;
}

void addTo(Bytes& known, const Bytes& blocks) {
  std::ranges::transform(known, blocks, known.begin(), std::bit_or());
}

double coverageOf(const Bytes& blocks) {
  return static_cast<double>(std::ranges::count(blocks, 1)) / static_cast<double>(blocks.size());
}

class Search {
public:
  Search(reference::Kernel& kernel, const Hints& hints, const HostState& host, uint64_t seed,
         std::ostream* log)
      : kernel_(kernel), hints_(hints), host_(host), log_(log), state_(seed),
        covered_(kernel.signature().blocks.size()), reached_(covered_) {}

  Plan run() {
    while (!isDone())
      attempt(nextRecipe(), false);
    Plan plan;
    const std::vector<Candidate> chosen = chooseFew();
    for (const Candidate& candidate : chosen)
      plan.recipes.push_back(candidate.recipe);
    for (const reference::PointerTest& test : kernel_.signature().pointerTests)
      for (const Candidate& candidate : chosen) {
        Recipe recipe = candidate.recipe;
        if (!recipe.rolls.emplace(decisionFor(test), 0).second)
          break;
        if (attempt(recipe, true)) {
          plan.recipes.push_back(recipe);
          break;
        }
      }
    const auto commonest = std::ranges::max_element(
        obstacles_, {}, [](const auto& entry) { return entry.second.first; });
    if (commonest != obstacles_.end())
      plan.obstacle =
          (obstacles_.contains("unsupported") ? obstacles_["unsupported"] : commonest->second)
              .second;
    return plan;
  }

private:
  uint64_t random() { return state_ = mix(state_, 0); }

  [[nodiscard]] bool isDone() const {

    const double coverage = mostWritten_ == 0 ? 0 : coverageOf(covered_);
    if (coverage < kLeastCoverage)
      return idleRuns_ >= kLeastRunsWithoutCoverage && idleSteps_ > kLongPatience;
    return idleRuns_ >= kLeastRuns && idleSteps_ > (coverage < 0.95 ? kPatience : kPatience / 8);
  }

  Recipe nextRecipe() {
    const bool guesses =
        runs_ < 4 || parents_.empty() || random() % (accepted_.empty() ? 2 : 4) == 0;
    if (guesses)
      return {(random() << 16) | (guesses_++ & 0xFFFF), {}};
    const std::vector<Candidate>& pool =
        !accepted_.empty() && random() % 2 == 0 ? accepted_ : parents_;
    // Later candidates got further.
    const Candidate& parent = pool[std::max(random() % pool.size(), random() % pool.size())];
    Recipe recipe = parent.recipe;
    for (int changes = oneOf(random(), {1, 1, 2, 2, 3, 5});
         changes > 0 && !parent.decisions.empty(); --changes)
      recipe.rolls[oneOf(random(), parent.decisions)] = random();
    return recipe;
  }

  bool reject(const std::string& reason) {
    auto& [count, example] = obstacles_[reason.substr(0, reason.find(':'))];
    if (count++ < 3 && log_ != nullptr)
      *log_ << "  rejected, " << reason << "\n    " << description_ << '\n';
    example = reason;
    return false;
  }

  bool attempt(const Recipe& recipe, bool always) {
    Inputs inputs(kernel_.signature(), hints_, recipe, host_);
    const reference::Outcome outcome = inputs.run(kernel_);
    description_ = log_ != nullptr ? inputs.describe() : "";
    ++runs_;
    ++idleRuns_;
    idleSteps_ += 5000 + outcome.steps + (8 * static_cast<int64_t>(outcome.supplied.size()));
    for (const Bytes& buffer : outcome.buffers)
      idleSteps_ += static_cast<int64_t>(buffer.size() / 32);

    const Candidate candidate{recipe, inputs.decisions(), outcome.blocksRun, outcome.bytesWritten};
    if (countNew(candidate.blocks, reached_) != 0) {
      addTo(reached_, candidate.blocks);
      parents_.push_back(candidate);
    }

    if (outcome.fault != reference::Fault::None)
      return reject(std::string(toString(outcome.fault)) + ": " + outcome.message);
    if (kernel_.signature().usesSimdGroups && outcome.simdGroupsRun < 2)
      return reject("one SIMD-group only");
    if (!always && countNew(candidate.blocks, covered_) == 0 && !isMuchLarger(candidate))
      return false;
    idleSteps_ += outcome.steps;
    if (const auto reason = Expectation(kernel_, inputs.complete(outcome)).checkDeterminacy())
      return reject(*reason);
    addTo(covered_, candidate.blocks);
    mostWritten_ = std::max(mostWritten_, candidate.bytesWritten);
    accepted_.push_back(candidate);
    idleSteps_ = idleRuns_ = 0;
    return true;
  }

  /// More output shows more faults, up to a point.
  [[nodiscard]] bool isMuchLarger(const Candidate& candidate) const {
    return mostWritten_ < 2048 && candidate.bytesWritten > 2 * mostWritten_;
  }

  /// Greedily, those that add the most blocks, after the one that writes the most.
  [[nodiscard]] std::vector<Candidate> chooseFew() const {
    std::vector<Candidate> chosen;
    Bytes covered(covered_.size());
    while (!accepted_.empty() &&
           (chosen.size() < kUsualInputs || coverageOf(covered) < kLeastCoverage)) {
      const Candidate& best =
          *std::ranges::max_element(accepted_, {}, [&](const Candidate& candidate) {
            const bool isLarge = chosen.empty() && 4 * candidate.bytesWritten >= mostWritten_;
            return std::tuple(isLarge, countNew(candidate.blocks, covered), candidate.bytesWritten);
          });
      if (countNew(best.blocks, covered) == 0)
        break;
      addTo(covered, best.blocks);
      chosen.push_back(best);
    }
    return chosen;
  }

  reference::Kernel& kernel_;
  const Hints& hints_;
  const HostState& host_;
  std::ostream* log_;
  uint64_t state_;
  /// The blocks of accepted inputs, and those of any input.
  Bytes covered_;
  Bytes reached_;
  std::vector<Candidate> accepted_;
  std::vector<Candidate> parents_;
  std::map<std::string, std::pair<uint32_t, std::string>> obstacles_;
  std::string description_;
  uint64_t mostWritten_ = 0;
  uint64_t guesses_ = 0;
  uint32_t runs_ = 0;
  uint32_t idleRuns_ = 0;
  int64_t idleSteps_ = 0;
};

} // namespace

Plan findInputs(reference::Kernel& kernel, const Hints& hints, const HostState& host, uint64_t seed,
                std::ostream* log) {
  return Search(kernel, hints, host, seed, log).run();
}

std::string toText(const Plan& plan) {
  std::ostringstream text;
  text << plan.obstacle << '\n';
  for (const Recipe& recipe : plan.recipes) {
    text << recipe.seed;
    for (const auto& [name, roll] : recipe.rolls)
      text << ' ' << std::quoted(name) << ' ' << roll;
    text << '\n';
  }
  return text.str();
}

Plan planFromText(const std::string& text) {
  Plan plan;
  std::istringstream lines(text);
  std::getline(lines, plan.obstacle);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    Recipe& recipe = plan.recipes.emplace_back();
    words >> recipe.seed;
    for (std::string name; words >> std::quoted(name);)
      words >> recipe.rolls[name];
  }
  return plan;
}

} // namespace metal2vulkan::differential
