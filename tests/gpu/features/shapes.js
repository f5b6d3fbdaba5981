/** Every shape of Metal texture, with texels that tell where they are. */
import { device, kernel, store, texture } from "../support/air.js";
import { dispatch } from "../support/harness.js";
import { translate } from "../support/translate.js";
import { mslType, unpack, zeros } from "../support/types.js";

function shape(name) {
  const [, family, dimension, ms, array] = /^(\w+?)_(1d|2d|3d|cube|buffer)(_ms)?(_array)?$/.exec(
    name,
  );
  const size = { "2d": [8, 4], "3d": [8, 4, 4], cube: [8, 8] }[dimension] ?? [8];
  return {
    name: dimension === "buffer" ? "texture_buffer_1d" : name,
    kind: dimension === "buffer" ? name : name.replace("_", ""),
    dimension,
    size,
    depth: family === "depth",
    cube: dimension === "cube",
    arrayed: Boolean(array),
    samples: ms ? 4 : 1,
    layers: array ? 2 : 1,
    levels: size.length === 1 || ms ? 1 : 2,
  };
}

const flat = ["2d", "2d_array", "cube", "cube_array", "2d_ms", "2d_ms_array"];
export const shapes = [
  ...["1d", "1d_array", "3d", "buffer", ...flat].map((name) => shape(`texture_${name}`)),
  ...flat.map((name) => shape(`depth_${name}`)),
];

export const elements = ["float", "half", "int", "uint", "short", "ushort"];

/** Each shape that passes the test, with each type of texel that it can have. */
export const variants = (test, types = elements) =>
  shapes
    .filter(test)
    .flatMap((it) => (it.depth ? ["float"] : types).map((element) => [it.kind, element, it]));

/** The face or sample that the tests use, in the last layer. */
export const sliceOf = ({ cube, samples, layers }) =>
  cube ? 6 * layers - 2 : samples * layers - 1;

export function texelOf(shape, element, [x, y = 0, z = 0], level = 0, slice = sliceOf(shape)) {
  if (shape.depth) return [(x + 8 * y + 64 * slice + 1024 * level) / 2048];
  return [x + 10 * y + 100 * z, slice, level, element.startsWith("u") ? 40000 : -5];
}

/** Calls `visit(place, level, slice)` in the order of a texture's data. */
export function mapTexels({ size, levels, layers, samples, cube }, visit) {
  const values = [];
  for (let level = 0; level < levels; level++) {
    const [width, height = 1, depth = 1] = size.map((extent) => extent >> level);
    for (let slice = 0; slice < layers * (cube ? 6 : samples); slice++)
      for (let z = 0; z < depth; z++)
        for (let y = 0; y < height; y++)
          for (let x = 0; x < width; x++) values.push(...visit([x, y, z], level, slice));
  }
  return values;
}

export function imageOf(shape, element, texel = (...place) => texelOf(shape, element, ...place)) {
  const values = mapTexels(shape, texel);
  const [suffix, Data] = {
    f: ["Float", Float32Array],
    s: ["Sint", Int32Array],
    u: ["Uint", Uint32Array],
  }[mslType(element).scalar.kind];
  const channels = texel([0, 0, 0], 0, 0).length === 1 ? "r" : "rgba";
  // The harness fills samples by writing them, which a depth format does not allow.
  const format = shape.depth && shape.samples === 1 ? "depth32Float" : `${channels}32${suffix}`;
  const { dimension, size, layers, levels, samples } = shape;
  return { format, dimension, size, layers, levels, samples, data: Data.from(values) };
}

/** A typed LLVM constant. Its floats must be exact. */
export function literal(type, ...lanes) {
  const isFloat = type === "float" || type === "half";
  const typed = lanes.map((it) => `${type} ${isFloat && Number.isInteger(it) ? `${it}.0` : it}`);
  return lanes.length === 1 ? typed[0] : `<${lanes.length} x ${type}> <${typed.join(", ")}>`;
}

/** The operands that name a texel: its position, its face and its layer. */
export const texelOperands = (shape, place, type = "i32") => [
  literal(type, ...place.slice(0, shape.size.length)),
  ...(shape.cube ? [`${type} 4`] : []),
  ...(shape.arrayed ? [`${type} 1`] : []),
];

/** The operands for a point that is given in texels of level 0. */
export function pointOperands(shape, point) {
  const [u, v, w] = shape.size.map((extent, axis) => point[axis] / extent);
  const lanes = shape.cube ? [2 * u - 1, 1 - 2 * v, 1] : [u, v, w].slice(0, shape.size.length);
  return [literal("float", ...lanes), ...(shape.arrayed ? ["i32 1"] : [])];
}

export function suffixOf(type) {
  const { scalar, suffix } = mslType(type);
  return scalar.kind === "f" ? suffix : `${scalar.kind}.${suffix}`;
}

export const imageArgument = (shape, element, access) =>
  texture("image", element, access, shape.kind);

/**
 * Runs a kernel that makes each of `calls`, `[name, operands, {bare}?]`, on `%image` and gives their
 * results, which have the MSL type `type`. Without `bare` a result comes with its residency.
 */
export async function callEach(type, calls, { args, prologue = "", buffers = [], ...state }) {
  const { llvm } = mslType(type);
  const lines = calls.map(([name, operands, { bare } = {}], index) => {
    const callee = `@air.${name}(${["ptr addrspace(1) %image", ...operands].join(", ")})`;
    const call = bare
      ? `%result${index} = call ${llvm} ${callee}`
      : `%pair${index} = call { ${llvm}, i8 } ${callee}
         %result${index} = extractvalue { ${llvm}, i8 } %pair${index}, 0`;
    return `${call}\n${store(`%result${index}`, llvm, "%out", index)}`;
  });
  const body = [prologue, ...lines, "ret void"].join("\n");
  const out = zeros(type, calls.length);
  await dispatch(translate(kernel({ args: [device("out", type), ...args], body })), {
    buffers: [out, ...buffers],
    ...state,
  });
  return unpack(type, out).map((value) => [value].flat());
}
