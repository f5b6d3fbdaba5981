/** gsm's Gaussian splats, through imageblocks and meshes, against the formula of their blending. */
import { expect, test } from "@jest/globals";
import { expectClose } from "../support/compare.js";
import { describeCorpus } from "../support/corpus.js";
import { dispatch, draw } from "../support/harness.js";
import { seeded, times } from "../support/random.js";
import { texture2d } from "../support/texture.js";
import { packStruct, roundTo } from "../support/types.js";

const [width, height, farPlane] = [40, 36, 10];
// More than one object threadgroup takes, and no multiple of what a mesh does.
const count = 70;

const random = seeded(8);
const half = (low, high) => roundTo("half", [random.real(low, high)])[0];
const ellipse = () => ({
  screenX: half(0, width),
  screenY: half(0, height),
  theta: random.int(0, 65535),
  sigma1: half(1.5, 4),
  sigma2: half(1, 2),
});
const splats = times(count, () => ({
  eyes: [ellipse(), ellipse()],
  depth: half(1, 9),
  colorR: random.int(0, 255),
  colorG: random.int(0, 255),
  colorB: random.int(0, 255),
  opacity: random.int(40, 160),
}));

const capital = (word) => word[0].toUpperCase() + word.slice(1);
const prefixed = (prefix, values) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [prefix + capital(key), value]));

function packSplats(module, isStereo) {
  const { size } = module.reflection.bindings.find(({ metalIndex }) => metalIndex === 0).layout;
  const elements = splats.map(({ eyes, ...rest }) => {
    const shape = isStereo
      ? { ...prefixed("left", eyes[0]), ...prefixed("right", eyes[1]) }
      : eyes[0];
    return [...new Uint8Array(packStruct(module, 0, { ...shape, ...rest }).buffer, 0, size)];
  });
  return Uint8Array.from(elements.flat());
}

/** Colour and depth at a pixel of the left eye; undefined where rounding decides whether a splat counts. */
function blend(x, y, backToFront) {
  let sum = [0, 0, 0, 0, 0];
  for (const { eyes, depth, colorR, colorG, colorB, opacity } of splats) {
    const { screenX, screenY, theta, sigma1, sigma2 } = eyes[0];
    const angle = (theta * Math.PI) / 65535;
    // The renderer's y goes up.
    const [dx, dy] = [x + 0.5 - screenX, height - y - 0.5 - screenY];
    const along = (dx * Math.cos(angle) + dy * Math.sin(angle)) / sigma1;
    const across = (dy * Math.cos(angle) - dx * Math.sin(angle)) / sigma2;
    const square = along ** 2 + across ** 2;
    const alpha = (opacity / 255) * Math.exp(-square / 2);
    const margin = Math.min((9 - square) / 2, Math.log(255 * alpha));
    if (Math.abs(margin) < 0.02) return undefined;
    if (margin < 0) continue;
    const own = [colorR / 255, colorG / 255, colorB / 255, 1, depth / farPlane].map(
      (value) => value * alpha,
    );
    sum = sum.map((old, lane) =>
      backToFront ? old * (1 - alpha) + own[lane] : old + own[lane] * (1 - sum[3]),
    );
  }
  return [...sum.slice(0, 4), sum[3] === 0 ? 1 : sum[4] / sum[3]];
}

function expectSplats(color, depth, backToFront) {
  const pixels = times(width * height, (index) => ({
    actual: [
      ...color.data.subarray(4 * index, 4 * index + 4),
      ...(depth ? [depth.data[index]] : []),
    ],
    expected: blend(index % width, Math.floor(index / width), backToFront)?.slice(0, depth ? 5 : 4),
  })).filter(({ expected }) => expected);
  expect(pixels.length).toBeGreaterThan(0.85 * width * height);
  // The shaders sum in halves.
  expectClose(
    pixels.flatMap(({ actual }) => actual),
    pixels.flatMap(({ expected }) => expected),
    { absolute: 5e-3 },
  );
}

describeCorpus("gsm/HardwareGaussianShaders.metallib", (translate) => {
  const uniforms = Float32Array.of(width, height, farPlane, 0);
  const buffersOf = (module, isStereo) => ({
    0: packSplats(module, isStereo),
    1: uniforms,
    2: Uint32Array.of(count),
  });

  function meshes(kind) {
    const object = translate(`${kind}ObjectShader`);
    const buffers = buffersOf(object, kind === "stereo");
    return {
      object: { ...object, buffers, threadgroupSize: 64 },
      vertex: { ...translate(`${kind}MeshShader`), buffers: { 1: uniforms }, threadgroupSize: 64 },
      threadgroups: Math.ceil(count / 64),
    };
  }

  function instances() {
    const vertex = translate("stereoInstancedVertex");
    const indices = times(count, (splat) => [0, 1, 2, 2, 1, 3].map((corner) => 4 * splat + corner));
    return {
      vertex: { ...vertex, buffers: buffersOf(vertex, true) },
      indices: Uint16Array.from(indices.flat()),
    };
  }

  test.each([
    ["gaussianFragmentShader", () => meshes("stereo"), "postprocessFragmentShader"],
    ["gaussianFragmentShaderBackToFront", () => meshes("mono"), "postprocessFragmentShaderNoDepth"],
    ["stereoInstancedFragment", instances, "postprocessFragmentShader"],
    ["stereoInstancedFragmentBackToFront", instances, "postprocessFragmentShader"],
  ])(
    "%s blends in an imageblock that a tile function has cleared",
    async (name, geometry, resolve) => {
      const plane = texture2d("rgba32Uint", width, height, () => times(4, random.word));
      const color = texture2d("rgba32Float", width, height);
      const colors = { 0: { texture: color }, 7: { texture: plane } };
      await dispatch(translate("initializeFragmentStore"), {
        colors,
        threadgroupSize: [32, 32],
        threadgroups: [2, 2],
      });
      await draw({ ...geometry(), fragment: translate(name), colors });
      const depth = texture2d("depth32Float", width, height);
      await draw({
        vertex: translate("postprocessVertexShader"),
        fragment: translate(resolve),
        colors,
        depth: { texture: depth, clear: 0 },
        count: 3,
      });
      expectSplats(
        color,
        resolve.endsWith("NoDepth") ? undefined : depth,
        name.endsWith("BackToFront"),
      );
    },
  );

  test("the mono meshes blend in an attachment", async () => {
    const color = texture2d("rgba32Float", width, height);
    await draw({
      ...meshes("mono"),
      fragment: translate("monoFragmentShader"),
      colors: [{ texture: color, clear: [0, 0, 0, 0] }],
      blend: ["one", "oneMinusSourceAlpha"],
    });
    expectSplats(color, undefined, true);
  });
});
