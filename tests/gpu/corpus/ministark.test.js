import { describe, expect, test } from "@jest/globals";
import { describeCorpus } from "../support/corpus.js";
import { dispatch } from "../support/harness.js";
import { seeded, times } from "../support/random.js";

/** A prime field whose elements are stored in Montgomery form, as little-endian 64-bit limbs. */
function field(prime, limbs, generator) {
  const power = (base, exponent) =>
    exponent === 0n
      ? 1n
      : (power((base * base) % prime, exponent / 2n) * (exponent % 2n ? base : 1n)) % prime;
  const radix = 1n << BigInt(64 * limbs);
  return {
    name: `p${prime}_fp`,
    prime,
    bytes: 8 * limbs,
    power,
    rootOfUnity: (order) => power(generator, (prime - 1n) / BigInt(order)),
    random: (random, count) => [
      0n,
      1n,
      prime - 1n,
      ...times(count - 3, () => random.bigint(0n, prime - 1n)),
    ],
    store: (values) =>
      BigUint64Array.from(
        values.flatMap((value) =>
          times(limbs, (limb) => ((value * radix) % prime) >> BigInt(64 * limb)),
        ),
      ),
  };
}

const goldilocks = field(2n ** 64n - 2n ** 32n + 1n, 1, 7n);
const stark = field(2n ** 251n + 17n * 2n ** 192n + 1n, 4, 3n);
const fields = [
  ["64", goldilocks],
  ["252", stark],
];

const reverseBits = (index, count) =>
  parseInt([...index.toString(2).padStart(Math.log2(count), "0")].reverse().join(""), 2);

describeCorpus("ministark/shaders.metallib", (translate) => {
  describe.each([
    ["given", (name, constants, state) => dispatch(translate(name, { constants }), state)],
    ["specialized", (name, constants, state) => dispatch(translate(name), { ...state, constants })],
  ])("with constants %s", (_, run) => {
    test.each(fields)(
      "multiplies in the %s-bit field",
      async (_, { name, prime, random, store }) => {
        const [count, shift, numbers] = [256, 2, seeded(1)];
        const [left, right] = [random(numbers, count), random(numbers, count)];
        const products = store(Array(count).fill(5n));
        await run(
          `mul_into_LHS_${name}_RHS_${name}`,
          { N: count },
          {
            buffers: [products, store(left), store(right), Uint32Array.of(shift)],
            threadgroupSize: 64,
            threads: count,
          },
        );
        expect(products).toEqual(
          store(left.map((value, index) => (value * right[(index + shift) % count]) % prime)),
        );
      },
    );

    test("multiplies in the cubic extension, where x^3 = 2", async () => {
      const { prime, random, store } = goldilocks;
      const [count, numbers, name] = [64, seeded(2), `p${prime}_fq3`];
      const [left, right] = [random(numbers, 3 * count), random(numbers, 3 * count)];
      const expected = Array(3 * count).fill(0n);
      for (let start = 0; start < 3 * count; start += 3)
        for (const i of [0, 1, 2])
          for (const j of [0, 1, 2])
            expected[start + ((i + j) % 3)] +=
              left[start + i] * right[start + j] * (i + j < 3 ? 1n : 2n);
      const values = store(left);
      await run(
        `mul_assign_LHS_${name}_RHS_${name}`,
        { N: count },
        {
          buffers: [values, store(right), Uint32Array.of(0)],
          threadgroupSize: 32,
          threads: count,
        },
      );
      expect(values).toEqual(store(expected));
    });

    test.each(fields)(
      "the FFT evaluates a polynomial in the %s-bit field",
      async (_, { name, prime, bytes, power, rootOfUnity, random, store }) => {
        const [count, tile] = [512, 128];
        const coefficients = random(seeded(3), count);
        const root = rootOfUnity(count);
        const values = store(coefficients);
        const twiddles = store(
          times(count / 2, (index) => power(root, BigInt(reverseBits(index, count / 2)))),
        );
        const state = {
          buffers: [values, twiddles],
          threadgroupSize: tile / 2,
          threads: count / 2,
          threadgroupMemory: { 0: tile * bytes },
        };
        // One pass a stage until a box fits in a threadgroup, then one pass for all the rest.
        for (let boxes = 1; boxes < count / tile; boxes *= 2)
          await run(`fft_single_${name}`, { N: count, NUM_BOXES: boxes }, state);
        await run(
          `fft_multiple_${name}`,
          { N: count, NUM_BOXES: count / tile, THREADGROUP_FFT_SIZE: tile },
          state,
        );
        await run(`bit_reverse_${name}`, { N: count }, { ...state, threads: count });

        const evaluate = (x) =>
          coefficients.reduceRight((sum, coefficient) => (sum * x + coefficient) % prime);
        expect(values).toEqual(
          store(times(count, (index) => evaluate(power(root, BigInt(index))))),
        );
      },
    );
  });
});
