#include "ir/rewrite.h"
#include "passes/cleanup.h"
#include "passes/linking.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace metal2vulkan::passes {
namespace {

using ir::DeclaredPort;
using ir::Op;

std::vector<bool> portsRead(const ir::Module& module) {
  std::vector<bool> read(module.ports.size());
  ir::walk(module, [&](const ir::Instruction& instruction) {
    if (instruction.op == Op::Input || instruction.op == Op::Interpolate)
      read[instruction.port().id] = true;
  });
  return read;
}

const DeclaredPort* findOutput(const ir::Module& vertex, const std::string DeclaredPort::* field,
                               const DeclaredPort& input) {
  for (const DeclaredPort& output : vertex.declaredPorts)
    if (!output.key.empty() && output.*field == input.*field)
      return &output;
  return nullptr;
}

std::string describe(const DeclaredPort& varying) {
  const std::string attribute = varying.key.starts_with("user(") ? " [[" + varying.key + "]]" : "";
  return "'" + varying.typeName + " " + varying.name + attribute + "'";
}

Diagnostic mismatch(const ir::Module& vertex, const ir::Module& fragment,
                    const DeclaredPort& input) {
  const std::string reading =
      "the fragment function '" + fragment.name + "' reads " + describe(input);
  // A generated key holds the type, so a wrong type shows as another key.
  for (const auto field : {&DeclaredPort::key, &DeclaredPort::name})
    if (const DeclaredPort* output = findOutput(vertex, field, input))
      return makeError(code::kVaryingMismatch,
                       reading + ", but the vertex function '" + vertex.name + "' writes " +
                           describe(*output),
                       "declare the two alike");
  std::vector<std::string> written;
  for (const DeclaredPort& output : vertex.declaredPorts)
    if (!output.key.empty())
      written.push_back(describe(output));
  return makeError(code::kVaryingMismatch,
                   reading + ", which the vertex function '" + vertex.name + "' does not write",
                   "it writes " + (written.empty() ? "no varying" : llvm::join(written, ", ")) +
                       (fragment.constants.empty()
                            ? ""
                            : "; give a value to any constant that switches the input off"));
}

} // namespace

Failure linkVaryings(ir::Module& vertex, ir::Module& fragment) {
  removeUnneededWork(fragment);
  const std::vector<bool> read = portsRead(fragment);
  std::vector<bool> needed(vertex.ports.size());
  uint32_t location = 0;
  for (const DeclaredPort& input : fragment.declaredPorts) {
    if (input.key.empty() || !read[input.port->id])
      continue;
    const DeclaredPort* output = findOutput(vertex, &DeclaredPort::key, input);
    if (!output || output->typeName != input.typeName || output->port->type != input.port->type)
      return mismatch(vertex, fragment, input);
    if (needed[output->port->id])
      continue;
    needed[output->port->id] = true;
    vertex.ports[output->port->id].location = location;
    vertex.ports[output->port->id].interpolateAs(*input.port);
    fragment.ports[input.port->id].perPrimitive = output->port->perPrimitive;
    fragment.ports[input.port->id].location = location++;
  }
  const auto isUnread = [&](const ir::Port& port) {
    return port.builtin == ir::Builtin::None && !needed[port.id];
  };
  llvm::SmallVector<const ir::Resource*> unstaged;
  if (vertex.mesh) {
    for (const ir::Mesh::Field& field : vertex.mesh->fields)
      if (isUnread(*field.port))
        unstaged.push_back(field.staged);
    std::erase_if(vertex.mesh->fields,
                  [&](const ir::Mesh::Field& it) { return isUnread(*it.port); });
  }
  ir::Rewriter(vertex).run([&](ir::Instruction& instruction) {
    const bool isDropped =
        (instruction.op == Op::Output && isUnread(instruction.port())) ||
        (instruction.op == Op::Store && llvm::is_contained(unstaged, &instruction.resource()));
    return isDropped ? nullptr : &instruction;
  });
  removeUnneededWork(vertex);
  return std::nullopt;
}

} // namespace metal2vulkan::passes
