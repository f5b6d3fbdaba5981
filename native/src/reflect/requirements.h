#pragma once

#include "ir/module.h"
#include "metal2vulkan/options.h"
#include "support/errors.h"

#include <map>
#include <set>

namespace metal2vulkan::reflect {

/// What a device must have, under Vulkan's own names.
struct Requirements {
  std::set<std::string> features;
  std::set<std::string> properties;
  std::set<std::string> extensions;
  std::set<std::string> subgroupOperations;
  std::map<std::string, uint64_t> limits;
};

/// The bytes of threadgroup memory whose size is not left to specialization.
uint64_t fixedThreadgroupBytes(const ir::Module& module);

/// Vulkan's name for the type, without its prefix and in lower case.
std::string_view descriptorTypeOf(const ir::Resource& resource);

/// Adds what follows from the module's interface and not from its instructions.
void addInterfaceRequirements(const ir::Module& module, Requirements& requirements);

/// Refuses, naming what the device lacks.
Failure checkProfile(const ir::Module& module, const Requirements& requirements,
                     const DeviceProfile& profile);

} // namespace metal2vulkan::reflect
