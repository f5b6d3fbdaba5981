import { describe, expect, test } from "@jest/globals";
import { deviceInfo, dispatch } from "../support/harness.js";
import { seeded, times } from "../support/random.js";
import { translate } from "../support/translate.js";
import { pack, unpack, zeros } from "../support/types.js";
import { applying, mismatches } from "./apply.js";

const promise = { roundsToNearest: true };
const narrowing = "%half = fptrunc float %a to half";
const converting = applying("%result = fptrunc float %a to half", ["float"], "half");

const random = seeded(1);
const ties = [2049, 2051, -2049, -2051, 65519, 65520, 2 ** -25, 3 * 2 ** -25];
const values = [...ties, ...times(56, () => random.int(-(2 ** 23), 2 ** 23) / 2 ** 10)];

async function expectRounded(source, options, exact) {
  const results = zeros("half", values.length);
  const buffers = [results, pack("float", values)];
  await dispatch(translate(source, options), { buffers, threads: values.length });
  const [rows, expected] = [values.map((it) => [it]), values.map((it) => Math.f16round(exact(it)))];
  expect(mismatches(rows, unpack("half", results), expected)).toEqual([]);
}

// Only lavapipe is known to keep the promise.
const { isCpu } = await deviceInfo();

describe.each(isCpu ? [{}, promise] : [{}])("with %j, the nearest even half", (options) => {
  test("is what a float becomes", () => expectRounded(converting, options, (it) => it));

  test.each([
    ["fadd", (it) => it + 3],
    ["fmul", (it) => it * 3],
  ])("is what %s gives", (op, exact) =>
    expectRounded(
      applying(`${narrowing}\n%result = ${op} half %half, 3.0`, ["float"], "half"),
      options,
      (it) => exact(Math.f16round(it)),
    ),
  );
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
  const profile = {
    capabilities: { device: { features: { all: { shaderInt16: true, shaderFloat16: true } } } },
    profiles: { device: { capabilities: ["device"] } },
  };
  const featuresWith = (options) => translate(converting, options).reflection.requires.features;
  expect(featuresWith({ profile })).not.toContain("shaderFloat16");
  expect(featuresWith({ profile, ...promise })).toContain("shaderFloat16");
});
