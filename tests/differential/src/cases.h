#pragma once

#include "check.h"

namespace metal2vulkan::differential {

/// The project's own kernels. Their project is `cases` and their file is the name of their group.
std::vector<Entry> ownCases();

} // namespace metal2vulkan::differential
