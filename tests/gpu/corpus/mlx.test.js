import { describe, test } from "@jest/globals";
import { expectClose } from "../support/compare.js";
import { describeCorpus } from "../support/corpus.js";
import { dispatch } from "../support/harness.js";
import { seeded, times } from "../support/random.js";
import { pack, packStruct, unpack } from "../support/types.js";
import { attention, causal, dot, layerNorm, randomMatrix, rmsNorm } from "./mathematics.js";

const unwritten = (type, count) => pack(type, Array(count).fill(NaN));
const scalars = (type, ...values) => values.map((value) => pack(type, [value]));

// This library has no softmax and no quantised product of its own.
describeCorpus("mlx/mlx-default.metallib", (translate) => {
  // A narrow result is rounded up to three times, at a magnitude of up to 4.
  describe.each([
    ["float32", "float", 1e-5],
    ["float16", "half", 2 ** -8],
    ["bfloat16", "bfloat", 2 ** -5],
  ])("%s", (suffix, type, absolute) => {
    const [rows, columns, epsilon, random] = [3, 1003, 1e-3, seeded(1)];
    const input = randomMatrix(random, type, rows, columns, 3);
    const [weights, biases] = randomMatrix(random, type, 2, columns);

    test.each([
      ["rms", 256],
      ["rms_looped", 64],
    ])("%s", async (name, threadgroupSize) => {
      const output = unwritten(type, rows * columns);
      await dispatch(translate(name + suffix), {
        buffers: [
          pack(type, input.flat()),
          pack(type, weights),
          output,
          ...scalars("float", epsilon),
          ...scalars("uint", columns, 1),
        ],
        ...{ threadgroupSize, threadgroups: rows },
      });
      const expected = input.flatMap((row) =>
        rmsNorm(row, epsilon).map((value, i) => value * weights[i]),
      );
      expectClose(unpack(type, output), expected, { absolute });
    });

    test.each([
      ["layer_norm", 128],
      ["layer_norm_looped", 64],
    ])("%s", async (name, threadgroupSize) => {
      const output = unwritten(type, rows * columns);
      const arrays = [input.flat(), weights, biases].map((values) => pack(type, values));
      await dispatch(translate(name + suffix), {
        buffers: [
          ...arrays,
          output,
          ...scalars("float", epsilon),
          ...scalars("uint", columns, 1, 1),
        ],
        ...{ threadgroupSize, threadgroups: rows },
      });
      const expected = input.flatMap((row) =>
        layerNorm(row, epsilon).map((value, i) => value * weights[i] + biases[i]),
      );
      expectClose(unpack(type, output), expected, { absolute });
    });
  });

  test.each([
    ["bm4_bn1_sm1_sn32_tm4_tn4", [32, 1, 4], 16],
    ["bm1_bn8_sm1_sn32_tm4_tn4", [32, 8, 1], 4],
  ])("gemv %s", async (shape, threadgroupSize, rowsAThreadgroup) => {
    const [rows, columns] = [37, 1100];
    const [vector, ...matrix] = randomMatrix(seeded(2), "float", rows + 1, columns);
    const output = unwritten("float", rows);
    const [inSize, outSize, stride, batchRank, batches] = scalars(
      "int",
      columns,
      rows,
      columns,
      1,
      1,
    );
    await dispatch(translate(`gemv_float32_${shape}_nc0_axpby0`), {
      buffers: {
        ...{ 0: pack("float", matrix.flat()), 1: pack("float", vector), 3: output },
        ...{ 4: inSize, 5: outSize, 6: stride, 9: batchRank, 10: batches },
        ...{ 11: pack("long", [0]), 12: pack("long", [0]) },
      },
      threadgroupSize,
      threadgroups: Math.ceil(rows / rowsAThreadgroup),
    });
    expectClose(
      unpack("float", output),
      matrix.map((row) => dot(row, vector)),
      { absolute: 1e-4 },
    );
  });

  /** Two query heads that share one head of keys and values. */
  function attentionCase(type, queryCount, keyCount, masking) {
    const [heads, width, scale, random] = [2, 64, 0.25, seeded(3)];
    const queries = times(heads, () => randomMatrix(random, type, queryCount, width, 2));
    const [keys, values] = times(2, () => randomMatrix(random, type, keyCount, width));
    const mask = randomMatrix(random, type, queryCount, keyCount, 3);
    const bias = {
      causal: causal(queryCount, keyCount),
      additive: (query, key) => mask[query][key],
    }[masking];
    return {
      ...{ heads, width, scale, mask: pack(type, mask.flat()) },
      inputs: [queries.flat(), keys, values].map((matrix) => pack(type, matrix.flat())),
      output: unwritten(type, heads * queryCount * width),
      expected: queries.flatMap((head) => attention(head, keys, values, scale, bias)).flat(),
      constants: {
        has_mask: masking === "additive",
        do_causal: masking === "causal",
        has_sinks: false,
      },
    };
  }

  describe.each([
    ["given", (name, constants) => [translate(name, { constants }), {}]],
    ["specialized", (name, constants) => [translate(name), { constants }]],
  ])("with constants %s", (_, prepare) => {
    test.each([
      ["float", "float", "none", 1e-5],
      ["float", "float", "additive", 1e-5],
      ["float16_t", "half", "causal", 1e-3],
    ])("sdpa_vector of %s (%s), mask: %s", async (suffix, type, masking, absolute) => {
      const [queryCount, keyCount] = [2, 75];
      const { heads, width, scale, mask, inputs, output, expected, constants } = attentionCase(
        type,
        queryCount,
        keyCount,
        masking,
      );
      const [kernel, state] = prepare(`sdpa_vector_${suffix}_64_64`, {
        ...constants,
        ...{ query_transposed: false, bool_mask: false, float_mask: constants.has_mask },
      });
      const strides = scalars("ulong", keyCount * width, width, keyCount * width, width);
      const [keyStride, queryStride, headStride] = scalars("int", 1, keyCount, 0);
      await dispatch(kernel, {
        buffers: {
          ...[
            ...inputs,
            output,
            ...scalars("int", heads, keyCount),
            ...strides,
            ...scalars("float", scale),
          ],
          ...(constants.has_mask && { 12: mask, 13: keyStride, 14: queryStride, 15: headStride }),
        },
        ...{ threadgroupSize: 1024, threadgroups: [heads, queryCount], ...state },
      });
      expectClose(unpack(type, output), expected, { absolute });
    });

    test.each([
      ["float32", "float", "additive", 1e-5],
      ["float16", "half", "causal", 2e-3],
    ])("steel_attention of %s (%s), mask: %s", async (suffix, type, masking, absolute) => {
      const [qL, kL] = [40, 75];
      const { heads, width, scale, mask, inputs, output, expected, constants } = attentionCase(
        type,
        qL,
        kL,
        masking,
      );
      const name = `steel_attention_${suffix}_bq32_bk32_bd64_wm4_wn1_mask${suffix}`;
      const [kernel, state] = prepare(name, { ...constants, align_Q: false, align_K: false });
      const strides = (length) => [0, length * width, width];
      const params = packStruct(kernel, 4, {
        ...{ B: 1, H: heads, D: width, qL, kL, gqa_factor: heads, scale, qL_off: kL - qL },
        ...{ NQ: 2, NK: 3, NQ_aligned: 1, NK_aligned: 2, qL_rem: qL % 32, kL_rem: kL % 32 },
        ...{
          Q_strides: strides(qL),
          K_strides: strides(kL),
          V_strides: strides(kL),
          O_strides: strides(qL),
        },
      });
      await dispatch(kernel, {
        buffers: [
          ...inputs,
          output,
          params,
          ...(constants.has_mask ? [pack("long", [0, 0, kL]), mask] : []),
        ],
        ...{ threadgroupSize: [32, 4], threadgroups: [2, heads], ...state },
      });
      expectClose(unpack(type, output), expected, { absolute });
    });
  });
});
