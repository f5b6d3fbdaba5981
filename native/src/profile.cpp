// Members are known by their names alone, so that it does not matter whether a file lists one in an
// extension's structure or in the core structure that it was promoted to.

#include "profile.h"

#include "support/errors.h"
#include "support/option_value.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/VersionTuple.h>

namespace metal2vulkan {
namespace {

namespace json = llvm::json;

/// Whoever has the first has the second.
constexpr std::pair<std::string_view, std::string_view> kImplications[] = {
    {"VK_KHR_shader_draw_parameters", "shaderDrawParameters"},
    {"VK_EXT_shader_viewport_index_layer", "shaderOutputLayer"},
    {"VK_EXT_shader_viewport_index_layer", "shaderOutputViewportIndex"},
    {"quadOperationsInAllStages", "subgroupQuadOperationsInAllStages"},
    // Profiles for Vulkan 1.3 do not list the extensions that it took in.
    {"shaderDemoteToHelperInvocation", "VK_EXT_shader_demote_to_helper_invocation"},
    {"subgroupSizeControl", "VK_EXT_subgroup_size_control"},
};

/// The members whose flags are kept. Others use the same stage flags with another meaning.
bool holdsSubgroupFlags(llvm::StringRef name) {
  return name == "supportedOperations" || name == "subgroupSupportedOperations" ||
         name == "supportedStages" || name == "subgroupSupportedStages";
}

bool isBetter(llvm::StringRef limit, uint64_t value, uint64_t other) {
  const bool lowerIsBetter =
      limit.starts_with("min") || limit.ends_with("Alignment") || limit.ends_with("Granularity");
  return lowerIsBetter ? value < other : value > other;
}

void addLimit(DeviceProfile& profile, const std::string& name, uint64_t value) {
  uint64_t& known = profile.limits.try_emplace(name, value).first->second;
  if (isBetter(name, value, known))
    known = value;
}

void unite(DeviceProfile& profile, const DeviceProfile& other) {
  profile.features.insert(other.features.begin(), other.features.end());
  for (const auto& [name, value] : other.limits)
    addLimit(profile, name, value);
}

/// Leaves what both promise. An empty `common` takes all of `other`.
void intersect(std::optional<DeviceProfile>& common, const DeviceProfile& other) {
  if (!common) {
    common = other;
    return;
  }
  std::erase_if(common->features, [&](const auto& name) { return !other.features.contains(name); });
  std::erase_if(common->limits,
                [&](const auto& limit) { return !other.limits.contains(limit.first); });
  for (auto& [name, value] : common->limits)
    if (const uint64_t offered = other.limits.at(name); isBetter(name, value, offered))
      value = offered;
}

void readMember(DeviceProfile& profile, const std::string& name, const json::Value& value) {
  if (value.getAsBoolean() == true) {
    profile.features.insert(name);
  } else if (const auto real = value.getAsNumber(); real && *real >= 0) {
    const uint64_t whole = *real < 0x1p64 ? static_cast<uint64_t>(*real) : UINT64_MAX;
    addLimit(profile, name, value.getAsUINT64().value_or(whole));
  } else if (const json::Object* members = value.getAsObject()) {
    for (const auto& [key, member] : *members)
      readMember(profile, key.str(), member);
  } else if (const json::Array* items = value.getAsArray()) {
    for (const auto [index, item] : llvm::enumerate(*items)) {
      if (const auto flag = item.getAsString(); flag && holdsSubgroupFlags(name))
        profile.features.insert(flag->str());
      else if (item.getAsNumber())
        readMember(profile, name + "[" + std::to_string(index) + "]", item);
    }
  }
}

DeviceProfile readCapability(const json::Object& capability) {
  DeviceProfile profile;
  if (const json::Object* extensions = capability.getObject("extensions"))
    for (const auto& extension : *extensions)
      profile.features.insert(extension.first.str());
  for (const char* section : {"features", "properties"})
    if (const json::Object* structures = capability.getObject(section))
      for (const auto& structure : *structures)
        readMember(profile, structure.first.str(), structure.second);
  for (const auto& [cause, effect] : kImplications)
    if (profile.features.contains(cause))
      profile.features.emplace(effect);
  return profile;
}

Diagnostic invalidProfile(const llvm::Twine& reason) {
  return makeError(code::kInvalidOption, "the option 'profile' " + reason,
                   "give a Khronos profiles JSON for Vulkan 1.2 or later, such as the file that "
                   "'vulkaninfo --json' writes");
}

/// An entry of a profile's `capabilities` is a name, or a list of names of which a device has one.
Result<DeviceProfile> readEntry(const json::Object& capabilities, const json::Value& entry) {
  const json::Array* alternatives = entry.getAsArray();
  std::optional<DeviceProfile> common;
  for (const json::Value& alternative : alternatives ? *alternatives : json::Array{entry}) {
    const llvm::StringRef name = alternative.getAsString().value_or("");
    const json::Object* capability = capabilities.getObject(name);
    if (!capability)
      return invalidProfile("names the capability '" + name + "' but does not define it");
    intersect(common, readCapability(*capability));
  }
  return common.value_or(DeviceProfile{});
}

/// The profile with those that it builds on. One that is defined in another file adds nothing.
llvm::SetVector<const json::Object*> withRequired(const json::Object& profiles,
                                                  const json::Object& profile) {
  llvm::SetVector<const json::Object*> found;
  found.insert(&profile);
  for (size_t index = 0; index < found.size(); ++index)
    if (const json::Array* names = found[index]->getArray("profiles"))
      for (const json::Value& name : *names)
        if (const json::Object* required = profiles.getObject(name.getAsString().value_or("")))
          found.insert(required);
  return found;
}

Result<DeviceProfile> readNamedProfile(const json::Object& capabilities,
                                       const json::Object& profiles, llvm::StringRef name) {
  const json::Object* profile = profiles.getObject(name);
  if (!profile || !profile->getArray("capabilities"))
    return invalidProfile("lists no capabilities for '" + name + "'");
  llvm::VersionTuple version;
  if (!version.tryParse(profile->getString("api-version").value_or("")) &&
      version < llvm::VersionTuple(1, 2))
    return invalidProfile("describes Vulkan " + version.getAsString() + " in '" + name +
                          "', and the output needs 1.2");

  // Vulkan itself promises these.
  DeviceProfile device{
      .features = {"VK_SUBGROUP_FEATURE_BASIC_BIT", "VK_SHADER_STAGE_COMPUTE_BIT"}};
  for (const json::Object* part : withRequired(profiles, *profile)) {
    const json::Array* entries = part->getArray("capabilities");
    for (const json::Value& entry : entries ? *entries : json::Array{}) {
      const Result<DeviceProfile> capability = readEntry(capabilities, entry);
      if (!capability)
        return capability;
      unite(device, *capability);
    }
  }
  return device;
}

} // namespace

Result<DeviceProfile> readProfile(const json::Value& file) {
  const json::Object* root = file.getAsObject();
  const json::Object* capabilities = root ? root->getObject("capabilities") : nullptr;
  const json::Object* profiles = root ? root->getObject("profiles") : nullptr;
  if (!capabilities || !profiles || profiles->empty())
    return invalidProfile("must be an object with 'capabilities' and 'profiles'");
  std::optional<DeviceProfile> common;
  for (const llvm::StringRef name : sortedKeys(*profiles)) {
    const Result<DeviceProfile> device = readNamedProfile(*capabilities, *profiles, name);
    if (!device)
      return device;
    intersect(common, *device);
  }
  return *common;
}

} // namespace metal2vulkan
