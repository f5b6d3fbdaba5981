#pragma once

#include "air/merge.h"

namespace metal2vulkan::prepare {

/// Whether the function has the four parameters of a `coreimage::sampler` from this one on.
bool isCoreImageSampler(const llvm::Function& function, unsigned first);

/// Gives a body to each function of `namespace coreimage` that the module declares and that
/// `support`, the merged `kCoreImageCode`, has.
void defineCoreImageLibrary(llvm::Module& module, const air::MergedSymbols& support);

} // namespace metal2vulkan::prepare
