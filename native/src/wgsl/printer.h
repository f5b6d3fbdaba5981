#pragma once

#include "ir/module.h"

#include <map>
#include <set>

namespace metal2vulkan::wgsl {

struct Printed {
  std::string text;
  std::string entryPoint;
  /// By specialization id.
  std::map<uint32_t, std::string> overrides;
  std::set<std::string> extensions;
  std::set<std::string> languageFeatures;
  std::vector<LinePair> lineMap;
};

/// Takes a module that `passes::adaptToWebGpu` has adapted.
Result<Printed> print(const ir::Module& module);

} // namespace metal2vulkan::wgsl
