#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace metal2vulkan::differential {

/// A SPIR-V module as lines of text, to which declarations can be added, and code that runs after
/// its last entry point. Ids are written as in the text, such as `%12`. Throws
/// `std::runtime_error`.
class Assembly {
public:
  explicit Assembly(const std::string& text);
  explicit Assembly(const std::vector<uint32_t>& words);

  /// The id of a type or a constant, such as `OpTypeInt 32 0`, which is added if it is new.
  std::string declare(const std::string& instruction);
  std::string declareAnew(const std::string& instruction);
  void annotate(const std::string& instruction) { annotations_ += instruction + '\n'; }

  std::string addVariable(const std::string& storage, const std::string& type,
                          const std::vector<std::string>& decorations);
  /// Among those of the last entry point. Empty if there is none.
  [[nodiscard]] std::string findVariable(const std::string& storage,
                                         const std::string& decoration) const;
  [[nodiscard]] std::string pointeeOf(const std::string& variable) const;

  std::string compute(const std::string& instruction);
  void store(const std::string& pointer, const std::string& value);

  std::vector<uint32_t> assemble();

private:
  std::string newId() { return "%added" + std::to_string(ids_++); }
  /// The words of the instruction that gives this id, from its opcode.
  [[nodiscard]] std::vector<std::string> definitionOf(const std::string& id) const;

  [[nodiscard]] const std::string& lastEntryPoint() const;

  /// Up to the first function.
  std::vector<std::string> lines_;
  std::string functions_;
  std::string annotations_;
  std::string interface_;
  std::string code_;
  unsigned ids_ = 0;
};

} // namespace metal2vulkan::differential
