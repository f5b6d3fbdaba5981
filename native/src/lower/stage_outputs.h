#pragma once

#include "lower/context.h"
#include "reflect/varying_locations.h"

namespace metal2vulkan::lower {

/// The ports that an entry point's results go to.
class StageOutputs {
public:
  StageOutputs(Context& context, const reflect::VaryingLocations& locations);

  /// Writes what the entry point returns, which is null for void.
  void write(const llvm::Value* returned);

private:
  struct Output {
    ir::Port* port = nullptr;
    size_t firstLeaf = 0;
    std::optional<uint32_t> countId;
  };

  ir::Port* addPort(const air::Argument& result, const llvm::Type* type,
                    const reflect::VaryingLocations& locations);
  void refuseClash(const ir::Port& port);

  Context& context_;
  std::vector<Output> outputs_;
  ir::Port* defaultPointSize_ = nullptr;
};

} // namespace metal2vulkan::lower
