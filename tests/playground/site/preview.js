import { describe, expect, test } from "@jest/globals";
import {
  airModule,
  builtin,
  color,
  device,
  kernel,
  load,
  sampler,
  store,
  texture,
  threadId,
  varyingIn,
  varyingOut,
} from "../../gpu/support/air.js";
import { seeded, times } from "../../gpu/support/random.js";
import { samplerOperand } from "../../gpu/support/sampler.js";
import { example, kernels } from "../../package/support/shaders.js";
import { launch } from "../../tools/browser.js";
import { eventually, Playground } from "../support/page.js";
import { silk } from "../support/silk.js";
import {
  column,
  dropPicture,
  expectPicture,
  server,
  shrink,
  site,
  size,
  withPage,
} from "../support/site.js";

const backdrop = [18, 20, 28];

const dot = (a, b) => a.reduce((sum, lane, at) => sum + lane * b[at], 0);
const unit = (v) => v.map((lane) => lane / Math.sqrt(dot(v, v)));

/** The lit mesh's fragment function. */
function lit(normal, shininess) {
  const light = unit([0.4, 0.7, 0.6]);
  const half = unit([light[0], light[1], light[2] + 1]);
  const gloss = 0.5 * Math.max(dot(normal, half), 0) ** shininess;
  return [0.96, 0.45, 0.2].map(
    (lane) => 255 * (lane * (0.125 + Math.max(dot(normal, light), 0)) + gloss),
  );
}

const corners = {
  stage: "vertex",
  name: "corners",
  args: [
    device("positions", "float4"),
    device("texCoords", "float2"),
    builtin("id", "uint", "vertex_id"),
  ],
  outputs: [builtin("position", "float4", "position"), varyingOut("uv", "float2")],
  body: `${load("%position", "<4 x float>", "%positions", "%id")}\n${load("%uv", "<2 x float>", "%texCoords", "%id")}\nreturn`,
};

