import { expect, test } from "@jest/globals";
import { expectClose } from "../support/compare.js";
import { describeCorpus, readCorpus } from "../support/corpus.js";
import { drawEffect } from "../support/draw-effect.js";
import { painted } from "../support/effects.js";
import { times } from "../support/random.js";
import { effectTolerance, simplexNoise, source, swiftUiEffects } from "./effect-answers.js";

for (const [file, name, values, formula] of swiftUiEffects)
  describeCorpus(file, (translate) =>
    test(`${name} draws its formula`, async () => {
      const state = { values, textures: [source] };
      const expected = painted((at) => formula(at, values));
      const picture = await drawEffect((options) => translate(name, options), state);
      expectClose(picture, expected, effectTolerance);
    }),
  );

const noiseFile = "core-image/SimplexNoise.ci.metallib";

describeCorpus(noiseFile, (translate) => {
  /** Ken Perlin's permutation, which LLVM's bitstream holds at some bit of the file. */
  function permutation() {
    const bytes = readCorpus(noiseFile);
    for (const shift of times(8, (bit) => bit)) {
      const moved = Buffer.from(bytes.map((byte, at) => (byte | (bytes[at + 1] << 8)) >> shift));
      const start = moved.indexOf(Uint8Array.of(151, 160, 137, 91, 90, 15));
      if (start >= 0) return moved.subarray(start, start + 256);
    }
    throw new Error("the library does not hold the permutation");
  }

  const [low, high] = [
    [0, 0.25, 1, 1],
    [1, 0.5, 0, 0.5],
  ];
  const offset = [3.1, -7.3, 0.4];
  const [zoom, contrast] = [4.7, 1.5];
  function shade(noise) {
    const value = (noise + 1) / 2;
    const share = 1 / (1 + (value / (1 - value)) ** -contrast);
    return low.map((channel, lane) => channel + (high[lane] - channel) * share);
  }

  // The library names no argument.
  function drawn(name, ...more) {
    const list = [low, high, ...offset, zoom, contrast, ...more];
    const values = Object.fromEntries(list.map((value, at) => [`argument${at}`, value]));
    return drawEffect((options) => translate(name, options), { values });
  }

  test("SimplexNoise3D", async () => {
    const table = permutation();
    const expected = painted(([x, y]) =>
      shade(simplexNoise(table, [x / zoom + offset[0], y / zoom + offset[1], offset[2]])),
    );
    expectClose(await drawn("SimplexNoise3D"), expected, { absolute: 1e-4 });
  });

  test("FractalNoise3D", async () => {
    const table = permutation();
    const [octaves, frequency, amplitude, lacunarity, persistence] = [3, 0.9, 1, 2.1, 0.5];
    const weights = times(octaves, (octave) => amplitude * persistence ** octave);
    const total = weights.reduce((sum, weight) => sum + weight);
    const expected = painted((at) => {
      const point = [...at, 0].map((value, axis) => (value + offset[axis]) / zoom);
      const octave = (index) =>
        simplexNoise(
          table,
          point.map((value) => value * frequency * lacunarity ** index),
        );
      return shade(weights.reduce((sum, weight, index) => sum + weight * octave(index), 0) / total);
    });
    const picture = await drawn(
      "FractalNoise3D",
      octaves,
      frequency,
      amplitude,
      lacunarity,
      persistence,
    );
    expectClose(picture, expected, { absolute: 1e-4 });
  });

  test("its helpers are no kernels", () => {
    expect(() => translate("_ZN12SimplexNoise5noiseEfff")).toThrow(/not-an-entry-point/);
  });
});
