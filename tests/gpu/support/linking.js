/** Function tables and the functions for them. */
import { airModule, builtin, named, operands } from "./air.js";
import { input } from "./effects.js";

/** An argument such as a function table, which takes the next `[[buffer(n)]]`. */
export const handle = (name, role, ...more) => ({
  name,
  llvm: "ptr addrspace(1)",
  slots: "buffer",
  metadata: (index) =>
    `${operands(`air.${role}`, "air.location_index", index, 1, "air.read", ...more)}, ${named(role, name)}`,
});

/** A visible function from `%x` to `%y`, for `airModule`. */
export const visible = (name, body, type = "uint") => ({
  stage: "visible",
  name,
  args: [input("x", type)],
  outputs: [builtin("y", type, "visible_output")],
  body: `${body}\nreturn`,
});

/** The kernel `test`, and `twice`, which only others call. */
export const withCallee = airModule({
  functions: [
    { stage: "kernel", name: "test", body: "ret void" },
    visible("twice", "%y = shl i32 %x, 1"),
  ],
});

/** The size and the entries of a table. A place without a name stays empty. */
export function tableWords({ reflection }, names) {
  const idOf = (name) => reflection.linkedFunctions.find((it) => it.name === name).id;
  return Uint32Array.of(names.length, ...names.map((name) => (name ? idOf(name) : 0)));
}
