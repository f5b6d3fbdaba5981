import { describe, expect, test } from "@jest/globals";
import { seeded, times } from "../support/random.js";
import { translate } from "../support/translate.js";
import { mslType, roundTo, unpack } from "../support/types.js";
import { apply, applying, call, combinations, mismatches } from "./apply.js";

const formats = {
  float: { fractionBits: 23, leastExponent: -126 },
  half: { fractionBits: 10, leastExponent: -14 },
  bfloat: { fractionBits: 7, leastExponent: -126 },
};

/** In units in the last place. A denormal float may become zero. */
function errorOf(name, actual, exact) {
  const { fractionBits, leastExponent } = formats[name];
  if (actual === exact || Object.is(actual, exact)) return 0;
  if (actual === 0 && Math.abs(exact) < 2 ** -126) return 0;
  const beyond = 2 ** (2 - leastExponent);
  const bounded = (x) => Math.min(Math.max(x, -beyond), beyond);
  const exponent = Math.max(Math.floor(Math.log2(Math.abs(bounded(exact)))), leastExponent);
  return Math.abs(bounded(actual) - bounded(exact)) / 2 ** (exponent - fractionBits);
}

function air(stem, name, arity, flags = "") {
  const suffix = name === "bfloat" ? "bf16" : mslType(name).suffix;
  return call(`air.${stem}.${suffix}`, Array(arity).fill(name), name).replace(
    "call ",
    `call ${flags}`,
  );
}

async function check(code, name, rows, answer, same) {
  const actual = await apply(code, Array(rows[0].length).fill(name), name, rows);
  const expected = rows.map((row) => answer(...row));
  expect(mismatches(rows, actual, expected, same)).toEqual([]);
}

const pow = (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y);

/** With the bounds of Metal's specification for `float`, but for rsqrt. */
const functions = [
  ["acos", 4, Math.acos],
  ["acosh", 4, Math.acosh],
  ["asin", 4, Math.asin],
  ["asinh", 4, Math.asinh],
  ["atan", 5, Math.atan],
  ["atan2", 6, Math.atan2],
  ["atanh", 5, Math.atanh],
  ["cos", 4, Math.cos],
  ["cosh", 4, Math.cosh],
  ["divide", 0.5, (x, y) => x / y],
  ["exp", 4, Math.exp],
  ["exp2", 4, (x) => 2 ** x],
  ["exp10", 4, (x) => 10 ** x],
  ["fmod", 0, (x, y) => x % y],
  ["log", 4, Math.log],
  ["log2", 4, Math.log2],
  ["log10", 4, Math.log10],
  ["pow", 16, pow],
  ["rsqrt", 0.51, (x) => 1 / Math.sqrt(x)],
  ["sin", 4, Math.sin],
  ["sinh", 4, Math.sinh],
  ["sqrt", 0.5, Math.sqrt],
  ["tan", 6, Math.tan],
  ["tanh", 5, Math.tanh],
];

const isNoDenormalFloat = (x) => x === 0 || !(Math.abs(x) < 2 ** -126);

function floatOperands() {
  const random = seeded(1);
  const nearly = (x) => x * (1 + random.real(-1, 1) * 2 ** -random.int(1, 24));
  const magnitudes = [
    ...[0, 1, Infinity, NaN],
    ...times(2000, () => 2 ** random.real(-126, 127.9)),
    ...times(2000, () => 2 ** random.real(-8, 8)),
    ...times(1000, () => nearly(1)),
    ...times(1000, () => (random.int(1, 2 ** 16) * Math.PI) / 2),
  ];
  return roundTo(
    "float",
    magnitudes.flatMap((x) => [x, -x]),
  );
}

const everyValue = (name) =>
  unpack(name, Uint16Array.from(times(2 ** 16, (bits) => bits))).filter(isNoDenormalFloat);

describe.each([
  ["float", floatOperands(), Infinity],
  ["half", everyValue("half"), 1],
  ["bfloat", everyValue("bfloat"), 1],
])("precise functions of %s", (name, values, loosestBound) => {
  const random = seeded(2);
  const singles = values.map((x) => [x]);
  const pairs = values.map((x) => [x, random.pick(values)]);
  const cases = functions.map(([stem, bound, answer]) => [
    stem,
    Math.min(bound, loosestBound),
    answer,
  ]);

  test.each(cases)("%s is within %f ulp", (stem, bound, answer) =>
    check(
      air(stem, name, answer.length),
      name,
      answer.length === 1 ? singles : pairs,
      answer,
      (actual, exact) => errorOf(name, actual, exact) <= bound,
    ),
  );
});

test.each([
  ["float", true],
  ["fast float", false],
])("fdiv %s is corrected to the nearest value: %s", (type, isCorrected) => {
  // lavapipe divides exactly anyway, so this looks for the integer remainder that corrects it.
  const source = applying(`%result = fdiv ${type} %a, %b`, ["float", "float"], "float");
  expect(translate(source, { target: "spvasm" }).code.includes("OpConvertFToS")).toBe(isCorrected);
});

test("fdiv without fast math rounds correctly", () => {
  const values = floatOperands();
  const random = seeded(3);
  const rows = values.map((x) => [x, random.pick(values)]);
  const isNearest = (actual, exact) => errorOf("float", actual, exact) <= 0.5;
  return check("%result = fdiv float %a, %b", "float", rows, (x, y) => x / y, isNearest);
});

describe.each([
  ["float", "fast_", 1e-5],
  ["half", "", 2e-3],
])("under fast math, %s", (name, prefix, tolerance) => {
  const { llvm } = mslType(name);
  const fast = (stem, arity) => air(prefix + stem, name, arity, "fast ");
  const close = (a, b) => Object.is(a, b) || Math.abs(a - b) <= tolerance * Math.abs(b);
  const exponents = [0, 1, 2, 3, 4, -1, -2, 0.5, 2.5];

  test("pow takes negative bases", () =>
    check(fast("pow", 2), name, combinations([-3, -0.5, -1, 1, 2], exponents), pow, close));

  test("pow of zero", () =>
    check(fast("pow", 2), name, combinations([0], [0, 0.5, 3]), pow, close));

  test.each(exponents)("pow with the constant exponent %f", (exponent) => {
    const code = fast("pow", 2).replace(`${llvm} %b`, `${llvm} ${exponent.toFixed(1)}`);
    const bases = Number.isInteger(exponent) ? [-3, -0.5, 1, 2] : [0, 1, 2];
    return check(code, name, combinations(bases), (x) => pow(x, exponent), close);
  });

  test("atan2 knows the axes and the origin", () => {
    const values = [0, -0, 1, -2];
    return check(fast("atan2", 2), name, combinations(values, values), Math.atan2, close);
  });

  test("tanh does not overflow", () =>
    check(fast("tanh", 1), name, combinations([50, -50, 60000, -60000]), Math.tanh, close));

  test("fmod of a multiple is zero", () => {
    const rows = combinations(
      times(40, (index) => index + 1),
      [3, 7, 41, 47],
    ).map(([count, divisor]) => [count * divisor, divisor]);
    return check(fast("fmod", 2), name, rows, () => 0, close);
  });
});
