import { describe, expect, test } from "@jest/globals";
import { mslType, roundTo } from "../support/types.js";
import { apply, call, combinations, mismatches } from "./apply.js";

const halfAway = (x) => Math.sign(x) * Math.floor(Math.abs(x) + 0.5);
const halfToEven = (x) => (Math.abs(x % 1) === 0.5 ? 2 * halfAway(x / 2) : halfAway(x));
const skippingNan = (choose) => (a, b) =>
  Number.isNaN(a) ? b : Number.isNaN(b) ? a : choose(a, b);
const [fmin, fmax] = [skippingNan(Math.min), skippingNan(Math.max)];
/** C99 differs from JavaScript in giving 1 for these. */
const pow = (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y);

/** Metal leaves the sign of a zero open in most functions. */
const equal = (a, b) => a === b || Object.is(a, b);

describe.each([
  ["float", 2 ** -24, 1e-5],
  ["half", 2 ** -11, 2e-3],
])("%s", (name, roundoff, tolerance) => {
  const { llvm, suffix } = mslType(name);
  const belowOne = 1 - roundoff;
  const finite = [
    0,
    0.25,
    0.5,
    belowOne / 2,
    1,
    1.5,
    2.5,
    3,
    100.5,
    1 / (2 * roundoff) + 1,
  ].flatMap((x) => [x, -x]);
  const everything = [...finite, Infinity, -Infinity, NaN];
  const air = (stem, arity) => call(`air.${stem}.${suffix}`, Array(arity).fill(name), name);
  const close = (a, b) =>
    equal(a, b) ||
    (Number.isFinite(b) && Math.abs(a - b) <= tolerance * Math.max(Math.abs(b), 0.1));

  async function check(code, lists, answer, same) {
    const rows = combinations(...lists.map((list) => roundTo(name, list)));
    const actual = await apply(
      code,
      lists.map(() => name),
      name,
      rows,
    );
    const expected = roundTo(
      name,
      rows.map((row) => answer(...row)),
    );
    expect(mismatches(rows, actual, expected, same)).toEqual([]);
  }

  test.each([
    ["fadd", (a, b) => a + b],
    ["fsub", (a, b) => a - b],
    ["fmul", (a, b) => a * b],
  ])("%s is rounded correctly", (opcode, answer) =>
    check(`%result = ${opcode} ${llvm} %a, %b`, [everything, everything], answer, equal),
  );

  test("fdiv", () =>
    check(`%result = fdiv ${llvm} %a, %b`, [everything, everything], (a, b) => a / b, close));

  test.each([
    ["olt", (a, b) => a < b],
    ["ult", (a, b) => !(a >= b)],
    ["oeq", (a, b) => a === b],
    ["une", (a, b) => a !== b],
    ["one", (a, b) => a < b || a > b],
    ["uno", (a, b) => Number.isNaN(a) || Number.isNaN(b)],
  ])("fcmp %s", (predicate, answer) => {
    const code = `%is = fcmp ${predicate} ${llvm} %a, %b\n%result = select i1 %is, ${llvm} 1.0, ${llvm} 0.0`;
    return check(code, [everything, everything], answer, equal);
  });

  test("a test for -inf survives the flags of fast math", () => {
    const code = `%is = fcmp fast oeq ${llvm} %a, 0xFFF0000000000000
      %result = select fast i1 %is, ${llvm} 1.0, ${llvm} 0.0`;
    return check(code, [[...finite, -Infinity]], (a) => a === -Infinity, equal);
  });

  test.each([
    ["floor", [everything], Math.floor],
    ["ceil", [everything], Math.ceil],
    ["trunc", [everything], Math.trunc],
    ["round", [everything], halfAway],
    ["rint", [everything], halfToEven],
    ["fabs", [everything], Math.abs],
    ["sign", [everything], (x) => Math.sign(x) || 0],
    ["fract", [[...finite, -roundoff / 8]], (x) => Math.min(x - Math.floor(x), belowOne)],
    ["saturate", [everything], (x) => fmin(fmax(x, 0), 1)],
    ["fmin", [everything, everything], fmin],
    ["fmax", [everything, everything], fmax],
    [
      "fmax3",
      [
        [1, NaN],
        [2, NaN],
        [-3, 3, NaN],
      ],
      (a, b, c) => fmax(fmax(a, b), c),
    ],
    ["clamp", [everything, [-1, 0.5], [0.5, 3]], (x, low, high) => fmin(fmax(x, low), high)],
    ["copysign", [finite, [1, -1, 0, -0]], (x, y) => Math.abs(x) * Math.sign(y || 1 / y)],
    [
      "fmod",
      [
        [5.5, -5.5, 0.25, 7],
        [2, -2, 0.5],
      ],
      (x, y) => x % y,
    ],
    [
      "fma",
      [
        [1.5, -3],
        [2, 0.25],
        [0, 8],
      ],
      (a, b, c) => a * b + c,
    ],
    [
      "mix",
      [
        [1, -3],
        [2, 5],
        [0, 0.25, 1],
      ],
      (a, b, t) => a + (b - a) * t,
    ],
  ])("%s is exact", (stem, lists, answer) => check(air(stem, lists.length), lists, answer, equal));

  const around = [-3, -1.25, -0.5, -0.001, 0, 0.001, 0.3, 1, 2.5];
  const positive = [0.001, 0.3, 1, 1.01, 2, 7, 1000];
  const unit = [-1, -0.9, -0.3, 0, 0.001, 0.5, 0.99, 1];
  const special = [0, -0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, Infinity, -Infinity, NaN];
  test.each([
    ["sqrt", [[0, ...positive]], Math.sqrt],
    ["rsqrt", [positive], (x) => 1 / Math.sqrt(x)],
    ["exp", [[...around, -Infinity]], Math.exp],
    ["exp2", [[...around, -Infinity]], (x) => 2 ** x],
    ["exp10", [around], (x) => 10 ** x],
    ["log", [positive], Math.log],
    ["log2", [positive], Math.log2],
    ["log10", [positive], Math.log10],
    ["sin", [around], Math.sin],
    ["cos", [around], Math.cos],
    ["tan", [around], Math.tan],
    ["asin", [unit], Math.asin],
    ["acos", [unit], Math.acos],
    ["atan", [around], Math.atan],
    ["sinh", [around], Math.sinh],
    ["cosh", [around], Math.cosh],
    ["tanh", [[...around, 100, -100]], Math.tanh],
    ["powr", [[0.3, 1, 2, 7], around], pow],
    ["pow", [special, special], pow],
    ["atan2", [special, special], Math.atan2],
  ])(`%s is within ${tolerance}`, (stem, lists, answer) =>
    check(air(stem, lists.length), lists, answer, close),
  );

  test("sincos returns the sine and stores the cosine", () => {
    const code = `%cell = alloca ${llvm}
      %sine = call ${llvm} @air.sincos.${suffix}(${llvm} %a, ptr %cell)
      %cosine = load ${llvm}, ptr %cell
      %result = fdiv ${llvm} %sine, %cosine`;
    return check(code, [[-1, 0, 0.3]], Math.tan, close);
  });

  test("dot", async () => {
    const inputs = [`${name}3`, `${name}3`];
    const rows = [
      [
        [1, 2, 3],
        [0.5, -4, 8],
      ],
    ];
    expect(await apply(call(`air.dot.v3${suffix}`, inputs, name), inputs, name, rows)).toEqual([
      16.5,
    ]);
  });

  test("functions of vectors work by lane", async () => {
    const vector = `${name}4`;
    const code = call(`air.round.v4${suffix}`, [vector], vector);
    expect(await apply(code, [vector], vector, [[[0.5, -2.5, 1.25, 3.5]]])).toEqual([
      [1, -3, 1, 4],
    ]);
  });
});

test("ldexp takes every exponent, and reads a denormal as zero", async () => {
  const cases = [
    [1.5, 3, 12],
    [2 ** -120, 240, 2 ** 120],
    [2 ** 120, -240, 2 ** -120],
    [-1, 2 ** 31 - 1, -Infinity],
    [1, -(2 ** 31), 0],
    [0, 1000, 0],
    [2 ** -140, 100, 0],
  ];
  const inputs = ["float", "int"];
  const actual = await apply(call("air.ldexp.f32", inputs, "float"), inputs, "float", cases);
  expect(
    mismatches(
      cases,
      actual,
      cases.map((row) => row[2]),
      equal,
    ),
  ).toEqual([]);
});

test("LLVM's functions with an integer exponent or two results", async () => {
  const code = `%parts = call { float, i32 } @llvm.frexp.f32.i32(float %a)
    %fraction = extractvalue { float, i32 } %parts, 0
    %exponent = extractvalue { float, i32 } %parts, 1
    %result = call float @llvm.powi.f32.i32(float %fraction, i32 %exponent)`;
  expect(await apply(code, ["float"], "float", [[-4], [2], [0.125]])).toEqual([-0.125, 0.25, 4]);
});
