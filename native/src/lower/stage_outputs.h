#pragma once

#include "lower/imageblocks.h"
#include "reflect/varying_locations.h"

namespace metal2vulkan::lower {

/// What Vulkan must get at the port for one of Metal's results, which has as many lanes.
ir::Value valueForPort(Context& context, const ir::Port& port, std::optional<uint32_t> countId,
                       ir::Value result);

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
  /// Each with its first leaf.
  std::vector<std::pair<ImageblockWriter, size_t>> imageblocks_;
  ir::Port* defaultPointSize_ = nullptr;
};

} // namespace metal2vulkan::lower
