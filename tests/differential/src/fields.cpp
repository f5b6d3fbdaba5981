#include "fields.h"

#include <algorithm>

namespace metal2vulkan::differential {
namespace {

using reference::Member;
using reference::Scalar;

Scalar scalarNamed(std::string_view type) {
  for (const std::string_view prefix : {"packed_", "u"})
    if (type.starts_with(prefix))
      type.remove_prefix(prefix.size());
  type = type.substr(0, type.find_first_of("0123456789"));
  constexpr std::pair<std::string_view, Scalar> names[] = {
      {"bool", Scalar::Int8},     {"char", Scalar::Int8},  {"short", Scalar::Int16},
      {"int", Scalar::Int32},     {"long", Scalar::Int64}, {"half", Scalar::Half},
      {"bfloat", Scalar::BFloat}, {"float", Scalar::Float}};
  const auto* found = std::ranges::find(names, type, &std::pair<std::string_view, Scalar>::first);
  return found == std::end(names) ? Scalar::None : found->second;
}

} // namespace

Field findField(const Member& element, uint32_t offset, Scalar readAs) {
  Field field{.path = element.name};
  const Member* member = &element;
  uint32_t within = offset;
  while (!member->members.empty() && member->size != 0) {
    // A last member of one element stands for an array of any length.
    if (const Member& last = member->members.back();
        member == &element && last.arrayLength == 1 && within >= last.offset) {
      within -= last.offset;
      member = &last;
      field.path += "." + last.name;
      continue;
    }
    const uint32_t inElement = within % member->size;
    const auto inner = std::ranges::find_if(member->members, [&](const Member& each) {
      return inElement >= each.offset &&
             inElement - each.offset < each.size * std::max(each.arrayLength, 1U);
    });
    if (inner == member->members.end())
      break;
    field.index = (field.index * std::max(member->arrayLength, 1U)) + (within / member->size);
    within = inElement - inner->offset;
    member = &*inner;
    // The members of the library's wrappers, such as `atomic`, say nothing.
    if (!member->name.starts_with("__"))
      field.path += "." + member->name;
  }
  field.typeName = member->typeName;
  const Scalar declared = scalarNamed(member->typeName);
  field.isBool = member->typeName.starts_with("bool");
  const bool isRaw =
      declared == Scalar::None || (member == &element && member->size == 1 && !field.isBool);
  field.scalar = isRaw || isReal(readAs) ? readAs : declared;
  const uint32_t size = byteSize(field.scalar);
  field.declared =
      !isRaw && !isReal(declared) && byteSize(declared) == size ? declared : field.scalar;
  field.index =
      (field.index * std::max(member->size * std::max(member->arrayLength, 1U) / size, 1U)) +
      (within / size);
  field.start = offset - (within % size);
  return field;
}

} // namespace metal2vulkan::differential
