import { expect, test } from "@jest/globals";
import { mslType, roundTo } from "../support/types.js";
import { apply, call, combinations, mismatches } from "./apply.js";

const integers = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];
const floats = ["half", "float"];

function convert(from, to) {
  const part = ({ scalar, suffix }) => `${scalar.kind}.${suffix}`;
  return call(`air.convert.${part(mslType(to))}.${part(mslType(from))}`, [from], to);
}

function range(name) {
  const { bits, scalar } = mslType(name);
  const count = 1n << BigInt(bits);
  return scalar.kind === "s" ? [-count / 2n, count / 2n - 1n] : [0n, count - 1n];
}

const integerValues = (name) => [
  ...range(name),
  ...roundTo(name, [
    0,
    1,
    -1,
    100,
    -100,
    2049,
    2051,
    65519,
    65520,
    2 ** 24 + 1,
    2 ** 24 + 3,
    2 ** 40,
  ]).map(BigInt),
];

test.each(combinations(floats, integers))("%s to %s saturates, and NaN is 0", async (from, to) => {
  const magnitudes = [
    0,
    0.99,
    1.5,
    127.9,
    128,
    256,
    32768,
    65504,
    2 ** 31 - 128,
    2 ** 31,
    2 ** 32,
    2 ** 63,
    2 ** 64,
    Infinity,
  ];
  const rows = combinations(roundTo(from, [NaN, ...magnitudes.flatMap((x) => [x, -x])]));
  const [low, high] = range(to);
  const expected = rows.map(([x]) =>
    x <= low ? low : x >= high ? high : BigInt(Math.trunc(x) || 0),
  );
  const actual = await apply(convert(from, to), [from], to, rows);
  expect(mismatches(rows, actual.map(BigInt), expected)).toEqual([]);
});

test.each(combinations(integers, floats))("%s to %s rounds to even", async (from, to) => {
  const rows = combinations(integerValues(from));
  const actual = await apply(convert(from, to), [from], to, rows);
  expect(mismatches(rows, actual, roundTo(to, rows.flat()))).toEqual([]);
});

const resized = combinations(integers, integers).filter(
  ([a, b]) => mslType(a).bits !== mslType(b).bits,
);
test.each(resized)("%s to %s wraps", async (from, to) => {
  const { bits, scalar } = mslType(to);
  const rows = combinations(integerValues(from));
  const expected = rows.map(([x]) =>
    (scalar.kind === "s" ? BigInt.asIntN : BigInt.asUintN)(bits, x),
  );
  const actual = await apply(convert(from, to), [from], to, rows);
  expect(mismatches(rows, actual.map(BigInt), expected)).toEqual([]);
});

test.each([
  ["float", "half", "%result = fptrunc float %a to half"],
  ["float", "half", convert("float", "half")],
  ["half", "float", "%result = fpext half %a to float"],
])("%s to %s by %s", async (from, to, code) => {
  const ties = [1 + 2 ** -11, 1 + 3 * 2 ** -11];
  const rows = combinations(
    roundTo(from, [0, -0, 0.1, ...ties, 2 ** -14, 2 ** -20, 65519, 65520, -1e9, NaN]),
  );
  const actual = await apply(code, [from], to, rows);
  expect(mismatches(rows, actual, roundTo(to, rows.flat()))).toEqual([]);
});

test("booleans convert from and to floats", async () => {
  const code = `%truth = call i1 @air.convert.u.i1.f.f32(float %a)
    %result = call float @air.convert.f.f32.u.i1(i1 %truth)`;
  const rows = combinations([0, -0, 0.25, -7]);
  expect(await apply(code, ["float"], "float", rows)).toEqual([0, 0, 1, 1]);
});

test("vectors convert by lane", async () => {
  const rows = [[[-1, 7.9, 300]]];
  expect(await apply(convert("float3", "uchar3"), ["float3"], "uchar3", rows)).toEqual([
    [0, 7, 255],
  ]);
});

test("colours are packed and unpacked", async () => {
  const packing = call("air.pack.unorm4x8.v4f32", ["float4"], "uint");
  expect(await apply(packing, ["float4"], "uint", [[[-1, 0.2, 1, 2]]])).toEqual([0xffff3300]);
  const unpacking = call("air.unpack.snorm4x8.v4f32", ["uint"], "float4");
  expect(await apply(unpacking, ["uint"], "float4", [[0x007f8180]])).toEqual([[-1, -1, 1, 0]]);
});

test("an integer is rounded once on its way to bfloat", async () => {
  // As floats, the first two would be the tie that the third is.
  const tie = 2 ** 30 + 2 ** 22;
  const rows = combinations([tie + 1, -tie - 1, tie]);
  const code = call("air.convert.f.bf16.s.i32", ["int"], "bfloat");
  const above = 2 ** 30 + 2 ** 23;
  expect(await apply(code, ["int"], "bfloat", rows)).toEqual([above, -above, 2 ** 30]);
});

test.each([
  ["rtz", [2048, -2048, 65504, -65504]],
  ["rtp", [2050, -2048, Infinity, -65504]],
  ["rtn", [2048, -2050, 65504, -Infinity]],
])("long to half with the mode %s", async (mode, expected) => {
  const rows = combinations([2049, -2049, 2 ** 40 + 1, -(2 ** 40) - 1]);
  const code = call(`air.convert.f.f16.s.i64.${mode}`, ["long"], "half");
  expect(await apply(code, ["long"], "half", rows)).toEqual(expected);
});

test.each([
  ["unorm4x8.srgb.v4f32", "float4", 256, (field) => field * 0x01010101],
  ["unorm.rgb10a2.v4f32", "float4", 1024, (field) => field * 0x100401 + (field % 4) * 2 ** 30],
  ["unorm2x16.v2f32", "float2", 65536, (field) => field * 0x10001],
  ["rg11b10f.v3f32", "float3", 1985, (field) => field * 0x801 + (field >> 1) * 2 ** 22],
])("every value of %s survives unpacking and packing", async (format, name, count, wordOf) => {
  const { llvm } = mslType(name);
  const code = `%color = call ${llvm} @air.unpack.${format}(i32 %a)
    %result = call i32 @air.pack.${format}(${llvm} %color)`;
  const rows = Array.from({ length: count }, (_, field) => [wordOf(field)]);
  expect(mismatches(rows, await apply(code, ["uint"], "uint", rows), rows.flat())).toEqual([]);
});
