import { describe, expect, test } from "@jest/globals";
import { mslType } from "../support/types.js";
import { apply, call, combinations, mismatches } from "./apply.js";

const min = (a, b) => (a < b ? a : b);
const max = (a, b) => (a > b ? a : b);
const clamp = (value, low, high) => min(max(value, low), high);

describe.each(["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"])(
  "%s",
  (name) => {
    const { llvm, bits, scalar } = mslType(name);
    const signed = scalar.kind === "s";
    const width = BigInt(bits);
    const wrap = (value) => (signed ? BigInt.asIntN : BigInt.asUintN)(bits, BigInt(value));
    const lowest = signed ? -(1n << (width - 1n)) : 0n;
    const highest = wrap(lowest - 1n);
    const top = 1n << (width - 1n);
    const values = [
      0n,
      1n,
      2n,
      7n,
      -1n,
      -2n,
      -100n,
      top,
      top - 1n,
      top + 1n,
      1n << (width / 2n),
      0x9e3779b97f4a7c15n,
    ].map(wrap);
    const binary = (value) => BigInt.asUintN(bits, value).toString(2).padStart(bits, "0");

    const singles = combinations(values);
    const pairs = combinations(values, values);
    const divisible = pairs.filter(([a, b]) => b !== 0n && !(signed && a === lowest && b === -1n));
    const shifts = combinations(values, [0n, 1n, width / 2n, width - 1n]);
    const instruction = (opcode) => `%result = ${opcode} ${llvm} %a, %b`;
    const comparison = (test) =>
      `%is = icmp ${test} ${llvm} %a, %b\n%result = zext i1 %is to ${llvm}`;
    const intrinsic = (stem, arity, ...rest) =>
      call(`${stem}.${llvm}`, Array(arity).fill(name), name, ...rest);
    const air = (stem, arity) => intrinsic(`air.${stem}.${scalar.kind}`, arity);

    const bySign = [
      ["divides", instruction(`${scalar.kind}div`), divisible, (a, b) => a / b],
      ["takes a remainder", instruction(`${scalar.kind}rem`), divisible, (a, b) => a % b],
      ["shifts right", instruction(signed ? "ashr" : "lshr"), shifts, (a, b) => a >> b],
      ["compares with <", comparison(`${scalar.kind}lt`), pairs, (a, b) => a < b],
      ["compares with >=", comparison(`${scalar.kind}ge`), pairs, (a, b) => a >= b],
      [
        "compares three ways",
        intrinsic(`llvm.${scalar.kind}cmp.${llvm}`, 2),
        pairs,
        (a, b) => (a > b) - (a < b),
      ],
      ["min", air("min", 2), pairs, min],
      ["max", intrinsic(`llvm.${scalar.kind}max`, 2), pairs, max],
      [
        "clamp",
        air("clamp", 3),
        combinations(values, values, values).filter(([, low, high]) => low <= high),
        clamp,
      ],
      ["abs", air("abs", 1), singles, (a) => max(a, -a)],
      ["absdiff", air("abs_diff", 2), pairs, (a, b) => max(a - b, b - a)],
      ["mulhi", air("mul_hi", 2), pairs, (a, b) => (a * b) >> width],
      ["hadd", air("hadd", 2), pairs, (a, b) => (a + b) >> 1n],
      ["rhadd", air("rhadd", 2), pairs, (a, b) => (a + b + 1n) >> 1n],
      ["addsat", air("add_sat", 2), pairs, (a, b) => clamp(a + b, lowest, highest)],
      [
        "subsat",
        intrinsic(`llvm.${scalar.kind}sub.sat`, 2),
        pairs,
        (a, b) => clamp(a - b, lowest, highest),
      ],
    ];
    const signless = [
      ["adds", instruction("add"), pairs, (a, b) => a + b],
      ["subtracts", instruction("sub"), pairs, (a, b) => a - b],
      ["multiplies", instruction("mul"), pairs, (a, b) => a * b],
      ["shifts left", instruction("shl"), shifts, (a, b) => a << b],
      ["and", instruction("and"), pairs, (a, b) => a & b],
      ["or", instruction("or"), pairs, (a, b) => a | b],
      ["xor", instruction("xor"), pairs, (a, b) => a ^ b],
      ["clz", intrinsic("air.clz", 1, "i1 false"), singles, (a) => /^0*/.exec(binary(a))[0].length],
      ["ctz", intrinsic("air.ctz", 1, "i1 false"), singles, (a) => /0*$/.exec(binary(a))[0].length],
      [
        "popcount",
        intrinsic("air.popcount", 1),
        singles,
        (a) => binary(a).replaceAll("0", "").length,
      ],
      [
        "reverse_bits",
        intrinsic("air.reverse_bits", 1),
        singles,
        (a) => `0b${[...binary(a)].reverse().join("")}`,
      ],
      [
        "shifts through a funnel",
        intrinsic("llvm.fshl", 3),
        combinations(values, values, [0n, 3n, width, width + 1n]),
        (a, b, count) => (((a << width) | b) << (count % width)) >> width,
      ],
    ];

    test.each(signed ? bySign : [...bySign, ...signless])("%s", async (_, code, rows, answer) => {
      const actual = await apply(
        code,
        rows[0].map(() => name),
        name,
        rows,
      );
      const expected = rows.map((row) => wrap(answer(...row)));
      expect(mismatches(rows, actual.map(BigInt), expected)).toEqual([]);
    });
  },
);

test.each([2, 12, 24, 40])("an integer of %i bits wraps and keeps its sign", async (bits) => {
  const code = `%x = trunc i64 %a to i${bits}
    %y = trunc i64 %b to i${bits}
    %product = mul i${bits} %x, %y
    %half = ashr i${bits} %product, 1
    %result = sext i${bits} %half to i64`;
  const values = [0n, 1n, 3n, -1n, 0x7ffn, 0x9e3779b97f4an];
  const rows = combinations(values, values);
  const expected = rows.map(([a, b]) => BigInt.asIntN(bits, a * b) >> 1n);
  expect(mismatches(rows, await apply(code, ["long", "long"], "long", rows), expected)).toEqual([]);
});

test("vectors are compared, selected, shuffled and reinterpreted by lane", async () => {
  const code = `%less = icmp slt <4 x i16> %a, %b
    %least = select <4 x i1> %less, <4 x i16> %a, <4 x i16> %b
    %turned = shufflevector <4 x i16> %least, <4 x i16> %b, <4 x i32> <i32 3, i32 0, i32 1, i32 6>
    %result = bitcast <4 x i16> %turned to <2 x i32>`;
  const rows = [
    [
      [1, -2, 3, 9],
      [5, 6, 7, 8],
    ],
  ];
  expect(await apply(code, ["short4", "short4"], "uint2", rows)).toEqual([
    [0x00010008, 0x0007fffe],
  ]);
});

test("all and any look at every lane", async () => {
  const code = `%set = icmp ne <3 x i8> %a, zeroinitializer
    %all = call i1 @air.all.v3i1(<3 x i1> %set)
    %any = call i1 @air.any.v3i1(<3 x i1> %set)
    %some = zext i1 %any to i32
    %result = select i1 %all, i32 2, i32 %some`;
  const rows = [[[0, 0, 0]], [[0, 0, 5]], [[5, 5, 0]], [[5, 5, 5]]];
  expect(await apply(code, ["uchar3"], "uint", rows)).toEqual([0, 1, 1, 2]);
});
