import { describe, expect, test } from "@jest/globals";
import { deviceInfo } from "../support/harness.js";
import { seeded, times } from "../support/random.js";
import { translate } from "../support/translate.js";
import { apply, applying, mismatches } from "./apply.js";

const promise = { roundsToNearest: true };
/** Of a device that cannot be asked to round. */
const profile = {
  capabilities: { device: { features: { all: { shaderInt16: true, shaderFloat16: true } } } },
  profiles: { device: { capabilities: ["device"] } },
};
const conversion = "fptrunc float %a to half";
const converting = applying(`%result = ${conversion}`, ["float"], "half");

const random = seeded(1);
const ties = [2049, 2051, -2049, -2051, 65519, 65520, 2 ** -25, 3 * 2 ** -25];
const values = [...ties, ...times(56, () => random.int(-(2 ** 23), 2 ** 23) / 2 ** 10)];

// Only lavapipe is known to keep the promise.
const { isCpu } = await deviceInfo();

describe.each([
  ["by default", {}],
  ["on a device that cannot be asked", { profile }],
  ...(isCpu
    ? [
        ["with the promise", promise],
        ["with the promise, on a device that cannot be asked", { profile, ...promise }],
      ]
    : []),
])("%s", (_, options) => {
  test.each([
    ["a float", `%result = ${conversion}`, (it) => it],
    ["a sum", `%h = ${conversion}\n%result = fadd half %h, 3.0`, (it) => Math.f16round(it) + 3],
    ["a product", `%h = ${conversion}\n%result = fmul half %h, 3.0`, (it) => Math.f16round(it) * 3],
  ])("%s becomes the nearest even half", async (_, code, exact) => {
    const rows = values.map((it) => [it]);
    const expected = values.map((it) => Math.f16round(exact(it)));
    const actual = await apply(code, ["float"], "half", rows, options);
    expect(mismatches(rows, actual, expected)).toEqual([]);
  });
});

test("a module asks for that rounding, unless the host promises it", () => {
  const asks = (options) => {
    const { code, reflection } = translate(converting, { ...options, target: "spvasm" });
    return [code.includes("RoundingModeRTE"), reflection.requires.properties];
  };
  expect(asks({})).toEqual([
    true,
    ["shaderRoundingModeRTEFloat16", "shaderRoundingModeRTEFloat32"],
  ]);
  expect(asks(promise)).toEqual([false, []]);
});

test("a device that cannot be asked computes in half only with the promise", () => {
  const featuresWith = (options) => translate(converting, options).reflection.requires.features;
  expect(featuresWith({ profile })).not.toContain("shaderFloat16");
  expect(featuresWith({ profile, ...promise })).toContain("shaderFloat16");
});