describe("the preview", () => {
  test("opens on the first example, and follows time, numbers, colours and constants", async () => {
    await site.showsFile("silk.ll");
    await shrink();
    await expectPicture(size, silk({ size }), 3);
    await site.field("Time in seconds").fill("1.5");
    await site.field("look.zoom").fill("2");
    await site.field("look.sheen colour").fill("#00ff33");
    await site.field("FOLDS").fill("2");
    await expectPicture(size, silk({ size, time: 1.5, zoom: 2, folds: 2, sheen: [0, 1, 0.2] }), 2);
  });

  test("is running when it opens, unless less motion is asked for, and stops on Pause", () =>
    withPage({ reducedMotion: "no-preference" }, async (other) => {
      await other.page.goto(server.url);
      await other.field("Picture size").selectOption(String(size));
      await eventually(async () => expect((await other.picture()).width).toBe(size));
      const { data } = await other.picture();
      await eventually(async () => expect((await other.picture()).data.equals(data)).toBe(false));
      await other.button("Pause").click();
      await other.page.locator('.preview[aria-busy="false"]').waitFor();
      const paused = await other.picture();
      await other.page.waitForTimeout(300);
      expect((await other.picture()).data.equals(paused.data)).toBe(true);
    }));

  test("follows an edit", async () => {
    await site.example("Animated fragment shader", "silk.ll");
    await shrink();
    await site.replaceLine(
      "%centred = fsub",
      "%centred = fsub fast <2 x float> splat (float 0.5), %uv",
    );
    await expectPicture(size, silk({ size, zoom: -4 }), 3);
  });

  test("draws a pair on a sphere, through the camera's matrices", async () => {
    await site.example("Lit mesh", "lit-mesh.ll");
    await shrink();
    await site.field("Mesh").selectOption("sphere");
    await site.field("material.shininess").fill("4");
    // The eye is 4 from a sphere of radius 1, with a focal length of 2.4.
    const traced = (x, y) => {
      const ray = unit([(2 * x + 1) / size - 1, 1 - (2 * y + 1) / size, -2.4]);
      const along = -4 * ray[2];
      const miss = Math.sqrt(16 - along ** 2);
      if (miss > 0.9) return miss > 1.02 ? backdrop : undefined;
      const reach = along - Math.sqrt(1 - miss ** 2);
      return lit([ray[0] * reach, ray[1] * reach, 4 + ray[2] * reach], 4);
    };
    // The mesh only approximates the sphere.
    await expectPicture(size, traced, 5);
  });

  test("takes a matrix by its numbers, and turns the mesh by key", async () => {
    await site.example("Lit mesh", "lit-mesh.ll");
    await shrink();
    await site.field("Mesh").selectOption("cube");
    await site.page.locator('.preview[aria-busy="false"]').waitFor();
    const { data } = await site.picture();
    await site.page.locator("canvas").press("ArrowLeft");
    await eventually(async () => expect((await site.picture()).data.equals(data)).toBe(false));

    await site.field("Mesh").selectOption("quad");
    await site.field("Source of camera.modelView").selectOption("identity");
    await site.field("Source of camera.modelViewProjection").selectOption("identity");
    await site.page.locator('.preview[aria-busy="false"]').waitFor();
    await site.field("Source of camera.modelViewProjection").selectOption("value");
    // The translation along x, by half the picture.
    await site.field("camera.modelViewProjection[12]").fill("1");
    await expectPicture(size, (x) => (x < size / 2 ? backdrop : lit([0, 0, 1], 48)), 1);
  });

  test("filters a picture that is dropped on the page", async () => {
    await site.example("Image filter", "edges.ll");
    await shrink();
    const random = seeded(1);
    const texels = times(size * size, () => times(3, () => random.pick([90, 100, 120, 130])));
    const clamp = (lane) => Math.min(Math.max(lane, 0), size - 1);
    const at = (x, y) => texels[clamp(y) * size + clamp(x)];
    await dropPicture(site.editor("AIR"), at);
    await site.field("amount").fill("0.25");
    const filtered = (x, y) =>
      at(x, y).map((here, lane) => {
        const slope = Math.hypot(
          at(x + 1, y)[lane] - at(x - 1, y)[lane],
          at(x, y + 1)[lane] - at(x, y - 1)[lane],
        );
        return here + (4 * slope - here) * 0.25;
      });
    await expectPicture(size, filtered, 1);
  });

  test("gives each texture of an array its own picture", async () => {
    await site.example("Texture array", "tiles.ll");
    await shrink();
    await site.field("tiles").fill("4");
    const colors = [
      [255, 0, 0],
      [0, 255, 0],
      [0, 0, 255],
      [9, 99, 199],
    ];
    for (const [index, own] of colors.entries())
      await dropPicture(site.button(`Choose a picture for pictures[${index}]`), () => own);
    await expectPicture(size, (x, y) => colors[((x >> 4) + 2 * (y >> 4)) % 4], 0);
  });

  test("samples a layered texture with the sampler that is chosen", async () => {
    const body = `%far = fmul <2 x float> %uv, splat (float 2.0)
      %pair = call { <4 x float>, i8 } @air.sample_texture_2d_array.v4f32(ptr addrspace(1) %layers, ptr addrspace(2) %lookup, <2 x float> %far, i32 3, i1 true, <2 x i32> zeroinitializer, i1 true, float 0.0, float 0.0, i32 0)
      %color = extractvalue { <4 x float>, i8 } %pair, 0
      return`;
    const args = [
      varyingIn("uv", "float2"),
      texture("layers", "float", "sample", "texture2d_array"),
      sampler("lookup"),
    ];
    const functions = [
      { stage: "fragment", name: "layered", args, outputs: [color("color", "float4", 0)], body },
    ];
    await site.open("layered.ll", airModule({ functions }));
    await shrink();
    const paint = (x, y) => [x < 32 ? 0 : 200, y < 32 ? 0 : 100, 50];
    await dropPicture(site.button("Choose a picture for layers"), paint);
    await site.field("lookup").selectOption("nearest, repeat");
    await expectPicture(size, (x, y) => paint((2 * x) % size, (2 * y) % size), 0);
  });

  test("fills vertex buffers from the mesh, and pairs a vertex function with the fragment function that fits", async () => {
    const fragment = (name, varying) => ({
      stage: "fragment",
      name,
      args: [varyingIn(varying, "float2")],
      outputs: [color("color", "float4", 0)],
      body: `%color = shufflevector <2 x float> %${varying}, <2 x float> splat (float 1.0), <4 x i32> <i32 0, i32 1, i32 2, i32 3>\nreturn`,
    });
    await site.open(
      "pair.ll",
      airModule({ functions: [corners, fragment("unrelated", "st"), fragment("gradient", "uv")] }),
    );
    await shrink();
    await site.field("Mesh scale").fill("0.5");
    expect(await site.field("Fragment function").locator("option").allTextContents()).toEqual([
      "shading by depth",
      "gradient",
    ]);
    const inside = (inner) => (x, y) =>
      Math.min(x, y) < 16 || Math.max(x, y) >= 48 ? backdrop : inner(x, y);
    const ramp = (lane) => (255 * (lane - 15.5)) / 32;
    await expectPicture(
      size,
      inside((x, y) => [ramp(x), ramp(y), 255]),
      1,
    );
    await site.field("Fragment function").selectOption("");
    await expectPicture(
      size,
      inside(() => [255, 255, 255]),
      0,
    );
  });

  test("gives texture coordinates in pixels to a function that samples so", async () => {
    const fragment = {
      stage: "fragment",
      name: "copy",
      args: [varyingIn("uv", "float2"), texture("image", "float", "sample")],
      outputs: [color("color", "float4", 0)],
      body: `%pair = call { <4 x float>, i8 } @air.sample_texture_2d.v4f32(ptr addrspace(1) %image, ${samplerOperand({ pixel: true })}, <2 x float> %uv, i1 true, <2 x i32> zeroinitializer, i1 true, float 0.0, float 0.0, i32 0)
        %color = extractvalue { <4 x float>, i8 } %pair, 0
        return`,
    };
    await site.open("pixels.ll", airModule({ functions: [fragment, corners] }));
    await shrink();
    const paint = (x, y) => [4 * x, 4 * y, 70];
    await dropPicture(site.button("Choose a picture for image"), paint);
    await expectPicture(size, paint, 0);
    await site.field("Texture coordinates in pixels").uncheck();
    await expectPicture(size, () => paint(0, 0), 0);
  });

  test("shows a reduction's buffers as a table, for the dispatch that is chosen", async () => {
    await site.example("SIMD-group reduction", "simd-sum.ll");
    const sums = (width) =>
      times(64, (group) =>
        group < 256 / width ? (width * (2 * group * width + width - 1)) / 2 : 0,
      );
    await eventually(async () => expect(await column(1)).toEqual(sums(64)));
    await site.field("Per threadgroup x").fill("32");
    await eventually(async () => expect(await column(1)).toEqual(sums(32)));
    await site.button("Next").click();
    await eventually(async () => expect(await column(2)).toEqual(times(64, (row) => 64 + row)));
    await site.button("Previous").click();
    await site.field("values").selectOption("ones");
    await eventually(async () =>
      expect(await column(1)).toEqual(times(64, (row) => (row < 8 ? 32 : 0))),
    );
  });

  test("gives a kernel threadgroup memory, and shows a buffer as an image", async () => {
    await site.open("reduce.ll", example("reduce"));
    await site.field("SCALE").fill("0.5");
    await eventually(async () => expect((await column(1)).slice(0, 2)).toEqual([1008, 3056]));

    await site.open(
      "ramp.ll",
      kernel({
        args: [device("out"), threadId],
        body: `${store("%id", "i32", "%out", "%id")}\nret void`,
      }),
    );
    await site.field("Show").selectOption("out as an image");
    await expectPicture(16, (x, y) => times(3, () => 16 * y + x), 0);
  });

  test("says why a function cannot run, and runs the next", async () => {
    const chase =
      "%to = load ptr addrspace(1), ptr addrspace(1) %out\nstore i8 1, ptr addrspace(1) %to";
    await site.open("chase.ll", kernels([["chase", chase], ["plain"]]));
    await site.region("Preview").getByText("WebGPU has no device addresses").waitFor();
    await site.select("plain");
    await eventually(async () => expect((await column(1)).slice(0, 2)).toEqual([1, 0]));
  });

  test("without WebGPU it says so, and the rest works", async () => {
    const plain = await launch();
    try {
      const other = await Playground.create(plain);
      await other.page.goto(server.url);
      await other.region("Preview").getByText("WebGPU is not available").waitFor();
      expect(await other.region("Preview").innerText()).toMatch(/adapter|does not offer/);
      await other.tab("SPIR-V").click();
      await other.line("Translation", "OpEntryPoint Fragment").waitFor();
      expect(other.complaints).toEqual([]);
    } finally {
      await plain.close();
    }
  });
});
