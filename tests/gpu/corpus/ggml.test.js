import { describe, test } from "@jest/globals";
import { expectClose } from "../support/compare.js";
import { describeCorpus } from "../support/corpus.js";
import { dispatch } from "../support/harness.js";
import { seeded, times } from "../support/random.js";
import { pack, packStruct } from "../support/types.js";
import { formats, randomQuantised } from "./ggml-formats.js";
import {
  attention,
  causal,
  dot,
  layerNorm,
  multiplyByTransposed,
  randomMatrix,
  rmsNorm,
  softmax,
  transpose,
} from "./mathematics.js";

const unwritten = (count) => new Float32Array(count).fill(NaN);
const oneFloatALane = { 0: 128 };

describeCorpus("ggml/ggml-llama.metallib", (translate) => {
  test.each([
    ["soft_max_f32", 77, 32, null],
    ["soft_max_f32", 301, 128, "float"],
    ["soft_max_f32_4", 600, 64, null],
    ["soft_max_f16_4", 600, 128, "half"],
  ])(
    "%s of %i columns on %i threads, with a mask of %s",
    async (name, columns, threads, maskType) => {
      const [rows, heads, scale, random] = [3, 2, 0.5, seeded(1)];
      const scores = randomMatrix(random, "float", heads * rows, columns, 8);
      const mask = randomMatrix(random, "half", rows, columns).map((row) =>
        row.map((value) => (!maskType ? 0 : value < -0.5 ? -Infinity : value)),
      );
      const kernel = translate(`kernel_${name}`);
      const [input, output] = [pack("float", scores.flat()), unwritten(heads * rows * columns)];
      const args = packStruct(kernel, 3, { ne00: columns, ne01: rows, ne02: heads, scale });
      await dispatch(kernel, {
        // The input in the mask's slot means that there is no mask.
        buffers: [input, maskType ? pack(maskType, mask.flat()) : input, output, args],
        ...{
          threadgroupSize: threads,
          threadgroups: heads * rows,
          threadgroupMemory: oneFloatALane,
        },
      });
      const expected = scores.flatMap((row, index) =>
        softmax(row.map((score, column) => score * scale + mask[index % rows][column])),
      );
      expectClose(output, expected, { relative: 1e-5 });
    },
  );

  const epsilon = 1e-3;
  test.each([
    ["norm", (row) => layerNorm(row, epsilon)],
    ["rms_norm", (row) => rmsNorm(row, epsilon)],
    ["l2_norm", (row) => row.map((value) => value / Math.sqrt(dot(row, row)))],
  ])("%s", async (name, normalize) => {
    const [rows, columns] = [3, 1000];
    const input = randomMatrix(seeded(2), "float", rows, columns, 3);
    const kernel = translate(`kernel_${name}`);
    const output = unwritten(rows * columns);
    const args = packStruct(kernel, 0, {
      ne00: columns,
      ne00_4: columns / 4,
      nb01: 4 * columns,
      eps: epsilon,
    });
    await dispatch(kernel, {
      buffers: [args, pack("float", input.flat()), output],
      ...{ threadgroupSize: 128, threadgroups: rows, threadgroupMemory: oneFloatALane },
    });
    expectClose(output, input.flatMap(normalize), { absolute: 1e-6, relative: 1e-5 });
  });

  test("group_norm", async () => {
    const [groups, shape] = [3, { ne00: 7, ne01: 5, ne02: 6 }];
    const input = randomMatrix(seeded(3), "float", groups, 70, 3);
    const kernel = translate("kernel_group_norm");
    const output = unwritten(groups * 70);
    const args = packStruct(kernel, 2, { ...shape, n_groups: groups, eps: epsilon });
    await dispatch(kernel, {
      buffers: [pack("float", input.flat()), output, args],
      ...{ threadgroupSize: 32, threadgroups: groups, threadgroupMemory: oneFloatALane },
    });
    const expected = input.flatMap((group) => layerNorm(group, epsilon));
    expectClose(output, expected, { absolute: 1e-6, relative: 1e-5 });
  });

  describe.each([
    ["q4_0", 8, 2],
    ["q8_0", 8, 2],
    ["q4_K", 4, 1],
    ["q6_K", 2, 2],
  ])("%s weights", (format, rowsAThreadgroup, simdgroups) => {
    /** Multiplies `rows` by 768 weights with `count` vectors. */
    async function multiply(name, rows, count, moreArgs, grid, absolute) {
      const [columns, random] = [768, seeded(4)];
      const { data, rowBytes, matrix } = randomQuantised(random, formats[format], rows, columns);
      const vectors = randomMatrix(random, "float", count, columns);
      const kernel = translate(name);
      const output = unwritten(count * rows);
      const args = packStruct(kernel, 0, {
        ...{ ne00: columns, ne02: 1, nb01: rowBytes, ne12: 1, nb10: 4, nb11: 4 * columns },
        ...{ ne0: rows, ne1: count, r2: 1, r3: 1, ...moreArgs },
      });
      await dispatch(kernel, {
        buffers: [args, data, pack("float", vectors.flat()), output],
        ...grid,
      });
      expectClose(output, multiplyByTransposed(vectors, matrix).flat(), { absolute });
    }

    test("times a vector", () => {
      const grid = { threadgroupSize: [32, simdgroups], threadgroups: [16 / rowsAThreadgroup, 2] };
      return multiply(
        `kernel_mul_mv_${format}_f32`,
        16,
        2,
        { ne01: 16, ne10: 768, ne11: 2 },
        grid,
        1e-4,
      );
    });

    // These two round each weight to a half on the way.
    test("times a few vectors", () => {
      const args = { ne01: 10, ne10: 768, ne11: 3, nsg: 2, nxpsg: 16, r1ptg: 3 };
      const grid = { threadgroupSize: [32, 2], threadgroups: 3 };
      return multiply(`kernel_mul_mv_ext_${format}_f32_r1_3`, 10, 3, args, grid, 2e-2);
    });

    test("times a matrix", () => {
      const grid = { threadgroupSize: 128, threadgroups: [2, 2], threadgroupMemory: { 0: 8192 } };
      return multiply(`kernel_mul_mm_${format}_f32`, 70, 35, {}, grid, 2e-2);
    });
  });

  test.each([
    ["flash_attn_ext_f16_h64", 64, 11, 8, true],
    ["flash_attn_ext_f16_h80", 80, 8, 8, false],
    ["flash_attn_ext_vec_f16_h128", 128, 2, 1, true],
  ])("%s", async (name, width, queryCount, queriesAThreadgroup, masked) => {
    const [heads, keyCount, scale, random] = [2, 96, 0.25, seeded(5)];
    const queries = times(heads, () => randomMatrix(random, "half", queryCount, width, 2));
    const [keys, values] = times(2, () => randomMatrix(random, "half", keyCount, width));
    // Some blocks of 32 keys are hidden from every query, which the kernel tests for.
    const bias = masked ? causal(queryCount, 50) : () => 0;
    const mask = times(32, (query) =>
      times(keyCount, (key) => (query < queryCount ? bias(query, key) : -Infinity)),
    );

    const kernel = translate(`kernel_${name}`);
    const [q, output] = [pack("float", queries.flat(2)), unwritten(queryCount * heads * width)];
    const args = packStruct(kernel, 0, {
      ...{ ne01: queryCount, ne02: heads, ne03: 1, nb01: 4 * width, nb02: 4 * width * queryCount },
      ...{ ne11: keyCount, ne_12_2: 1, ne_12_3: 1, nb_12_1: 2 * width, nb31: 2 * keyCount },
      ...{ ne1: heads, ne2: queryCount, scale },
    });
    await dispatch(kernel, {
      buffers: [
        args,
        q,
        pack("half", keys.flat()),
        pack("half", values.flat()),
        masked ? pack("half", mask.flat()) : q,
        output,
      ],
      threadgroupSize: [32, 2],
      threadgroups: [Math.ceil(queryCount / queriesAThreadgroup), heads],
      threadgroupMemory: { 0: 8192 },
    });
    const expected = queries.map((head) => attention(head, keys, values, scale, bias));
    // The kernels accumulate in halves.
    expectClose(output, transpose(expected).flat(2), { absolute: 5e-3 });
  });
});
