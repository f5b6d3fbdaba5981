#include "spirv/line_map.h"

#include <spirv/unified1/spirv.hpp11>

namespace metal2vulkan::spirv {

std::vector<LinePair> mapLines(const Printed& printed, llvm::StringRef assembly) {
  const llvm::ArrayRef code = llvm::ArrayRef(printed.words).take_back(printed.airLines.size());
  std::vector<uint32_t> byInstruction;
  for (size_t start = 0; start < code.size(); start += code[start] >> spv::WordCountShift)
    byInstruction.push_back(printed.airLines[start]);

  // Counted from the end, as a name before the functions may hold a line break.
  auto output = static_cast<uint32_t>(assembly.count('\n') - byInstruction.size());
  std::vector<LinePair> pairs;
  for (const uint32_t air : byInstruction) {
    ++output;
    if (air != 0)
      pairs.push_back({air, output});
  }
  return pairs;
}

} // namespace metal2vulkan::spirv
