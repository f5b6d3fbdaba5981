/** ggml's quantised blocks: their size, where their half-precision scales lie, and each weight. */
import { times } from "../support/random.js";
import { pack, unpack } from "../support/types.js";

const signed = (byte) => (byte << 24) >> 24;
const bits = (byte, start, count) => (byte >> start) & ((1 << count) - 1);

export const formats = {
  q4_0: {
    ...{ weights: 32, bytes: 18, scalesAt: [0], limit: 1 / 8 },
    weight: (block, [scale], i) => scale * (bits(block[2 + (i % 16)], 4 * (i >> 4), 4) - 8),
  },
  q8_0: {
    ...{ weights: 32, bytes: 34, scalesAt: [0], limit: 1 / 128 },
    weight: (block, [scale], i) => scale * signed(block[2 + i]),
  },
  // Eight runs of 32, each with a 6-bit factor and a 6-bit offset spread over bytes 4 to 15.
  q4_K: {
    ...{ weights: 256, bytes: 144, scalesAt: [0, 2], limit: 1 / 512 },
    weight(block, [scale, offsetScale], i) {
      const run = i >> 5;
      const [factor, offset] = [0, 4].map((shift) =>
        run < 4
          ? bits(block[4 + run + shift], 0, 6)
          : bits(block[8 + run], shift, 4) | (bits(block[run + shift], 6, 2) << 4),
      );
      const quant = bits(block[16 + 32 * (run >> 1) + (i % 32)], 4 * (run % 2), 4);
      return scale * factor * quant - offsetScale * offset;
    },
  },
  // The low four bits of each weight, then the high two, then a signed factor for each 16.
  q6_K: {
    ...{ weights: 256, bytes: 210, scalesAt: [208], limit: 1 / 4096 },
    weight(block, [scale], i) {
      const [half, quarter] = [i >> 7, (i >> 5) % 4];
      const low = bits(block[64 * half + (i % 64)], 4 * (quarter >> 1), 4);
      const high = bits(block[128 + 32 * half + (i % 32)], 2 * quarter, 2);
      return scale * signed(block[192 + (i >> 4)]) * (low + 16 * high - 32);
    },
  },
};

/** Random blocks, and the matrix that they stand for. */
export function randomQuantised(random, format, rows, columns) {
  const rowBytes = (columns / format.weights) * format.bytes;
  const data = random.bytes(rows * rowBytes);
  const matrix = times(rows, (row) =>
    times(columns / format.weights, (index) => {
      const block = data.subarray(row * rowBytes + index * format.bytes);
      const scales = format.scalesAt.map((offset) => {
        const half = pack("half", [random.real(format.limit / 4, format.limit)]);
        block.set(new Uint8Array(half.buffer), offset);
        return unpack("half", half)[0];
      });
      return times(format.weights, (i) => format.weight(block, scales, i));
    }).flat(),
  );
  return { data, rowBytes, matrix };
}
