import { seeded } from "../../gpu/support/random.js";

/** Random numbers that repeat after an odd period, as millions would take long to draw. */
export function filled(ArrayType, count, draw) {
  const random = seeded(count);
  const period = ArrayType.from({ length: 65_521 }, () => draw(random));
  return new ArrayType(count).map((_, index) => period[index % period.length]);
}

export const floats = (count) => filled(Float32Array, count, (random) => random.real(-1, 1));
