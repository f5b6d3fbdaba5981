import { test } from "@jest/globals";
import { expectClose } from "../support/compare.js";
import { describeCorpus } from "../support/corpus.js";
import { dispatch } from "../support/harness.js";
import { seeded, times } from "../support/random.js";
import { pack, packStruct, unpack, zeros } from "../support/types.js";
import { sum } from "./mathematics.js";

/** Multiples of 1/4, so that every sum here is exact even as a half. */
const quarters = (random, count) => times(count, () => random.int(-4, 4) / 4);

/** The library is built for either float or half. */
const elementOf = ({ reflection }) =>
  reflection.bindings.find(({ metalIndex }) => metalIndex === 0).layout.type.replace(/\d$/, "");

/** `inner` and `columns` are what the library calls those two sizes of a product. */
function knownAnswers(translate, { batches, inner, columns }) {
  test("matmul_common multiplies a batch of matrices by one matrix", async () => {
    const [M, N, K] = [7, 19, 10];
    const random = seeded(1);
    const [a, b] = [quarters(random, batches * M * N), quarters(random, N * K)];
    const kernel = translate("matmul_common");
    const type = elementOf(kernel);
    const c = zeros(type, batches * M * K);
    const params = packStruct(kernel, 3, {
      batch_a: batches,
      batch_b: 1,
      batch_c: batches,
      M,
      [inner]: N,
      [columns]: K,
    });
    await dispatch(kernel, {
      buffers: [pack(type, a), pack(type, b), c, params],
      threadgroupSize: [4, 4],
      threadgroups: [3, 2, batches],
    });
    const expected = times(batches * M * K, (index) =>
      sum(N, (n) => a[Math.floor(index / K) * N + n] * b[n * K + (index % K)]),
    );
    expectClose(unpack(type, c), expected, {});
  });

  test("convolution_common_4x convolves with padding, stride, dilation, bias and ReLU", async () => {
    const [inputs, outputs, width, height, outWidth, outHeight] = [8, 12, 11, 9, 6, 9];
    const taps = {
      kernel_x: 3,
      kernel_y: 3,
      stride_x: 2,
      stride_y: 1,
      pad_x: 1,
      pad_y: 2,
      dilation_x: 1,
      dilation_y: 2,
    };
    const random = seeded(2);
    const image = times(inputs, () => times(height, () => quarters(random, width)));
    const weights = times(outputs, () => times(inputs, () => quarters(random, 9)));
    const bias = quarters(random, outputs);
    const convolved = (output, y, x) => {
      const term = (input, tap) => {
        const row =
          image[input][y * taps.stride_y - taps.pad_y + Math.floor(tap / 3) * taps.dilation_y];
        return (
          weights[output][input][tap] *
          (row?.[x * taps.stride_x - taps.pad_x + (tap % 3) * taps.dilation_x] ?? 0)
        );
      };
      return Math.max(bias[output] + sum(inputs, (input) => sum(9, (tap) => term(input, tap))), 0);
    };

    // Channels are stored in slices of four, and weights as 4 by 4 blocks of output and input.
    const sliced = (channels, rows, columns, value) =>
      times(channels / 4, (slice) =>
        times(rows, (y) =>
          times(columns, (x) => times(4, (lane) => value(4 * slice + lane, y, x))),
        ),
      ).flat(3);
    const blocks = times(outputs / 4, (o) =>
      times(inputs / 4, (i) =>
        times(9, (tap) =>
          times(16, (lane) => weights[4 * o + (lane >> 2)][4 * i + (lane & 3)][tap]),
        ),
      ),
    ).flat(3);

    const kernel = translate("convolution_common_4x");
    const type = elementOf(kernel);
    const result = zeros(type, outputs * outHeight * outWidth);
    const params = packStruct(kernel, 2, {
      ...taps,
      ...{
        input_width: width,
        input_height: height,
        input_size: width * height,
        input_slice: inputs / 4,
      },
      ...{
        output_width: outWidth,
        output_height: outHeight,
        output_size: outWidth * outHeight,
        output_slice: outputs / 4,
      },
      ...{ kernel_size: 9, has_bias: 1, activation: 1 },
    });
    const input = pack(
      type,
      sliced(inputs, height, width, (channel, y, x) => image[channel][y][x]),
    );
    await dispatch(kernel, {
      buffers: [input, result, params, pack(type, blocks), pack(type, bias)],
      threadgroupSize: [4, 4],
      threadgroups: [2, 3, outputs / 4],
    });
    expectClose(unpack(type, result), sliced(outputs, outHeight, outWidth, convolved), {});
  });
}

// The iOS library's own code writes every batch's product to the same place.
describeCorpus("tnn/tnn.ios.metallib", (translate) =>
  knownAnswers(translate, { batches: 1, inner: "K", columns: "N" }),
);
describeCorpus("tnn/tnn.macos.metallib", (translate) =>
  knownAnswers(translate, { batches: 2, inner: "N", columns: "K" }),
);
