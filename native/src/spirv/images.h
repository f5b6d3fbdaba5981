#pragma once

#include "spirv/writer.h"

namespace metal2vulkan::spirv {

/// Prints texture operations, and declares each texture and sampler when it is first used.
class ImagePrinter {
public:
  ImagePrinter(Writer& writer, const ir::Module& module)
      : writer_(writer), module_(module), variables_(module.resources.size()) {}

  /// Takes an instruction whose first operand is a texture.
  Id print(const ir::Instruction& access);

private:
  Id texelType(const ir::Resource& texture, unsigned lanes);
  Id typeOf(const ir::Resource& resource);
  void requireShape(const ir::Resource& texture);
  void requireIndexing(const ir::Resource& array, bool nonUniform);
  void decorateAccess(Id variable, const ir::Resource& image);
  Id variableOf(const ir::Resource& resource);
  /// Each takes the position of a texture or sampler among the operands.
  Id pointerTo(const ir::Instruction& access, size_t handle);
  Id load(const ir::Instruction& access, size_t handle);
  /// Marks a step from an index to a descriptor as `NonUniform`, if the access is.
  Id marked(const ir::Instruction& access, Id step);
  Id asTexel(const ir::Resource& texture, ir::Value value);
  void appendImageOperands(const ir::Instruction& access, llvm::ArrayRef<ir::Value> rest,
                           Words& operands);
  Id emitTexel(spv::Op opcode, const ir::Instruction& access, llvm::ArrayRef<uint32_t> operands);
  Id printSample(const ir::Instruction& access);
  Id printTexelAccess(const ir::Instruction& access);
  Id printAtomic(const ir::Instruction& access);
  Id printQuery(const ir::Instruction& access);

  Writer& writer_;
  const ir::Module& module_;
  std::vector<Id> variables_;
};

} // namespace metal2vulkan::spirv
