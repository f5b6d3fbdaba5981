#pragma once

#include "spirv/writer.h"

namespace metal2vulkan::spirv {

/// Takes a `Fence`, `Barrier` or `SubgroupBarrier`.
void printBarrier(Writer& writer, const ir::Instruction& barrier, Stage stage);

/// Takes a `SubgroupShuffle`, `SubgroupBallot` or `SubgroupReduce`.
Id printSubgroupOperation(Writer& writer, const ir::Instruction& operation);

} // namespace metal2vulkan::spirv
