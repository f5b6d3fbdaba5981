#pragma once

#include "wgsl/code.h"
#include "wgsl/names.h"

#include <map>
#include <set>

namespace metal2vulkan::wgsl {

/// What a module declares outside its functions.
class Globals {
public:
  /// Claims the names that come from Metal, so that they stay as they are.
  explicit Globals(const ir::Module& module);

  Names names;
  /// The extensions to enable, and the language features to require.
  std::set<std::string> extensions;
  std::set<std::string> languageFeatures;
  /// The analyses to turn off.
  std::set<std::string> ignoredRules;

  const std::string& nameOf(const ir::Function& function) const { return functions_[function.id]; }
  const std::string& nameOf(const ir::Resource& resource) const { return resources_[resource.id]; }
  const std::string& nameOf(const ir::Port& port) const { return ports_[port.id]; }
  const std::string& nameOf(ir::HiddenWord word) const {
    return hiddenWords_.at({word.value, word.word});
  }

  /// A constant, a handle, or an instruction among the overrides, which this declares.
  Code codeOf(const ir::Instruction& value);
  /// By specialization id.
  const std::map<uint32_t, std::string>& overrideNames() const { return overrideNames_; }

  /// Declares a function once for each `name`. `rest` is its text after the name.
  const std::string& helper(const std::string& name, const std::string& rest);

  /// `array<T, N>`, for any kind of memory.
  std::string typeOf(const ir::Resource& memory);
  /// Declares a resource at module scope.
  void declare(const ir::Resource& resource);

  /// All that stands before the functions.
  std::string text() const;

private:
  void nameOverrides();
  void declareHiddenBuffer(const ir::HiddenBuffer& buffer);
  std::string contentsOf(const ir::Resource& table);

  const ir::Module& module_;
  std::vector<std::string> functions_;
  std::vector<std::string> resources_;
  std::vector<std::string> ports_;
  std::map<std::pair<uint16_t, uint16_t>, std::string> hiddenWords_;
  /// The names of all overrides that the module could declare, and of those that it does.
  std::map<uint32_t, std::string> wantedOverrideNames_;
  std::map<uint32_t, std::string> overrideNames_;
  llvm::DenseMap<const ir::Instruction*, Code> overrides_;
  std::map<std::string, std::string> helpers_;

  std::string overrideText_;
  std::string hiddenText_;
  std::string resourceText_;
  std::string helperText_;
};

} // namespace metal2vulkan::wgsl
