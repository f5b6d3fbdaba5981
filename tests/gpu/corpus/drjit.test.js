import { describe, test } from "@jest/globals";
import { expectClose } from "../support/compare.js";
import { describeCorpus } from "../support/corpus.js";
import { dispatch } from "../support/harness.js";
import { seeded, times } from "../support/random.js";
import { pack, packStruct, unpack, zeros } from "../support/types.js";

const unsigned = (bits) => (random) => random.bigint(0n, 2n ** BigInt(bits) - 1n);
const signed = (bits) => (random) => BigInt.asIntN(bits, unsigned(bits)(random));

/** Scans each block of `values` by itself. */
function scan(values, blockSize, combine, identity, { exclusive, reverse }) {
  return times(Math.ceil(values.length / blockSize), (block) => {
    const items = values.slice(block * blockSize, (block + 1) * blockSize);
    let total = identity;
    const results = (reverse ? items.toReversed() : items).map((item) => {
      const before = total;
      total = combine(total, item);
      return exclusive ? before : total;
    });
    return reverse ? results.toReversed() : results;
  }).flat();
}

describeCorpus("drjit/metal_kernels.metallib", (translate) => {
  /** The kernels find their arrays through addresses, the first members of their one argument. */
  function launch(kernel, arrays, fields, threadgroupSize, threadgroups) {
    const params = packStruct(kernel, 0, fields);
    const pointers = arrays.map((to, index) => ({
      at: new DataView(params.buffer, 8 * index),
      to,
    }));
    return dispatch(kernel, { buffers: [params], pointers, threadgroupSize, threadgroups });
  }

  describe.each([
    ["add_u32", "uint", unsigned(32), (a, b) => BigInt.asUintN(32, a + b), 0n],
    ["add_u64", "ulong", unsigned(64), (a, b) => BigInt.asUintN(64, a + b), 0n],
    [
      "mul_u32",
      "uint",
      (random) => unsigned(32)(random) | 1n,
      (a, b) => BigInt.asUintN(32, a * b),
      1n,
    ],
    ["max_i32", "int", signed(32), (a, b) => (a > b ? a : b), -(2n ** 31n)],
    ["min_i64", "long", signed(64), (a, b) => (a < b ? a : b), 2n ** 63n - 1n],
    ["add_f32", "float", (random) => BigInt(random.int(-1000, 1000)), (a, b) => a + b, 0n],
  ])("%s", (operation, type, make, combine, identity) => {
    // Reduces each chunk, scans those totals, then scans each chunk from its total.
    test.each([
      { exclusive: false, reverse: false },
      { exclusive: true, reverse: true },
    ])("scans blocks of several chunks: %j", async (direction) => {
      const [size, blockSize, chunkSize, chunks, blocks] = [2900, 1300, 512, 3, 3];
      const random = seeded(1);
      const values = times(size, () => make(random));
      const [input, output] = [pack(type, values), zeros(type, size)];
      const [totals, prefixes] = times(2, () => zeros(type, blocks * chunks));
      const [reduce, prefix] = ["reduce", "prefix_reduce"].map((stem) =>
        translate(`block_${stem}_${operation}`),
      );
      const shape = {
        size,
        block_size: blockSize,
        chunk_size: chunkSize,
        chunks_per_block: chunks,
      };
      const ofTotals = {
        size: blocks * chunks,
        block_size: chunks,
        chunk_size: 4,
        chunks_per_block: 1,
      };

      await launch(reduce, [input, totals], shape, 128, [chunks, blocks]);
      await launch(prefix, [totals, prefixes], { ...ofTotals, ...direction, exclusive: true }, 32, [
        1,
        blocks,
      ]);
      await launch(prefix, [input, output, prefixes], { ...shape, ...direction }, 128, [
        chunks,
        blocks,
      ]);
      expectClose(
        unpack(type, output).map(BigInt),
        scan(values, blockSize, combine, identity, direction),
        {},
      );
    });
  });
});
