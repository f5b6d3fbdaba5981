#include "support/option_value.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace metal2vulkan {

std::vector<llvm::StringRef> sortedKeys(const llvm::json::Object& object) {
  std::vector<llvm::StringRef> keys;
  for (const auto& member : object)
    keys.push_back(member.first);
  llvm::sort(keys);
  return keys;
}

void OptionValue::fail(Diagnostic error) const {
  if (!failure_)
    failure_ = std::move(error);
}

void OptionValue::reject(const llvm::Twine& expected) const {
  const std::string subject = path_.empty() ? "the options" : "the option '" + path_ + "'";
  fail(makeError(code::kInvalidOption, subject + " must be " + expected));
}

bool OptionValue::boolean() const {
  const auto value = json_.getAsBoolean();
  if (!value)
    reject("true or false");
  return value.value_or(false);
}

std::string OptionValue::text() const {
  const auto text = json_.getAsString();
  if (!text)
    reject("a string");
  return text.value_or("").str();
}

uint32_t OptionValue::number(uint32_t least, uint32_t most) const {
  const auto value = json_.getAsInteger();
  if (value && *value >= least && *value <= most)
    return static_cast<uint32_t>(*value);
  reject("a whole number from " + llvm::Twine(least) + " to " + llvm::Twine(most));
  return least;
}

uint32_t OptionValue::slot() const {
  constexpr uint32_t kMaxSlot = 0xFFFF;
  return number(0, kMaxSlot);
}

std::set<uint32_t> OptionValue::slots() const {
  std::set<uint32_t> numbers;
  for (const OptionValue& item : items())
    numbers.insert(item.slot());
  return numbers;
}

size_t OptionValue::choice(llvm::ArrayRef<llvm::StringRef> names) const {
  const auto* found = llvm::find(names, json_.getAsString().value_or(""));
  if (found != names.end())
    return found - names.begin();
  reject(llvm::join(names.drop_back(), ", ") + " or " + names.back());
  return 0;
}

std::vector<OptionValue> OptionValue::items() const {
  std::vector<OptionValue> items;
  if (const llvm::json::Array* array = json_.getAsArray()) {
    for (const auto [index, item] : llvm::enumerate(*array))
      items.emplace_back(item, failure_, path_ + "[" + std::to_string(index) + "]");
  } else {
    reject("an array");
  }
  return items;
}

std::vector<std::pair<llvm::StringRef, OptionValue>> OptionValue::members() const {
  std::vector<std::pair<llvm::StringRef, OptionValue>> members;
  if (const llvm::json::Object* object = json_.getAsObject()) {
    const std::string prefix = path_.empty() ? "" : path_ + ".";
    for (const llvm::StringRef key : sortedKeys(*object))
      members.emplace_back(key, OptionValue(*object->get(key), failure_, prefix + key.str()));
  } else {
    reject("an object");
  }
  return members;
}

void OptionValue::fields(llvm::ArrayRef<Field> known) const {
  const auto keys = llvm::map_range(known, [](const Field& field) { return field.key; });
  for (const auto& [key, value] : members()) {
    if (const auto found = llvm::find(keys, key); found != keys.end())
      known[found - keys.begin()].read(value);
    else
      fail(makeError(code::kInvalidOption, "there is no option '" + value.path_ + "'",
                     "the choices are " + llvm::join(keys, ", ")));
  }
}

} // namespace metal2vulkan
