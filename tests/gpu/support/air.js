/** Writes the declarations and metadata that make LLVM text an AIR module. */
import { mslType } from "./types.js";

const dataLayout =
  "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-" +
  "v24:32:32-v32:32:32-v48:64:64-v64:64:64-v96:128:128-v128:128:128-v192:256:256-v256:256:256-" +
  "v512:512:512-v1024:1024:1024-n8:16:32";

/** Metadata operands: a number is an i32 and a word is a string. */
export const operands = (...items) =>
  items.map((item) => (typeof item === "number" ? `i32 ${item}` : `!"${item}"`)).join(", ");

export const named = (typeName, name) =>
  operands("air.arg_type_name", typeName, "air.arg_name", name);

function memory(space, access) {
  return (name, typeName = "uint", llvm = `ptr addrspace(${space})`) => {
    const { size, align } = mslType(typeName);
    const layout = ["air.arg_type_size", size, "air.arg_type_align_size", align];
    const rest = operands(1, access, "air.address_space", space, ...layout);
    return {
      name,
      llvm,
      slots: space === 3 ? "threadgroup" : "buffer",
      metadata: (index) =>
        `${operands("air.buffer", "air.location_index", index)}, ${rest}, ${named(typeName, name)}`,
    };
  };
}

// Buffers, threadgroup arguments, textures and samplers are numbered in the order of the arguments.
export const device = memory(1, "air.read_write");
export const constant = memory(2, "air.read");
export const threadgroup = memory(3, "air.read_write");

export const texture = (name, element, access, kind = "texture2d", ...more) => ({
  name,
  llvm: "ptr addrspace(1)",
  slots: "texture",
  metadata: (index) =>
    `${operands("air.texture", "air.location_index", index, 1, `air.${access}`, ...more)}, ` +
    named(`${kind}<${element}, ${access}>`, name),
});

export const sampler = (name) => ({
  name,
  llvm: "ptr addrspace(2)",
  slots: "sampler",
  metadata: (index) =>
    `${operands("air.sampler", "air.location_index", index, 1)}, ${named("sampler", name)}`,
});

/** An input or output with the attribute `role`. */
export const builtin = (name, typeName, role, ...rest) => ({
  name,
  llvm: mslType(typeName).llvm,
  metadata: () => `${operands(`air.${role}`, ...rest)}, ${named(typeName, name)}`,
});

/** The argument with `[[function_constant(name)]]`, whose value is in the global `@<global>`. */
export const enabledBy = (global, argument, name = global) => ({
  ...argument,
  metadata: (index) =>
    `!"air.function_constant", !{ptr addrspace(2) @${global}, !"bool", !"${name}"}, ${argument.metadata(index)}`,
});

export const threadId = builtin("id", "uint", "thread_position_in_grid");
export const localId = builtin("local", "uint", "thread_index_in_threadgroup");
export const attribute = (name, typeName, index) =>
  builtin(name, typeName, "vertex_input", "air.location_index", index, 1);
export const varyingOut = (name, typeName) =>
  builtin(name, typeName, "vertex_output", `user(${name})`);
export const varyingIn = (name, typeName, interpolation = ["air.center", "air.perspective"]) =>
  builtin(name, typeName, "fragment_input", `user(${name})`, ...interpolation);
export const color = (name, typeName, index) => builtin(name, typeName, "render_target", index, 0);

/** The function constants, each `[name, type]` at its index, as globals called `@<name>.value`. */
function functionConstants(constants) {
  return constants.map(([name, typeName], index) => {
    const { llvm, lanes, scalar } = mslType(typeName);
    const letters = { i1: "bb", i8: "ch", i16: "st", i32: "ij", i64: "lm" };
    const element =
      { float: "f", half: "Dh" }[scalar.llvm] ?? letters[scalar.llvm][scalar.kind === "s" ? 0 : 1];
    const mangled = lanes === 1 ? element : `Dv${lanes}_${element}`;
    const global = `@_Z${name.length}${name}.MTL_FC_INIT_${index}_${mangled}`;
    const stored = llvm.replace(/\bi1\b/, "i8");
    return {
      name,
      global,
      definition:
        `${global} = internal addrspace(2) externally_initialized constant ${stored} undef, ` +
        `section "air.fc_initializer"`,
      metadata: `!{ptr addrspace(2) ${global}, ${operands(typeName, name, index)}, i1 false}`,
    };
  });
}

/** Declares each `air.*` and `llvm.*` function by the types at its first call. */
function declarations(text) {
  const declared = new Map();
  const call = /call (?:fast )?(.+?) (@(?:air|llvm)\.[\w.]+)\((.*)\)$/gm;
  const leadingType = /^(<\d+ x \w+>|\w+)( addrspace\(\d\))?\*?/;
  for (const [, result, name, list] of text.matchAll(call)) {
    const items = list.replace(/<[^<>]*,[^<>]*>/g, "vector").split(", ");
    const types = list === "" ? [] : items.map((item) => leadingType.exec(item)[0]);
    if (!declared.has(name)) declared.set(name, `declare ${result} ${name}(${types.join(", ")})`);
  }
  return [...declared.values()];
}

