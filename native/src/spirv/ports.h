#pragma once

#include "spirv/writer.h"

namespace metal2vulkan::spirv {

/// Prints stage inputs and outputs, and declares each when it is first used.
class PortPrinter {
public:
  PortPrinter(Writer& writer, const ir::Module& module)
      : writer_(writer), module_(module), stage_(module.stage), variables_(module.ports.size()) {}

  Id printInput(const ir::Instruction& input);
  Id printInterpolation(const ir::Instruction& input);
  void printOutput(const ir::Instruction& output);

private:
  Id typeOf(const ir::Port& port);
  uint32_t innerLength(const ir::Port& port) const;
  Id pointerFor(const ir::Instruction& access);
  Id declare(const ir::Port& port);
  void decorateBuiltin(Id variable, ir::Builtin builtin);

  Writer& writer_;
  const ir::Module& module_;
  Stage stage_;
  std::vector<Id> variables_;
};

} // namespace metal2vulkan::spirv
