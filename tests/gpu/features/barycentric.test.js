/** `[[barycentric_coord]]` is what a varying would be that is 1 at one corner and 0 at the others. */
import { describe, test } from "@jest/globals";
import { attribute, builtin, varyingIn, varyingOut } from "../support/air.js";
import { expectClose } from "../support/compare.js";
import { texelAt } from "../support/texture.js";
import { cover, render } from "./render.js";

const depths = [1, 2, 4];
const positions = cover.map((value, index) => value * depths[index >> 2]);

const showing = (weights) => ({
  args: [weights],
  body: `%color = shufflevector <3 x float> %weights, <3 x float> zeroinitializer, <4 x i32> <i32 0, i32 1, i32 2, i32 3>`,
});
const builtIn = (correction) => ({
  fragment: showing(builtin("weights", "float3", "barycentric_coord", "air.center", correction)),
});
const asVarying = (correction) => ({
  vertex: {
    args: [attribute("weights", "float3", 1)],
    outputs: [varyingOut("weights", "float3")],
    buffers: { 0: Float32Array.of(1, 0, 0, 0, 1, 0, 0, 0, 1) },
  },
  fragment: showing(varyingIn("weights", "float3", ["air.center", correction])),
  attributes: { 1: { format: "float3" } },
  layouts: { 0: { stride: 12 } },
});

const lack = await render({ ...builtIn("air.perspective"), compileOnly: true }).then(
  () => undefined,
  ({ message }) => /^unsupported:(.*)/.exec(message)?.[1],
);
if (lack) process.stderr.write(`Skipping barycentric coordinates:${lack}\n`);

describe.each([
  ["air.no_perspective", [1, 1, 1]],
  ["air.perspective", depths],
])("with %s", (correction, divisors) => {
  async function expectWeights(state) {
    const target = await render({ ...state, positions });
    const [x, y] = [2, 1];
    const linear = [1 - (x + y + 1) / 8, (x + 0.5) / 8, (y + 0.5) / 8];
    const weights = linear.map((weight, corner) => weight / divisors[corner]);
    const sum = weights[0] + weights[1] + weights[2];
    expectClose(texelAt(target, x, y), [...weights.map((it) => it / sum), 0], { absolute: 1e-5 });
  }

  test("a varying has the corners' weights", () => expectWeights(asVarying(correction)));
  (lack ? test.skip : test)("so has the built-in", () => expectWeights(builtIn(correction)));
});
