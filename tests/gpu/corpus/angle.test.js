import { test } from "@jest/globals";
import { expectClose } from "../support/compare.js";
import { describeCorpus } from "../support/corpus.js";
import { dispatch } from "../support/harness.js";
import { seeded, times } from "../support/random.js";
import { packStruct } from "../support/types.js";

/** Averages blocks of two texels on each axis of `size`, in each of the slices that follow it. */
function halve(data, size) {
  const [width, height, depth = 1] = size;
  const block = 2 ** size.length;
  const result = new Float32Array(data.length / block);
  data.forEach((value, index) => {
    const texel = index >> 2;
    const [x, row] = [texel % width, Math.floor(texel / width)];
    const [y, z] = [row % height, Math.floor(row / height)];
    const place = ((depth > 1 ? z >> 1 : z) * (height / 2) + (y >> 1)) * (width / 2) + (x >> 1);
    result[4 * place + (index & 3)] += value / block;
  });
  return result;
}

const generators = [
  ["generate3DMipmaps", "3d", [32, 16, 16], 1],
  ["generate2DMipmaps", "2d", [32, 16], 1],
  ["generate2DArrayMipmaps", "2d", [16, 32], 3],
  ["generateCubeMipmaps", "cube", [16, 16], 1],
];
const count = 4;

for (const [file, own] of [
  ["default_2_1_tvos", generators],
  ["default_2_1_debug_mac", generators.slice(0, 1)],
])
  describeCorpus(`angle/${file}.metallib`, (translate) => {
    test.each(own)(
      "%s averages each level into the next",
      async (name, dimension, size, layers) => {
        const slices = dimension === "cube" ? 6 : layers;
        const sizeAt = (level) => size.map((extent) => extent >> level);
        const floatsAt = (level) => sizeAt(level).reduce((all, extent) => all * extent, 4 * slices);
        const textures = times(count + 1, (level) => ({
          format: "rgba32Float",
          dimension,
          size: sizeAt(level),
          layers,
          levels: level === 0 ? 2 : 1,
          data: new Float32Array(floatsAt(level) + (level === 0 ? floatsAt(1) : 0)),
        }));
        let expected = seeded(1).floats(floatsAt(0));
        textures[0].data.set(expected);
        const kernel = translate(name);
        await dispatch(kernel, {
          buffers: [packStruct(kernel, 0, { numMipLevelsToGen: count })],
          textures,
          threadgroupSize: [8, 8, dimension === "3d" ? 8 : 1],
          threads: [...sizeAt(1), slices].slice(0, 3),
        });
        for (let level = 1; level <= count; level++) {
          expected = halve(expected, sizeAt(level - 1));
          expectClose(textures[level].data, expected, { absolute: 1e-5 });
        }
      },
    );
  });
