import { test } from "@jest/globals";
import { describeCorpus } from "../support/corpus.js";
import { seeded, times } from "../support/random.js";
import { texelAt, texture2d } from "../support/texture.js";
import { expectPicture, mix } from "./pictures.js";

const size = 8;
const random = seeded(1);
// Halves hold these exactly.
const [first, second] = times(2, () =>
  texture2d("rgba32Float", size, size, () => times(4, () => random.int(1, 64) / 64)),
);

const onRgb = (change) => (color, other, place) => [
  ...color.slice(0, 3).map((value, channel) => change(value, color, channel, place)),
  color[3],
];
const luminance = ([r, g, b]) => 0.2125 * r + 0.7154 * g + 0.0721 * b;
const sepia = [
  0.3588, 0.7044, 0.1368, 0, 0.299, 0.587, 0.114, 0, 0.2392, 0.4696, 0.0912, 0, 0, 0, 0, 1,
];

function vignette(value, _, channel, [x, y]) {
  const distance = Math.hypot((x + 0.5) / size - 0.5, (y + 0.5) / size - 0.25);
  const t = Math.min(Math.max((distance - 0.25) / 0.5, 0), 1);
  return mix(value, [1, 0.5, 0][channel], t * t * (3 - 2 * t));
}

/** Each has the floats of its uniforms, and its result from the two pictures' texels. */
const filters = {
  brightness: [[0.25], onRgb((value) => value + 0.25)],
  contrast: [[1.5], onRgb((value) => (value - 0.5) * 1.5 + 0.5)],
  exposure: [[-0.5], onRgb((value) => value * 2 ** -0.5)],
  gamma: [[2.25], onRgb((value) => value ** 2.25)],
  saturation: [[0.25], onRgb((value, color) => mix(luminance(color), value, 0.25))],
  luminance: [[], onRgb((_, color) => luminance(color))],
  colorInversion: [[], onRgb((value) => 1 - value)],
  posterize: [[4], (color) => color.map((value) => Math.floor(value * 4 + 0.5) / 4)],
  colorMatrix: [
    [0.75, 0, 0, 0, ...sepia],
    (color) =>
      color.map((value, row) =>
        mix(
          value,
          color.reduce((sum, it, column) => sum + it * sepia[4 * row + column], 0),
          0.75,
        ),
      ),
  ],
  vignette: [[0.5, 0.25, 0, 0, 1, 0.5, 0, 0, 0.25, 0.75, 0, 0], onRgb(vignette)],
  pixellate: [
    [3 / size, 1],
    (_, __, place) => texelAt(first, ...place.map((it) => it - (it % 3) + 1)),
  ],
  multiplyBlend: [
    [],
    (base, over) =>
      base.map((it, c) => over[c] * it + over[c] * (1 - base[3]) + it * (1 - over[3])),
  ],
  screenBlend: [[], (base, over) => base.map((it, c) => 1 - (1 - it) * (1 - over[c]))],
};

describeCorpus("gpuimage/GPUImage3.metallib", (translate) => {
  const corners = Float32Array.of(0, 0, 1, 0, 0, 1, 1, 1);
  const positions = corners.map((value, index) => (index % 2 ? 1 - 2 * value : 2 * value - 1));

  test.each(Object.entries(filters))("the %s filter", async (name, [uniforms, formula]) => {
    const vertex = translate(name.endsWith("Blend") ? "twoInputVertex" : "oneInputVertex");
    const state = {
      vertex: { ...vertex, buffers: [positions, corners, corners] },
      fragment: {
        ...translate(`${name}Fragment`),
        buffers: { 1: Float32Array.from(uniforms) },
        textures: [first, second],
      },
      primitive: "triangleStrip",
      count: 4,
    };
    const pixel = (x, y) => formula(texelAt(first, x, y), texelAt(second, x, y), [x, y]);
    // The filters compute in half: a few steps of 2^-10.
    await expectPicture([size, size], state, pixel, 3e-3);
  });
});
