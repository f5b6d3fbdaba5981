/** WGSL for the stage that a function is not, so that it can run alone. */

/** `float`, `int` or `uint`: what a lane of this MSL type is between stages. */
export const laneOf = (type) =>
  /half|float/.test(type) ? "float" : /^(packed_)?(u|bool)/.test(type) ? "uint" : "int";

export const formats = { float: "rgba32float", uint: "rgba32uint", int: "rgba32sint" };

const lanesOf = (type) => Number(/\d$/.exec(type)?.[0] ?? 1);

function wgslType(type) {
  const scalar = { float: "f32", uint: "u32", int: "i32" }[laneOf(type)];
  return lanesOf(type) === 1 ? scalar : `vec${lanesOf(type)}<${scalar}>`;
}

export const varyingsOf = (variables) =>
  variables.filter(({ key, location }) => key && location !== null);

/** A vertex function that reads, for each vertex, four words of position and of each varying. */
export function feeding(varyings, interpolation) {
  const members = varyings.map(
    ({ location, key, type }) =>
      `@location(${location}) @interpolate(${interpolation[key] ?? "flat"}) v${location}: ${wgslType(type)},`,
  );
  const values = varyings.map(
    ({ type }, index) =>
      `bitcast<${wgslType(type)}>(words[at + ${index + 1}].${"xyzw".slice(0, lanesOf(type))}),`,
  );
  return `@group(0) @binding(0) var<storage> words: array<vec4u>;
    struct Outputs { @builtin(position) position: vec4f, ${members.join("")} }
    @vertex fn feed(@builtin(vertex_index) vertex: u32) -> Outputs {
      let at = vertex * ${varyings.length + 1};
      return Outputs(bitcast<vec4f>(words[at]), ${values.join("")});
    }`;
}

/**
 * Makes a translated vertex function draw one pixel for each vertex and instance, and gives a
 * fragment function that stores its results. `places` has the attribute of each, in their order.
 */
export function capturing(code, [width, height]) {
  const [struct, name, body] = /^struct (Outputs\w*) \{\n([^}]*)\}/m.exec(code);
  const members = [...body.matchAll(/^ {2}(@\w+\(\w+\)).* (\w+): (\w+),$/gm)];
  const flat = members.map(
    ([, , member, type], index) => `@location(${index}) @interpolate(flat) ${member}: ${type},`,
  );
  const declaration = `struct ${name} { @builtin(position) pixel_: vec4f, ${flat.join(" ")} }`;

  let vertex = code.replace(struct, declaration);
  const [x, y] = ["vertex_index", "instance_index"].map((builtin) => {
    const known = new RegExp(`@builtin\\(${builtin}\\) (\\w+)`).exec(vertex);
    if (!known)
      vertex = vertex.replace(/@vertex\nfn \w+\(/, `$&@builtin(${builtin}) ${builtin}__: u32, `);
    return known?.[1] ?? `${builtin}__`;
  });
  const place = `vec4f((f32(${x}) + 0.5) * ${2 / width} - 1, 1 - (f32(${y}) + 0.5) * ${2 / height}, 0, 1)`;
  vertex = vertex.replace(/return (\w+);\n\}\n$/, `$1.pixel_ = ${place}; $&`);

  const stores = members.map(([, , member, type], index) => {
    const lanes = Number(/vec(\d)/.exec(type)?.[1] ?? 1);
    const words = `bitcast<${lanes === 1 ? "u32" : `vec${lanes}u`}>(it.${member})${", 0".repeat(4 - lanes)}`;
    return `results[${index * width * height} + at] = vec4u(${words});`;
  });
  const fragment = `@group(1) @binding(0) var<storage, read_write> results: array<vec4u>;
    ${declaration}
    @fragment fn capture(it: ${name}) {
      let at = u32(it.pixel_.y) * ${width} + u32(it.pixel_.x);
      ${stores.join("\n")}
    }`;
  return { vertex, fragment, places: members.map(([, place]) => place) };
}

/** What the translator would give for a stand-in, whose one buffer is at index 0. */
export function translationOf(code, stage) {
  const isVertex = stage === "vertex";
  const binding = {
    kind: "buffer",
    name: "words",
    metalIndex: 0,
    binding: 0,
    descriptorType: "storage_buffer",
    access: isVertex ? "read" : "write",
    minSize: 16,
  };
  const entry = {
    binding: 0,
    visibility: isVertex ? 1 : 2,
    buffer: { type: isVertex ? "read-only-storage" : "storage" },
  };
  const webgpu = { entries: [entry], hiddenBuffer: null, overrides: {}, interpolation: {} };
  const reflection = {
    name: "stand-in",
    stage,
    bindings: [binding],
    inputs: [],
    outputs: [],
    pushConstants: [],
    webgpu,
  };
  return { code, reflection, diagnostics: [] };
}
