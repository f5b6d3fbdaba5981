/** The bits of the nearest 16-bit float with so many bits of fraction, with ties to even. */
export function shortFloatBits(value: number, fractionBits: 7 | 10): number {
  const one = 2 ** fractionBits;
  const infinity = 0x8000 - one;
  if (Number.isNaN(value)) return infinity + one / 2;
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
  const magnitude = Math.abs(value);
  if (magnitude === Infinity) return sign | infinity;

  const leastExponent = 2 - 2 ** (14 - fractionBits);
  // Where the logarithm is off by one, the value rounds to a power of two either way.
  const exponent = Math.max(Math.floor(Math.log2(magnitude)), leastExponent);
  const steps = magnitude * 2 ** (fractionBits - exponent);
  const rounded = steps % 1 === 0.5 ? 2 * Math.round(steps / 2) : Math.round(steps);
  return sign | Math.min((exponent - leastExponent) * one + rounded, infinity);
}
