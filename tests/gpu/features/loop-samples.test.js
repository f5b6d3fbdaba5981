import { describe, expect, test } from "@jest/globals";
import { constant, load, texture } from "../support/air.js";
import { samplerOperand } from "../support/sampler.js";
import { texelAt, texture2d } from "../support/texture.js";
import { translate } from "../support/translate.js";
import { pixelPosition, render, stages } from "./render.js";

const options = { explicitLoopSamples: true };

/**
 * Sums the levels that samples at `%at` read; `%start` alone reads level 1. The loop ends after
 * `%limit` turns, or in its middle when `%leaves`.
 */
function summing({ at, limit = "%given", leaves = "false", shift = "0.125" }) {
  return {
    args: [pixelPosition, texture("image", "float", "sample"), constant("turns")],
    state: {
      buffers: [Uint32Array.of(3)],
      textures: [texture2d("rgba32Float", 8, 8, (x, y, level) => [level, 1, 0, 0], 4)],
    },
    body: `entry:
      ${load("%given", "i32", "%turns", 0, 2)}
      %xy = shufflevector <4 x float> %pixel, <4 x float> undef, <2 x i32> <i32 0, i32 1>
      %start = fmul <2 x float> %xy, <float 0.25, float 0.25>
      %x = extractelement <2 x float> %xy, i32 0
      %column = fptoui float %x to i32
      %own = add i32 %column, 1
      br label %loop
    loop:
      %turn = phi i32 [0, %entry], [%next, %latch]
      %sum = phi <4 x float> [zeroinitializer, %entry], [%color, %latch]
      %moving = phi <2 x float> [%start, %entry], [%moved, %latch]
      %next = add i32 %turn, 1
      %factor = uitofp i32 %next to float
      %first = insertelement <2 x float> undef, float %factor, i32 0
      %factors = shufflevector <2 x float> %first, <2 x float> undef, <2 x i32> zeroinitializer
      %at = ${at}
      %texel = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %image, ${samplerOperand({ mip: "nearest" })}, <2 x float> %at, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, i32 0)
      %color = fadd <4 x float> %sum, %texel
      %isOwn = icmp eq i32 %next, %own
      br i1 ${leaves}, label %done, label %latch
    latch:
      %step = insertelement <2 x float> zeroinitializer, float ${shift}, i32 0
      %moved = fadd <2 x float> %moving, %step
      %more = icmp ult i32 %next, ${limit}
      br i1 %more, label %loop, label %done
    done:`,
  };
}

const assembly = (fragment, given) =>
  translate(stages({ fragment }), { ...given, target: "spvasm" }, "fs");
const row = async (fragment) => {
  const target = await render({ fragment, options });
  return [0, 1, 2, 3].map((x) => texelAt(target, x, 1).slice(0, 2));
};

const offsetByTurn = "fadd <2 x float> %start, %factors";

test("the option is off by default", () => {
  const { code } = assembly(summing({ at: offsetByTurn, limit: "%own" }));
  expect(code).toMatch(/OpImageSampleImplicitLod/);
});

test("a uniform loop is untouched", () => {
  const fragment = summing({ at: "fmul <2 x float> %moving, %moving" });
  expect(assembly(fragment, options)).toEqual(assembly(fragment));
});

describe.each([
  ["its count", { limit: "%own" }, [1, 2, 3, 4]],
  ["an exit in its middle", { leaves: "%isOwn" }, [1, 2, 3, 3]],
])("in a loop that diverges by %s", (_, exit, turns) => {
  test.each([
    ["is offset by the turn", offsetByTurn, [1, 1, 1, 1]],
    ["moves by a step", "freeze <2 x float> %moving", [1, 1, 1, 1]],
    ["is scaled by the turn", "fmul <2 x float> %start, %factors", [1, 2, 3, 3]],
  ])("a coordinate that %s gets exact gradients", async (_, at, levels) => {
    const fragment = summing({ at, ...exit });
    const { code, diagnostics } = assembly(fragment, options);
    expect(diagnostics).toEqual([]);
    expect(code).not.toMatch(/ImplicitLod/);
    expect(code.slice(code.indexOf("OpLoopMerge"))).not.toMatch(/OpDPd/);
    const sumOf = (count) => levels.slice(0, count).reduce((sum, level) => sum + level);
    expect(await row(fragment)).toEqual(turns.map((count) => [sumOf(count), count]));
  });

  test.each([
    ["is not linear", { at: "fmul <2 x float> %moving, %moving" }],
    ["moves by each pixel's own step", { at: "freeze <2 x float> %moving", shift: "%x" }],
  ])("a coordinate that %s reads level 0, with a warning", async (_, how) => {
    const fragment = summing({ ...how, ...exit });
    const { code, diagnostics } = assembly(fragment, options);
    expect(diagnostics).toMatchObject([{ severity: "warning", code: "level-zero", entry: "fs" }]);
    expect(code).not.toMatch(/ImplicitLod/);
    expect(await row(fragment)).toEqual(turns.map((count) => [0, count]));
  });
});
