#pragma once

#include "support/errors.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/JSON.h>

#include <string>
#include <vector>

#include <set>

namespace metal2vulkan {

/// An object's own order depends on the build, and so would the first fault that is found in it.
std::vector<llvm::StringRef> sortedKeys(const llvm::json::Object& object);

/// One value among the options, which knows its path. The first fault goes to `failure`, and a
/// value that has one reads as some harmless default.
class OptionValue {
public:
  struct Field {
    llvm::StringRef key;
    llvm::function_ref<void(const OptionValue&)> read;
  };

  OptionValue(const llvm::json::Value& json, Failure& failure, std::string path = "")
      : json_(json), failure_(failure), path_(std::move(path)) {}

  const llvm::json::Value& json() const { return json_; }

  void fail(Diagnostic error) const;
  /// `expected` goes on from "must be".
  void reject(const llvm::Twine& expected) const;

  bool boolean() const;
  std::string text() const;
  uint32_t number(uint32_t least, uint32_t most) const;
  /// A Metal index, a set or a binding.
  uint32_t slot() const;
  std::set<uint32_t> slots() const;
  /// The position of the string among `names`.
  size_t choice(llvm::ArrayRef<llvm::StringRef> names) const;
  std::vector<OptionValue> items() const;
  std::vector<std::pair<llvm::StringRef, OptionValue>> members() const;
  /// Reads an object that may have only these keys.
  void fields(llvm::ArrayRef<Field> known) const;

private:
  const llvm::json::Value& json_;
  Failure& failure_;
  std::string path_;
};

} // namespace metal2vulkan
