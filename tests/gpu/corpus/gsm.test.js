import { test } from "@jest/globals";
import { expectClose } from "../support/compare.js";
import { describeCorpus } from "../support/corpus.js";
import { dispatch } from "../support/harness.js";
import { seeded, times } from "../support/random.js";
import { packStruct } from "../support/types.js";

const [count, padded, groups, buckets] = [2500, 3072, 3, 256];

/** A byte a pass: count each threadgroup's digits, scan the counts, and scatter. */
function radixSort(names, headerFields) {
  return (translate) =>
    test("the radix sort orders 32-bit keys, and equal ones stay in order", async () => {
      const [histogram, sumBlocks, scanSums, addOffsets, scatter] = names.map((name) =>
        translate(name),
      );
      const random = seeded(1);
      // The depth sort takes a key of all ones as padding.
      const distinct = [0, 0xfffffffe, ...times(900, random.word)];
      const original = times(count, () => random.pick(distinct));
      let [keys, payload, nextKeys, nextPayload] = times(4, () => new Uint32Array(padded));
      keys.set(original);
      payload.set(times(count, (index) => index));

      const header = packStruct(histogram, 4, headerFields);
      const [counts, offsets] = times(2, () => new Uint32Array(groups * buckets));
      const sums = new Uint32Array(groups);
      const run = (kernel, buffers, threadgroups = groups) =>
        dispatch(kernel, {
          buffers,
          threadgroups,
          threadgroupSize: 256,
          threadgroupMemory: { 0: 1024 },
        });
      for (const digit of times(4, (index) => Uint32Array.of(index))) {
        await run(histogram, { 0: keys, 1: counts, 3: digit, 4: header });
        await run(sumBlocks, [counts, sums, header]);
        await run(scanSums, [sums, header], 1);
        await run(addOffsets, [counts, sums, offsets, header]);
        await run(scatter, {
          ...[nextKeys, keys, nextPayload, payload],
          5: offsets,
          6: digit,
          7: header,
        });
        [keys, payload, nextKeys, nextPayload] = [nextKeys, nextPayload, keys, payload];
      }

      const order = times(count, (index) => index).sort((a, b) => original[a] - original[b]);
      expectClose(
        keys.subarray(0, count),
        order.map((index) => original[index]),
        {},
      );
      expectClose(payload.subarray(0, count), order, {});
    });
}

describeCorpus(
  "gsm/GlobalShaders.metallib",
  radixSort(
    ["Histogram", "ScanBlocks", "ExclusiveScan", "ApplyScanOffsets", "Scatter"].map(
      (step) => `radix${step}Kernel`,
    ),
    { totalAssignments: count, maxCapacity: padded, paddedCount: padded },
  ),
);

describeCorpus(
  "gsm/DepthFirstShaders.metallib",
  radixSort(
    [
      "HistogramKernel32",
      "ScanBlocksKernel",
      "ExclusiveScanKernel",
      "ApplyOffsetsKernel",
      "ScatterKernel32",
    ].map((step) => `depthSort${step}`),
    { visibleCount: count, paddedVisibleCount: padded },
  ),
);
