#include "ir/expr.h"
#include "passes/linking.h"

namespace metal2vulkan::passes {

void buildPassthrough(const ir::Module& fragment, bool flipY, ir::Module& vertex) {
  using ir::Op;
  vertex.name = fragment.name;
  vertex.stage = Stage::Vertex;
  vertex.flipY = flipY;
  ir::Builder builder(vertex, &vertex.addFunction("passthrough").body);
  const auto write = [&](ir::Value value) -> ir::Port& {
    ir::Port& port = vertex.addPort(value->type, true);
    builder.emit(Op::Output, ir::kVoid, {value}, 0, &port);
    return port;
  };

  // (0, 0), (2, 0) and (0, 2): clockwise, which is Metal's front.
  const ir::Expr index(builder, builder.input(ir::Builtin::VertexIndex));
  const ir::Expr u = ((index << 1) & 2).cast(Op::UToF, ir::kF32);
  const ir::Expr v = (index & 2).cast(Op::UToF, ir::kF32);
  const ir::Expr x = u * 2 - 1;
  const ir::Expr y = flipY ? v * 2 - 1 : 1 - v * 2;
  write(builder.construct({x, y, u.with(0), u.with(1)})).builtin = ir::Builtin::Position;
  vertex.declaredPorts = {
      {.name = "index", .typeName = "uint", .attribute = "vertex_id"},
      {.name = "position", .typeName = "float4", .attribute = "position", .output = true}};

  ir::Value place = builder.construct({u, v, u.with(0), u.with(1)});
  std::vector<bool> fed(fragment.ports.size());
  for (ir::DeclaredPort varying : fragment.declaredPorts) {
    if (varying.key.empty() || fed[varying.port->id])
      continue;
    fed[varying.port->id] = true;
    const ir::Type type = varying.port->type;
    ir::Port& port =
        write(type.isFloat() ? builder.firstLanes(place, type.lanes) : builder.zero(type));
    port.location = varying.port->location;
    port.interpolateAs(*varying.port);
    port.isSigned = varying.port->isSigned;
    varying.port = &port;
    varying.output = true;
    vertex.declaredPorts.push_back(std::move(varying));
  }
}

} // namespace metal2vulkan::passes
