#pragma once

#include "spirv/writer.h"

namespace metal2vulkan::spirv {

/// Prints texture operations, and declares each texture and sampler when it is first used.
class ImagePrinter {
public:
  ImagePrinter(Writer& writer, const ir::Module& module)
      : writer_(writer), variables_(module.resources.size()) {}

  /// Takes an instruction whose first operand is a texture.
  Id print(const ir::Instruction& access);

private:
  Id texelType(const ir::Resource& texture, unsigned lanes);
  Id typeOf(const ir::Resource& resource);
  void requireShape(const ir::Resource& texture);
  Id load(const ir::Resource& resource);
  void appendImageOperands(const ir::Instruction& access, llvm::ArrayRef<ir::Value> rest,
                           Words& operands);
  Id emitTexel(spv::Op opcode, const ir::Instruction& access, llvm::ArrayRef<uint32_t> operands);
  Id printSample(const ir::Instruction& access);
  Id printTexelAccess(const ir::Instruction& access);
  Id printQuery(const ir::Instruction& access);

  Writer& writer_;
  std::vector<Id> variables_;
};

} // namespace metal2vulkan::spirv
