/** Writes object and mesh functions. */
import { named, operands } from "../support/air.js";

export const field = (name, type, role, ...rest) =>
  `!{${operands(`air.${role}`, ...rest)}, ${named(type, name)}}`;
export const varying = (name, type, role, slot) => field(name, type, role, slot, `user(${name})`);

/** The argument `%mesh`, whose vertices have a position besides `vertex`. */
export function mesh({ vertex = [], primitive = [], vertices, primitives, topology = "triangle" }) {
  const lists = `!{${[field("position", "float4", "position"), ...vertex]}}, !{${primitive}}`;
  const type = `!{!"air.mesh_type_info", ${lists}, ${operands(vertices, primitives, `air.${topology}`)}}`;
  return {
    name: "mesh",
    llvm: "ptr addrspace(7)",
    metadata: () => `!"air.mesh", ${type}, ${named("mesh", "mesh")}`,
  };
}

export const payload = (size, { isReference = true } = {}) => ({
  name: "payload",
  llvm: `ptr addrspace(6)${isReference ? ` dereferenceable(${size})` : ""}`,
  metadata: () =>
    `${operands("air.payload", "air.arg_type_size", size)}, ${named("Payload", "payload")}`,
});

export const grid = {
  name: "grid",
  llvm: "ptr addrspace(3)",
  metadata: () => `!"air.mesh_grid_properties", ${named("mesh_grid_properties", "grid")}`,
};

/** `set("position", "i32 0", ...)` calls `air.set_position_mesh` on `%mesh`. A type may follow a dot. */
export const set = (what, ...values) =>
  `call void @air.set_${what.replace(/\.|$/, "_mesh$&")}(ptr addrspace(7) %mesh, ${values.join(", ")})`;
