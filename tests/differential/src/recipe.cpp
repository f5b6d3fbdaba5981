#include "recipe.h"

#include <sstream>

namespace metal2vulkan::differential {
namespace {

class HintScope : public Scope {
public:
  HintScope(Decisions& decisions, const std::string& name, uint64_t index)
      : decisions_(decisions), name_(name), index_(index) {}

  double lookUp(const std::string& name) override {
    return name == "i" ? static_cast<double>(index_) : decisions_.setting(name);
  }
  uint64_t choose(size_t position) override {
    return decisions_.choose(name_ + "@" + std::to_string(position)).roll;
  }
  uint64_t random(size_t position) override {
    return mix(decisions_.noise(name_, index_), position);
  }

private:
  Decisions& decisions_;
  const std::string& name_;
  uint64_t index_;
};

} // namespace

Choice Decisions::choose(const std::string& name) {
  const auto [place, isNew] = choices_.try_emplace(name);
  if (isNew) {
    const auto found = recipe_.rolls.find(name);
    const bool mutated = found != recipe_.rolls.end();
    place->second = {mutated ? found->second : mix(recipe_.seed, hashOf(name)),
                     recipe_.seed & 0xFFFF, mutated};
  }
  return place->second;
}

uint64_t Decisions::noise(const std::string& name, uint64_t index) const {
  return mix(mix(recipe_.seed, hashOf(name)), index);
}

const Expression* Decisions::hint(const std::string& name) const {
  const auto found = hints_.values.find(name);
  return found == hints_.values.end() ? nullptr : &found->second;
}

std::optional<double> Decisions::hinted(const std::string& name, uint64_t index) {
  const Expression* expression = hint(name);
  if (expression == nullptr)
    return std::nullopt;
  if (++depth_ > 64)
    throw std::invalid_argument("the hint for " + name + " depends on itself");
  HintScope scope(*this, name, index);
  const double value = evaluate(*expression, scope);
  --depth_;
  return value;
}

double Decisions::setting(const std::string& name, bool isReal, uint64_t index) {
  const std::string key = index == 0 ? name : name + "[" + std::to_string(index) + "]";
  if (const auto known = settings_.find(key); known != settings_.end())
    return known->second;
  const std::optional<double> value = hinted(name, index);
  return settings_[key] = value ? *value : inventSetting(choose(key), name, isReal, signature_);
}

std::vector<std::string> Decisions::made() const {
  std::vector<std::string> names;
  for (const auto& [name, choice] : choices_)
    names.push_back(name);
  return names;
}

std::string Decisions::describe() const {
  std::ostringstream text;
  for (const auto& [name, value] : settings_)
    text << ' ' << name << '=' << value;
  return text.str();
}

} // namespace metal2vulkan::differential
