/** Invents, from a reflection alone, what a draw of any function needs. */
import { times } from "../support/random.js";
import { texture2d } from "../support/texture.js";

const laneOf = (type) => {
  if (/^(packed_)?(float|half|bfloat)/.test(type)) return "float";
  return /^(packed_)?(u|bool)/.test(type) ? "uint" : "int";
};
const formats = { float: "rgba32Float", uint: "rgba32Uint", int: "rgba32Sint", sint: "rgba32Sint" };
const located = (variables) => variables.filter(({ location }) => location !== null);

/** The attribute n of every vertex is 16 bytes of buffer 30. */
export function vertexDescriptorFor({ inputs }) {
  const attributes = located(inputs).map(({ location, type }, index) => [
    location,
    { format: `${laneOf(type)}4`, offset: 16 * index, bufferIndex: 30 },
  ]);
  return {
    attributes: Object.fromEntries(attributes),
    layouts: { 30: { stride: 16 * attributes.length } },
  };
}

/** An attachment for each colour that the function writes or reads, and one for depth. */
export function attachmentsFor({ outputs = [], bindings = [] }, size) {
  const types = [
    ...located(outputs).map(({ location, type }) => [location, laneOf(type)]),
    ...bindings.filter(({ kind }) => kind === "color").map((it) => [it.metalIndex, it.sampleType]),
  ];
  const attachment = (format, clear) => ({ texture: texture2d(format, size, size), clear });
  return {
    colors: Object.fromEntries(
      types.map(([at, type]) => [at, attachment(formats[type], [7, 7, 7, 7])]),
    ),
    depth: attachment("depth32Float", 0.3125),
  };
}

/**
 * Floats are fractions with few bits, matrices are close to the identity, and integers are small.
 * `words[name](index, random)` gives the words of an argument or member instead.
 */
function fill(view, start, { name, type, size, members }, random, words) {
  for (const member of members ?? [])
    for (let index = 0; index < (member.arrayLength ?? 1); index++)
      fill(view, start + member.offset + index * member.size, member, random, words);
  if (members) return;
  const isMatrix = /\dx\d$/.test(type);
  for (let word = 0; word < Math.floor(size / 4); word++) {
    const at = start + 4 * word;
    const value = isMatrix
      ? Number(word % 5 === 0) + random.int(0, 6) / 64
      : random.int(3, 40) / 64;
    if (words[name]) view.setUint32(at, words[name](at / 4, random), true);
    else if (/float/.test(type)) view.setFloat32(at, value, true);
    else if (/half/.test(type)) view.setUint32(at, 0x38003400, true);
    else view.setUint32(at, random.int(0, 3), true);
  }
}

function anyBuffer({ name, layout }, random, words) {
  const elements = Math.ceil(4096 / layout.size) + 3;
  const view = new DataView(new ArrayBuffer(elements * layout.size));
  times(elements, (index) => fill(view, index * layout.size, { name, ...layout }, random, words));
  return view;
}

function anyTexture({ name, shape, sampleType }, random, words) {
  const size = { "2d": [64, 4], "3d": [8, 8, 8], cube: [8, 8] }[shape.dimension] ?? [8];
  const layers = shape.arrayed ? 4 : 1;
  const texels = size.reduce((all, it) => all * it, layers * (shape.dimension === "cube" ? 6 : 1));
  const count = texels * (shape.depth ? 1 : 4);
  return {
    format: shape.depth ? "depth32Float" : formats[sampleType],
    dimension: shape.dimension,
    size,
    layers,
    data:
      sampleType === "float"
        ? Float32Array.from(times(count, () => random.real(0.1, 1)))
        : Uint32Array.from(
            times(count, (index) => words[name]?.(index, random) ?? random.int(0, 3)),
          ),
  };
}

/** The arguments of a function, for `vertices` vertices. */
export function anyArguments({ bindings, inputs, constants, stage }, vertices, random, words = {}) {
  const state = { buffers: {}, textures: {}, samplers: {}, constants: {} };
  for (const binding of bindings.filter(({ metalIndex }) => metalIndex !== null)) {
    const slot = binding.metalIndex;
    if (binding.kind === "buffer") state.buffers[slot] = anyBuffer(binding, random, words);
    if (binding.kind === "texture") state.textures[slot] = anyTexture(binding, random, words);
    if (binding.kind === "sampler") state.samplers[slot] = {};
  }
  for (const { name, type } of constants)
    if (type === "bool") state.constants[name] = random.chance(0.7);
  if (stage === "vertex") {
    const members = located(inputs).map(({ type }, index) => ({
      type: laneOf(type),
      size: 16,
      offset: 16 * index,
    }));
    const stride = 16 * members.length;
    const view = (state.buffers[30] = new DataView(new ArrayBuffer(stride * vertices)));
    times(vertices, (index) => fill(view, index * stride, { members }, random, words));
  }
  return state;
}