/** In a function with outputs, `return` on a line returns the values named after them. */
function returning(outputs, body) {
  if (outputs.length === 0) return { type: "void", body };
  const types = outputs.map(({ llvm }) => llvm);
  const type = outputs.length === 1 ? types[0] : `<{ ${types.join(", ")} }>`;
  const lines = outputs.map(({ name, llvm }, index) => {
    const before = index === 0 ? "undef" : `%result.${index - 1}`;
    return `%result.${index} = insertvalue ${type} ${before}, ${llvm} %${name}, ${index}`;
  });
  const ending =
    outputs.length === 1
      ? `ret ${type} %${outputs[0].name}`
      : `${lines.join("\n")}\nret ${type} %result.${outputs.length - 1}`;
  return { type, body: body.replace(/^\s*return$/m, ending) };
}

function entryPoint({ name, args = [], outputs = [], body, attributes = [] }, typedPointers) {
  const used = {};
  const inputs = args.map(({ slots, metadata }, index) => {
    used[slots] = (used[slots] ?? -1) + 1;
    return `\n  !{i32 ${index}, ${metadata(used[slots])}}`;
  });
  const results = outputs.map(({ metadata }) => `\n  !{${metadata()}}`);
  const { type, body: text } = returning(outputs, body);
  const parameters = args.map((argument) => `${argument.llvm} %${argument.name}`).join(", ");
  const rest = attributes.map((word) => (word.startsWith("!{") ? `, ${word}` : `, !"${word}"`));
  const pointer = typedPointers ? `${type} (${args.map(({ llvm }) => llvm).join(", ")})*` : "ptr";
  return {
    definition: `define ${type} @${name}(${parameters}) {\n${text}\n}`,
    metadata: `!{${pointer} @${name}, !{${results}}, !{${inputs}}${rest.join("")}}`,
  };
}

/**
 * A module of `functions`, each `{stage, name, args, outputs, body}`. `globals` is any further
 * top-level text, and `samplers` names the globals in it that are `constexpr` samplers.
 */
export function airModule({
  functions,
  globals = "",
  constants = [],
  samplers = [],
  typedPointers,
}) {
  const lists = new Map();
  const nodes = [];
  function list(name, node) {
    lists.set(name, [...(lists.get(name) ?? []), `!${nodes.length}`]);
    nodes.push(`!${nodes.length} = ${node}`);
  }

  let code = globals;
  for (const description of functions) {
    const { definition, metadata } = entryPoint(description, typedPointers);
    code += `\n\n${definition}`;
    list(`air.${description.stage}`, metadata);
  }
  for (const { name, global, definition, metadata } of functionConstants(constants)) {
    code = `${definition}\n${code.replaceAll(`@${name}.value`, global)}`;
    list("air.function_constants", metadata);
  }
  for (const name of samplers)
    list("air.sampler_states", `!{!"air.sampler_state", ptr addrspace(2) @${name}}`);
  list("air.version", `!{${operands(2, 6, 0)}}`);
  list("air.language_version", `!{${operands("Metal", 3, 1, 0)}}`);

  return [
    `target datalayout = "${dataLayout}"`,
    `target triple = "air64-apple-macosx14.0.0"`,
    code,
    ...declarations(code),
    ...[...lists].map(([name, members]) => `!${name} = !{${members.join(", ")}}`),
    ...nodes,
    "",
  ].join("\n");
}

/** A module with one kernel, called `test`. */
export const kernel = ({ args, body, ...rest }) =>
  airModule({ functions: [{ stage: "kernel", name: "test", args, body }], ...rest });

let addresses = 0;

function element(llvm, pointer, index, space) {
  const address = `%address.${addresses++}`;
  const type = `ptr addrspace(${space})`;
  return [
    `${address} = getelementptr inbounds ${llvm}, ${type} ${pointer}, i32 ${index}`,
    `${type} ${address}`,
  ];
}

/** `result = pointer[index]`. */
export function load(result, llvm, pointer, index, space = 1) {
  const [line, address] = element(llvm, pointer, index, space);
  return `${line}\n${result} = load ${llvm}, ${address}`;
}

/** `pointer[index] = value`. */
export function store(value, llvm, pointer, index, space = 1) {
  const [line, address] = element(llvm, pointer, index, space);
  return `${line}\nstore ${llvm} ${value}, ${address}`;
}

export const barrier = (flags = 2) => `call void @air.wg.barrier(i32 ${flags}, i32 1)`;
