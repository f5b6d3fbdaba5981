// Core Image's library, which kernels call and do not define.
import { expect, test } from "@jest/globals";
import { expectClose } from "../support/compare.js";
import { samplerCases, samplerKernel } from "../support/core-image.js";
import { drawEffect } from "../support/draw-effect.js";
import { effect, input, noise, painted } from "../support/effects.js";
import { translate } from "../support/translate.js";
import { mslType } from "../support/types.js";

const image = noise();
const drawn = (source, state) => drawEffect((options) => translate(source, options), state);

test.each(samplerCases)("%s", async (_, source, formula) => {
  const expected = painted((at) => formula(image, at));
  // A device may filter with 8 bits.
  expectClose(await drawn(source, { textures: [image] }), expected, { absolute: 6e-3 });
});

test("a sampler's texture has the argument's name", () => {
  const [[, source]] = samplerCases;
  expect(translate(source).reflection.bindings).toContainEqual(
    expect.objectContaining({ kind: "texture", name: "src", metalIndex: 0 }),
  );
});

/** Draws what the function gives for these arguments, all of one type. */
async function resultOf(name, type, operands, resultType = type) {
  const [from, to] = [mslType(type), mslType(resultType)];
  const args = operands.map((_, at) => input(`x${at}`, type));
  const symbol = `${to.llvm} @_ZN9coreimage${name.length}${name}E${"f".repeat(args.length)}`;
  const source = effect({
    stage: "ci",
    globals: `declare ${symbol}(${args.map(() => from.llvm).join(", ")})`,
    args,
    result: `${resultType.replace(/\d/, "")}4`,
    body: `%value = call ${symbol}(${args.map((it) => `${from.llvm} %${it.name}`).join(", ")})
      %lanes = bitcast ${to.llvm} %value to <${to.lanes} x ${to.scalar.llvm}>
      %result = shufflevector <${to.lanes} x ${to.scalar.llvm}> %lanes, <${to.lanes} x ${to.scalar.llvm}> zeroinitializer, <4 x i32> <${[0, 1, 2, 3].map((at) => `i32 ${Math.min(at, to.lanes)}`).join(", ")}>`,
  });
  const values = Object.fromEntries(operands.map((value, at) => [`x${at}`, value]));
  return (await drawn(source, { values })).subarray(0, to.lanes);
}

const mirrored = (curve) => (x) => Math.sign(x) * curve(Math.abs(x));
const decoded = mirrored((x) => (x < 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4));
const encoded = mirrored((x) => (x < 0.0031308 ? x * 12.92 : 1.055 * x ** (1 / 2.4) - 0.055));
const color = [1 / 512, 0.5, -0.25];
const halfClear = (rgb) => [...rgb.map((value) => value / 2), 0.5];

test.each([
  ["premultiply", "float4", [[...color, 0.5]], halfClear(color)],
  ["premultiply", "half4", [[...color, 0.5]], halfClear(color)],
  ["unpremultiply", "float4", [halfClear(color)], [...color, 0.5]],
  ["unpremultiply", "half4", [[...color, 0]], [...color, 0]],
  ["srgb_to_linear", "float3", [color], color.map(decoded)],
  ["srgb_to_linear", "float4", [halfClear(color)], halfClear(color.map(decoded))],
  ["linear_to_srgb", "half3", [color], color.map(encoded)],
  ["linear_to_srgb", "float3", [[0, 1, 4]], [0, 1, encoded(4)]],
  ["linear_to_srgb", "float4", [halfClear(color)], halfClear(color.map(encoded))],
  ["compare", "float", [-1, 2, 3], [2]],
  [
    "compare",
    "float2",
    [
      [-1, 0],
      [2, 3],
      [4, 5],
    ],
    [2, 5],
  ],
  [
    "compare",
    "half3",
    [
      [1, -1, 0],
      [2, 3, 4],
      [5, 6, 7],
    ],
    [5, 3, 7],
  ],
])("%s of %s %j", async (name, type, operands, expected) => {
  const relative = type.startsWith("half") ? 1e-3 : 1e-5;
  expectClose(await resultOf(name, type, operands), expected, { relative });
});

test.each([
  ["sincos", [Math.sin(0.5), Math.cos(0.5)]],
  ["cossin", [Math.cos(0.5), Math.sin(0.5)]],
])("%s", async (name, expected) => {
  expectClose(await resultOf(name, "float", [0.5], "float2"), expected, { absolute: 2 ** -11 });
});

const callOf = (name, type, operand) =>
  samplerKernel(`%result = call <4 x float> @${name}(${type} ${operand})`, [
    ["<4 x float>", name, type],
  ]);

test.each([
  [
    "a sampler's private matrix",
    samplerKernel("%result = load <4 x float>, ptr addrspace(2) %src.coerce2"),
    /sampler's matrix/,
  ],
  ["a function that Core Image lacks", callOf("_ZN9coreimage4blurEf", "float", "1.0"), /4blur/],
  ["a method of another class", callOf("_ZNK9coreimage5other6extentEv", "ptr", "%this"), /5other/],
  ["a call with other types", callOf("_ZN9coreimage11premultiplyEi", "i32", "1"), /11premultiply/],
  ["a call with too few operands", callOf("_ZN9coreimage7compareEf", "float", "1.0"), /7compare/],
])("%s stays unresolved", (_, source, name) => {
  expect(() => translate(source)).toThrow(new RegExp(`${name.source}.*unresolved-symbol`));
});
