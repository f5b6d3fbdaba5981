import { test } from "@jest/globals";
import { airModule } from "../support/air.js";
import { expectClose } from "../support/compare.js";
import { describeCorpus, readCorpus } from "../support/corpus.js";
import { dispatch } from "../support/harness.js";
import { input, opaqueInput } from "../support/effects.js";
import { tableWords } from "../support/linking.js";
import { seeded, times } from "../support/random.js";
import { translator } from "../support/translate.js";
import { pack, packStruct, unpack } from "../support/types.js";
import { multiplyByTransposed, transpose } from "./mathematics.js";

/**
 * A times B, each stored as it is (`n`) or transposed (`t`). The entries are -1, 0 and 1, so the
 * product is exact in every type and order of summation.
 */
function product(type, [M, N, K], [layoutA, layoutB]) {
  const random = seeded(1);
  const matrix = (rows, columns) => times(rows, () => times(columns, () => random.int(-1, 1)));
  const stored = (values, layout) =>
    pack(type, (layout === "t" ? transpose(values) : values).flat());
  const [a, b, c] = [matrix(M, K), matrix(K, N), pack(type, Array(M * N).fill(NaN))];
  return {
    buffers: [stored(a, layoutA), stored(b, layoutB), c],
    check: (activate = (value) => value) =>
      expectClose(unpack(type, c), multiplyByTransposed(a, transpose(b)).flat().map(activate), {}),
  };
}

describeCorpus("candle/steel_gemm.metallib", (translate) => {
  test.each([
    ["float32", "nn", [64, 64, 48], [32, 32]],
    ["float32", "nt", [45, 70, 37], [32, 32]],
    ["float16", "tn", [70, 45, 32], [64, 32]],
    ["bfloat16", "tt", [64, 128, 21], [64, 64]],
  ])("%s, %s, of %j in tiles of %j", async (suffix, layouts, [M, N, K], [tileM, tileN]) => {
    const type = { float32: "float", float16: "half", bfloat16: "bfloat" }[suffix];
    const aligned = (rest) => (rest === 0 ? "taligned" : "naligned");
    const kernel = translate(
      `steel_gemm_${layouts}_${suffix}_${suffix}_bm${tileM}_bn${tileN}_bk16_wm2_wn2` +
        `_MN_${aligned((M % tileM) + (N % tileN))}_K_${aligned(K % 16)}`,
    );
    const { buffers, check } = product(type, [M, N, K], layouts);
    const [across, down] = [Math.ceil(N / tileN), Math.ceil(M / tileM)];
    const params = packStruct(kernel, 3, {
      ...{ M, N, K, lda: layouts[0] === "t" ? M : K, ldb: layouts[1] === "t" ? K : N, ldc: N },
      ...{ tiles_n: across, tiles_m: down, gemm_k_iterations_aligned: Math.floor(K / 16) },
    });
    await dispatch(kernel, {
      buffers: [...buffers, params],
      threadgroupSize: [32, 2, 2],
      threadgroups: [across, down],
    });
    check();
  });
});

/** The kernels that take their shape as function constants, in tiles of 32 by 32. */
function tiledGemm(cases, moreConstants, threadgroupSize = 128) {
  return (translate) =>
    test.each(cases)("%s, %s, of %j", async (name, layouts, [M, N, K]) => {
      const constants = {
        M,
        N,
        K,
        A_trans: layouts[0] === "t",
        B_trans: layouts[1] === "t",
        batched: false,
        ...moreConstants,
      };
      const { buffers, check } = product(name === "sgemm" ? "float" : "half", [M, N, K], layouts);
      await dispatch(translate(name, { constants, unsetConstants: "undefined" }), {
        buffers,
        threadgroupSize,
        threadgroups: [Math.ceil(N / 32), Math.ceil(M / 32)],
        threadgroupMemory: { 0: 8192 },
      });
      check();
    });
}

const shapes = [
  ["sgemm", "nn", [64, 64, 64]],
  ["sgemm", "nt", [45, 70, 37]],
  ["hgemm", "tn", [40, 33, 50]],
];

const flashAttention = "candle/libMetalFlashAttention.metallib";
const tiles = { alpha: 1, beta: 0, M_simd: 16, N_simd: 16, K_simd: 32, M_splits: 2, N_splits: 2 };

describeCorpus(flashAttention, tiledGemm(shapes, { ...tiles, fused_activation: false }));

/** Takes a lane's first place in the tile, from which it has a pair in each of four matrices. */
const activation = (name, change) => ({
  stage: "visible",
  name,
  args: [
    opaqueInput("own", "float", "ptr addrspace(3)"),
    opaqueInput("d", "void", "ptr addrspace(1)"),
    ...[input("z", "uint"), input("origin", "uint2"), input("tile", "ushort2")],
    input("lane", "ushort"),
  ],
  body: `${[0, 1, 8, 9, 256, 257, 264, 265]
    .map(
      (at) => `%p${at} = getelementptr float, ptr addrspace(3) %own, i32 ${at}
        %x${at} = load float, ptr addrspace(3) %p${at}
        %y${at} = ${change(`%x${at}`)}
        store float %y${at}, ptr addrspace(3) %p${at}`,
    )
    .join("\n")}
    ret void`,
});

describeCorpus(flashAttention, () => {
  const functions = [
    activation("square", (x) => `fmul float ${x}, ${x}`),
    activation("shift", (x) => `fadd float ${x}, 0.5`),
  ];

  test.each([
    ["square", (x) => x * x],
    ["shift", (x) => x + 0.5],
  ])("sgemm calls the activation %s through its table", async (name, activate) => {
    const libraries = [airModule({ functions })];
    const shape = { M: 64, N: 32, K: 64, A_trans: false, B_trans: false, batched: false };
    const kernel = translator.open(readCorpus(flashAttention), { libraries }).translate("sgemm", {
      constants: { ...shape, ...tiles, fused_activation: true },
      unsetConstants: "undefined",
    });
    const { buffers, check } = product("float", [64, 32, 64], "nn");
    await dispatch(kernel, {
      buffers: { ...buffers, 11: tableWords(kernel, [name]) },
      threadgroupSize: 128,
      threadgroups: [1, 2],
      threadgroupMemory: { 0: 8192 },
    });
    check(activate);
  });
});

// This library's own code is right only for half, with asynchronous copies, in tiles that span N
// and K.
describeCorpus(
  "candle/candle.metallib",
  tiledGemm([["hgemm", "nn", [64, 32, 32]]], { prefer_async_copy: true, ideal_grouping: true }, 32),
);
