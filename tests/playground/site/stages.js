import { describe, expect, test } from "@jest/globals";
import { airModule, device, kernel, store, threadId } from "../../gpu/support/air.js";
import { colorAt, effect, input } from "../../gpu/support/effects.js";
import { visible } from "../../gpu/support/linking.js";
import { texture2d } from "../../gpu/support/texture.js";
import { vulkanStages } from "../../package/support/stages.js";
import { listing } from "../support/libraries.js";
import { eventually } from "../support/page.js";
import {
  column,
  dropPicture,
  expectPicture,
  shrink,
  site,
  size,
  withPage,
} from "../support/site.js";

const paint = (x, y) => [4 * x, 4 * y, 16 * ((x + y) % 8)];

describe("effects", () => {
  test("the gallery's distortion moves a dropped picture by its formula", async () => {
    await site.example("SwiftUI effect", "rings.ll");
    await shrink();
    await dropPicture(site.button("Choose a picture for source"), paint);
    await site.field("Time in seconds").fill("0.5");
    const image = texture2d("rgba8Unorm", size, size, (x, y) => [...paint(x, y), 255]);
    const moved = (...pixel) => {
      const away = pixel.map((lane) => lane + 0.5 - size / 2);
      const far = Math.hypot(...away);
      const swing = 20 * Math.sin(far / 9 - 2) * Math.max(1 - far / (size / 2), 0);
      const at = away.map((lane) => size / 2 + lane + (lane * swing) / (far + 9));
      return colorAt(image, at, "transparent")
        .slice(0, 3)
        .map((lane) => 255 * lane);
    };
    await expectPicture(size, moved, 2);
    expect(await site.listed()).toEqual([["rings", "effect", "translated"]]);
  });

  test("a Core Image argument becomes an image, in the code, the preview and a link", async () => {
    const args = [input("pixel", "float4"), input("gain", "float4")];
    const body = "%result = fmul <4 x float> %pixel, %gain";
    await site.open("gain.ll", effect({ stage: "ci", args, result: "float4", body }));
    await shrink();
    await site.field("pixel is an image").check();
    await site.line("Translation", "var pixel: texture_2d").waitFor();
    await dropPicture(site.button("Choose a picture for pixel"), paint);
    await site.field("arguments.gain colour").fill("#ff0033");
    await expectPicture(size, (x, y) => [4 * x, 0, paint(x, y)[2] / 5], 1);
    const link = await site.link();
    await site.open("other.ll", effect({ stage: "ci", args, result: "float4", body }));
    expect(await site.field("pixel is an image").isChecked()).toBe(false);
    await site.page.goto(link);
    await site.showsFile("gain.ll");
    await site.button("Choose a picture for pixel").waitFor();
  });

  test("a colour effect becomes a shape style", async () => {
    const args = [input("position", "float2"), input("color", "half4")];
    await site.open(
      "fill.ll",
      effect({ args, result: "half4", body: "%result = freeze <4 x half> %color" }),
    );
    await site.field("It is a shape style").check();
    await site.field("arguments.color colour").fill("#3366cc");
    await expectPicture(size, () => [0x33, 0x66, 0xcc], 1);
  });
});

describe("what WebGPU lacks", () => {
  test.each([
    ["object", "object or mesh", "TaskEXT", ["payload", "4 bytes"]],
    ["mesh", "object or mesh", "MeshEXT", ["mesh", "3 vertices, 1 × triangle"]],
    ["patch", "tessellation", "TessellationEvaluation", ["patch", "quad, 4 control points"]],
    ["tile", "imageblocks", "GLCompute", ["imageblock", "explicit, in attachments 7"]],
  ])("the %s function has SPIR-V, and a reason for no picture", async (name, lack, model, row) => {
    await site.open(
      "stages.ll",
      vulkanStages.replace('!"quad"', '!"quad", !"air.patch_control_point", i32 4'),
    );
    await site.tab("WGSL").click();
    await site.select(name);
    await site.region("Preview").getByText(`WebGPU has no ${lack}`).waitFor();
    await site.button("Show SPIR-V").click();
    await site.line("Translation", `OpEntryPoint ${model}`).waitFor();
    await site.tab("Reflection").click();
    expect(await site.table("Pipeline")).toContainEqual(row);
    await site.tab("Code").click();
    await site.tab("WGSL").click();
  });
});

test("a function still reaches its callee in another module after an edit, and from a link", async () => {
  const caller = kernel({
    globals: "declare i32 @triple(i32)",
    args: [device("out"), threadId],
    body: `%result = call i32 @triple(i32 %id)\n${store("%result", "i32", "%out", "%id")}\nret void`,
  });
  const callee = (name, body) => airModule({ functions: [visible(name, body)] });
  await site.open(
    "calls.ll",
    listing([
      callee("triple", "%y = mul i32 %x, 3"),
      callee("unused", "%y = mul i32 %x, 5"),
      caller,
    ]),
  );
  await eventually(async () =>
    expect(await site.listed()).toEqual([
      ["triple", "visible", "only called"],
      ["unused", "visible", "only called"],
      ["test", "kernel", "translated"],
    ]),
  );
  await site.replaceLine("%result = call", "%result = call i32 @triple(i32 7)");
  await eventually(async () => expect((await column(1)).slice(0, 2)).toEqual([21, 21]));
  const link = await site.link();
  await withPage({}, async (other) => {
    await other.page.goto(link);
    await eventually(async () => expect((await other.table("Buffers"))[1]).toEqual(["1", "21"]));
    expect((await other.listed()).map(([name]) => name)).toEqual(["test", "triple"]);
  });
  await site.select("triple");
  await site.region("Output").getByText("runs only when called").waitFor();
  await site.region("Preview").getByText("runs only when called").waitFor();
});
