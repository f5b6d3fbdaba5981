/** The bits of a `constexpr` sampler. */
export function samplerWord({
  address = "edge",
  linear,
  bicubic,
  mip = "none",
  pixel,
  border = 0,
  less,
}) {
  const mode = BigInt(["zero", "edge", "repeat", "mirror"].indexOf(address));
  const fields = [
    ...[0n, 3n, 6n].map((shift) => mode << shift),
    ...[9n, 11n].map((shift) => (bicubic ? 2n : linear ? 1n : 0n) << shift),
    BigInt(["none", "nearest", "linear"].indexOf(mip)) << 13n,
    pixel ? 1n << 15n : 0n,
    ((less ? 1n : 8n) << 16n) | (0x7bffn << 40n) | (BigInt(border) << 56n),
  ];
  return fields.reduce((word, field) => word | field);
}

/** The operand for such a sampler, in the form of early AIR, which needs no global. */
export const samplerOperand = (state) =>
  `ptr addrspace(2) inttoptr (i64 ${samplerWord(state)} to ptr addrspace(2))`;
