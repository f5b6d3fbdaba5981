import { uniformBigInt } from "pure-rand/distribution/uniformBigInt";
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Ranges include both ends. */
export function seeded(seed) {
  const generator = mersenne(seed);
  const int = (low, high) => uniformInt(generator, low, high);
  const real = (low, high) => low + (high - low) * uniformFloat64(generator);
  return {
    int,
    real,
    bigint: (low, high) => uniformBigInt(generator, low, high),
    word: () => int(0, 0xffffffff),
    chance: (probability) => real(0, 1) < probability,
    pick: (items) => items[int(0, items.length - 1)],
    bytes: (count) => Uint8Array.from(times(count, () => int(0, 255))),
    floats: (count, limit = 1) => Float32Array.from(times(count, () => real(-limit, limit))),
  };
}
