import { describe, expect, test } from "@jest/globals";
import {
  builtin,
  color,
  device,
  load,
  named,
  operands,
  store,
  texture,
  varyingIn,
  varyingOut,
} from "../support/air.js";
import { expectClose } from "../support/compare.js";
import { samplerOperand } from "../support/sampler.js";
import { picture, texelAt, texture2d } from "../support/texture.js";
import { translate } from "../support/translate.js";
import { cleared, cover, float4, pixelPosition, render, stages } from "./render.js";

const coverage = (target) => picture(target, ([red]) => (red === cleared ? "." : "#"));
const instance = builtin("instance", "uint", "instance_id");
const flat = ["air.flat"];

/** The varying `at` is the position in pixels. */
const passingPixels = {
  outputs: [varyingOut("at", "float2")],
  body: `%clip = shufflevector <4 x float> %position, <4 x float> undef, <2 x i32> <i32 0, i32 1>
    %scaled = fmul <2 x float> %clip, <float 2.0, float -2.0>
    %at = fadd <2 x float> %scaled, <float 2.0, float 2.0>`,
};
const joined = (first, second) =>
  `%color = shufflevector <2 x float> ${first}, <2 x float> ${second}, <4 x i32> <i32 0, i32 1, i32 2, i32 3>`;

describe("with four samples", () => {
  const places = [
    [0.375, 0.125],
    [0.875, 0.375],
    [0.125, 0.625],
    [0.625, 0.875],
  ];

  /** The samples of the pixel at (1, 2), which start as their own numbers. */
  async function samples(state) {
    const data = Float32Array.from({ length: 256 }, (_, index) => index >> 6);
    const target = { format: "rgba32Float", size: [4, 4], samples: 4, data };
    await render({ colors: [{ texture: target }], vertex: passingPixels, ...state });
    return places.flatMap((_, sample) =>
      texelAt({ ...target, data: data.subarray(64 * sample) }, 1, 2),
    );
  }
  const expectSamples = async (state, formula) =>
    expectClose(await samples(state), places.flatMap(formula), { absolute: 1e-4 });

  test("a varying moves to each sample, and the position stays at the centre", async () => {
    const fragment = {
      args: [pixelPosition, varyingIn("at", "float2", ["air.sample", "air.perspective"])],
      body: `%xy = shufflevector <4 x float> %pixel, <4 x float> undef, <2 x i32> <i32 0, i32 1>
        ${joined("%at", "%xy")}`,
    };
    await expectSamples({ fragment }, ([x, y]) => [1 + x, 2 + y, 1.5, 2.5]);
  });

  const sampleId = builtin("sample", "uint", "sample_id");

  test("a varying of the centre stays there while each sample is shaded", async () => {
    const fragment = {
      args: [sampleId, varyingIn("at", "float2")],
      body: `%number = uitofp i32 %sample to float
        %numbers = insertelement <2 x float> zeroinitializer, float %number, i32 0
        ${joined("%at", "%numbers")}`,
    };
    await expectSamples({ fragment }, (_, sample) => [1.5, 2.5, sample, 0]);
    // A plain load may move to the sample, though not every driver moves it.
    const { code } = translate(stages({ fragment }), { target: "spvasm" }, "fs");
    expect(code).toMatch(/InterpolateAtOffset/);
  });

  test.each([
    ["sample_id", sampleId],
    ["varying", varyingIn("at", "float2", ["air.sample", "air.perspective"])],
  ])("a %s that is never read still runs the function for each sample", async (_, unread) => {
    const runs = new Uint32Array(1);
    const fragment = {
      args: [unread, device("runs")],
      state: { buffers: [runs] },
      body: `%before = call i32 @air.atomic.global.add.u.i32(ptr addrspace(1) %runs, i32 1, i32 0, i32 2, i1 true)
        ${float4("color", "1.0")}`,
    };
    await samples({ fragment });
    expect(runs[0]).toBe(4 * 4 * 4);
  });

  test.each([
    [[], 0b1111],
    [["air.post_depth_coverage"], 0b1010],
  ])("the mask with %j is %d where two samples fail the depth test", async (qualifiers, mask) => {
    const fragment = {
      args: [builtin("covered", "uint", "sample_mask_in", ...qualifiers)],
      attributes: ["early_fragment_tests"],
      body: `%bits = uitofp i32 %covered to float\n${float4("color", "%bits")}`,
    };
    // Depth rises with x, and passes where it is above that of the middle of the pixel at x = 1.
    const positions = [-1, 1, 0, 1, 3, 1, 1, 1, -1, -3, 0, 1];
    const depth = { texture: { format: "depth32Float", size: [4, 4], samples: 4 }, clear: 1.5 / 8 };
    const found = await samples({ fragment, positions, depth, depthCompare: "greater" });
    expect(places.map((_, sample) => found[4 * sample])).toEqual([0, mask, 2, mask]);
  });

  test("a mask that Vulkan would fill otherwise is refused", () => {
    const translateWith = (qualifiers, others, options) => () => {
      const fragment = {
        args: [builtin("covered", "uint", "sample_mask_in", ...qualifiers), ...others],
        attributes: ["early_fragment_tests"],
        body: `%bits = uitofp i32 %covered to float\n${float4("color", "%bits")}`,
      };
      return translate(stages({ fragment }), options, "fs");
    };
    expect(translateWith(["air.post_depth_coverage"], [], { target: "wgsl" })).toThrow(
      /post_depth_coverage.*not-in-webgpu/,
    );
    expect(translateWith([], [sampleId])).toThrow(/'covered .* runs for each sample/);
    expect(translateWith([], [sampleId], { sampleCount: 1 })).not.toThrow();
  });

  test("a centroid varying lies in the part that is covered", async () => {
    // The triangle's left edge is at x = 1.75, so it covers only sample 1 of that pixel.
    const positions = [-0.125, 3, 0, 1, 5, 0, 0, 1, -0.125, -3, 0, 1];
    const fragment = {
      args: [varyingIn("at", "float2", ["air.centroid", "air.perspective"])],
      body: joined("%at", "%at"),
    };
    const [x] = (await samples({ positions, fragment })).slice(4);
    expect(x).toBeGreaterThanOrEqual(1.75);
    expect(x).toBeLessThanOrEqual(2);
  });

  test.each([undefined, 4])(
    "a sample knows its number, place and count (option: %s)",
    async (sampleCount) => {
      const fragment = {
        args: [builtin("sample", "uint", "sample_id")],
        body: `%place = call <2 x float> @air.get_sample_position.v2f32(i32 %sample, i32 0)
        %count = call i32 @air.get_num_samples.i32(i32 0)
        %one = insertelement <2 x i32> undef, i32 %sample, i32 0
        %both = insertelement <2 x i32> %one, i32 %count, i32 1
        %numbers = uitofp <2 x i32> %both to <2 x float>
        ${joined("%place", "%numbers")}`,
      };
      await expectSamples({ fragment, options: { sampleCount } }, (place, sample) => [
        ...place,
        sample,
        4,
      ]);
    },
  );

  test("the mask that comes in is the coverage, and the one that goes out drops samples", async () => {
    const fragment = {
      args: [builtin("covered", "uint", "sample_mask_in")],
      outputs: [color("color", "float4", 0), builtin("mask", "uint", "sample_mask")],
      body: `%mask = and i32 %covered, 5\n%bits = uitofp i32 %covered to float\n${float4("color", "%bits")}`,
    };
    await expectSamples({ fragment }, (_, sample) =>
      sample % 2 ? Array(4).fill(sample) : [15, 0, 0, 0],
    );
  });

  test("an interpolant is pulled at the centre, the centroid, a sample and an offset", async () => {
    const interpolant = {
      ...varyingIn("at", "float2", ["air.interpolation_function", "air.perspective"]),
      llvm: "ptr addrspace(1)",
    };
    const pull = (where, rest = "") =>
      `%${where} = call <2 x float> @air.interpolate_${where}_perspective.v2f32(ptr addrspace(1) %at${rest})`;
    const pulling = (first, second) => ({
      args: [interpolant],
      body: [
        pull("center"),
        pull("centroid"),
        pull("sample", ", i32 2"),
        pull("offset", ", <2 x float> <float 0.25, float 0.75>"),
        joined(first, second),
      ].join("\n"),
    });
    await expectSamples({ fragment: pulling("%center", "%centroid") }, () => [1.5, 2.5, 1.5, 2.5]);
    await expectSamples({ fragment: pulling("%sample", "%offset") }, () => [
      1.125, 2.625, 1.25, 2.75,
    ]);
  });

  test("framebuffer fetch reads each sample's own colour", async () => {
    const fragment = {
      args: [builtin("before", "float4", "render_target", 0)],
      body: "%color = fadd <4 x float> %before, %before",
    };
    await expectSamples({ fragment, options: { sampleCount: 4 } }, (_, sample) =>
      Array(4).fill(2 * sample),
    );
  });
});

describe("a vertex function", () => {
  test("clips by each of its distances", async () => {
    const distances = {
      name: "distances",
      llvm: "[2 x float]",
      metadata: () =>
        `${operands("air.clip_distance", "air.clip_distance_array_size", 2)}, ${named("float", "distances")}`,
    };
    const vertex = {
      outputs: [distances],
      body: `%x = extractelement <4 x float> %position, i32 0
        %y = extractelement <4 x float> %position, i32 1
        %one = insertvalue [2 x float] undef, float %x, 0
        %distances = insertvalue [2 x float] %one, float %y, 1`,
    };
    expect(coverage(await render({ vertex }))).toEqual(["..##", "..##", "....", "...."]);
  });

  /** Sends each instance or view to the layer or viewport of its number, and shows that number. */
  const routing = (role, source) => ({
    vertex: {
      args: [source],
      outputs: [builtin("index", "uint", role)],
      body: `%index = freeze i32 %${source.name}`,
    },
    fragment: {
      args: [builtin("index", "uint", role)],
      body: `%number = uitofp i32 %index to float\n${float4("color", "%number")}`,
    },
  });

  test.each([
    ["instance", instance, { instances: 2 }],
    ["amplified view", builtin("view", "uint", "amplification_id"), { amplification: 2 }],
  ])("chooses the layer of each %s", async (_, source, state) => {
    const target = { format: "r32Float", size: [1, 1], layers: 3, data: Float32Array.of(9, 9, 9) };
    await render({
      ...routing("render_target_array_index", source),
      colors: [{ texture: target }],
      ...state,
    });
    expect([...target.data]).toEqual([0, 1, 9]);
  });

  test("chooses the viewport", async () => {
    const viewports = [
      [0, 0, 4, 1],
      [2, 2, 2, 2],
    ];
    const target = await render({
      ...routing("viewport_array_index", instance),
      viewports,
      instances: 2,
    });
    expect(picture(target, ([red]) => (red === cleared ? "." : red))).toEqual([
      "0000",
      "....",
      "..11",
      "..11",
    ]);
  });

  /** Instance 2 has nowhere to go. Each instance adds its number, plus 1, to the target. */
  const overflowing = (role) => ({
    instances: 3,
    blend: ["one", "one"],
    vertex: {
      args: [instance],
      outputs: [builtin("index", "uint", role), varyingOut("number", "float")],
      body: "%index = freeze i32 %instance\n%next = add i32 %index, 1\n%number = uitofp i32 %next to float",
    },
    fragment: { args: [varyingIn("number", "float", flat)], body: float4("color", "%number") },
  });

  test("takes the first layer for one that is not there", async () => {
    const target = { format: "r32Float", size: [1, 1], layers: 2, data: new Float32Array(2) };
    await render({ ...overflowing("render_target_array_index"), colors: [{ texture: target }] });
    expect([...target.data]).toEqual([1 + 3, 2]);
  });

  test("takes the first viewport for one that is not there", async () => {
    const target = texture2d("r32Float", 2, 1, () => [0]);
    const viewports = [0, 1].map((x) => [x, 0, 1, 1]);
    await render({
      ...overflowing("viewport_array_index"),
      colors: [{ texture: target }],
      viewports,
    });
    expect([...target.data]).toEqual([1 + 3, 2]);
  });
});

describe("a fragment function", () => {
  test("knows its view and how many there are", async () => {
    const fragment = {
      args: [
        builtin("view", "ushort", "amplification_id"),
        builtin("views", "uint", "amplification_count"),
      ],
      body: `%a = uitofp i16 %view to float\n%b = uitofp i32 %views to float\n${float4("color", "%a", "%b")}`,
    };
    expect(texelAt(await render({ fragment, amplification: 2 }), 0, 0)).toEqual([1, 2, 0, 0]);
  });

  test("writes the stencil reference", async () => {
    const stencil = texture2d("stencil8", 4, 4);
    await render({
      depth: { texture: stencil, clear: 0 },
      fragment: {
        args: [pixelPosition],
        outputs: [color("pixel", "float4", 0), builtin("reference", "uint", "stencil")],
        body: "%x = extractelement <4 x float> %pixel, i32 0\n%reference = fptoui float %x to i32",
      },
    });
    expect([...stencil.data.subarray(4, 8)]).toEqual([0, 1, 2, 3]);
  });

  test("gives two sources for blending", async () => {
    const target = await render({
      blend: ["one", "source1Color"],
      fragment: {
        outputs: [color("first", "float4", 0), builtin("second", "float4", "render_target", 0, 1)],
        body: `${float4("first", "8.0", "8.0")}\n${float4("second", "0.5", "0.25")}`,
      },
    });
    expect(texelAt(target, 1, 1)).toEqual([8 + 0.5 * cleared, 8 + 0.25 * cleared, 0, 0]);
  });

  test.each([
    [[], 1],
    [["early_fragment_tests"], 0],
  ])("with %j stores %i behind the depth buffer", async (attributes, expected) => {
    const mark = new Uint32Array(1);
    await render({
      depth: { texture: texture2d("depth32Float", 4, 4), clear: 0 },
      depthCompare: "less",
      fragment: {
        attributes,
        args: [device("mark")],
        state: { buffers: [mark] },
        body: `${store(1, "i32", "%mark", 0)}\n${float4("color", "1.0")}`,
      },
    });
    expect(mark[0]).toBe(expected);
  });

  const numbered = {
    args: [instance],
    outputs: [varyingOut("digit", "uint")],
    body: "%digit = add i32 %instance, 1",
  };
  const appending = "%tens = mul i32 %before, 10\n%after = add i32 %tens, %digit";

  test("fetches what the earlier primitives of its draw left", async () => {
    const target = texture2d("r32Uint", 4, 4, () => [9]);
    await render({
      colors: { 2: { texture: target } },
      instances: 3,
      vertex: numbered,
      fragment: {
        args: [varyingIn("digit", "uint", flat), builtin("before", "uint", "render_target", 2)],
        outputs: [color("after", "uint", 2)],
        body: appending,
      },
    });
    expect([...target.data]).toEqual(Array(16).fill(9123));
  });

  test("takes its turn in a raster order group", async () => {
    const plain = device("slots");
    const ordered = {
      ...plain,
      metadata: (index) => `${plain.metadata(index)}, ${operands("air.raster_order_group", 0)}`,
    };
    const slots = new Uint32Array(4);
    const fragment = {
      args: [pixelPosition, varyingIn("digit", "uint", flat), ordered],
      state: { buffers: [slots] },
      body: `%x = extractelement <4 x float> %pixel, i32 0
        %column = fptoui float %x to i32
        ${load("%before", "i32", "%slots", "%column")}
        ${appending}
        ${store("%after", "i32", "%slots", "%column")}
        ${float4("color", "1.0")}`,
    };
    const { code } = translate(stages({ vertex: numbered, fragment }), { target: "spvasm" }, "fs");
    expect(code).toMatch(
      /PixelInterlockOrderedEXT[^]*Coherent[^]*OpBeginInvocationInterlockEXT[^]*OpLoad[^]*OpStore[^]*OpEndInvocationInterlockEXT/,
    );
    await render({
      vertex: numbered,
      fragment,
      instances: 3,
      viewports: [[0, 0, 4, 1]],
      positions: cover,
    });
    expect([...slots]).toEqual(Array(4).fill(123));
  });

  test("asks for the level that a sample would read", async () => {
    const ask = (name) =>
      `%${name} = call float @air.calculate_${name}_lod_texture_2d(ptr addrspace(1) %image, ${samplerOperand({ mip: "linear" })}, <2 x float> %at, i32 0)`;
    const target = await render({
      vertex: passingPixels,
      fragment: {
        args: [varyingIn("at", "float2"), texture("image", "float", "sample")],
        state: { textures: [texture2d("r32Float", 8, 8, undefined, 2)] },
        body: `${ask("clamped")}\n${ask("unclamped")}\n${float4("color", "%clamped", "%unclamped")}`,
      },
    });
    expectClose(texelAt(target, 1, 1), [1, 3, 0, 0], { absolute: 1 / 16 });
  });

  test.each(["simd", "quad"])("learns from %s_is_helper_thread of its discard", async (group) => {
    const isHelper = (name) => `
      %${name}.flag = call i1 @air.${group}_is_helper_thread()
      %${name}.real = uitofp i1 %${name}.flag to float
      %${name} = call float @air.dfdx.f32(float %${name}.real)`;
    const fragment = {
      args: [pixelPosition],
      body: `${isHelper("before")}
        %x = extractelement <4 x float> %pixel, i32 0
        %last = fcmp ogt float %x, 3.0
        br i1 %last, label %discard, label %end
        discard:
        call void @air.discard_fragment()
        br label %end
        end:
        ${isHelper("after")}
        ${float4("color", "%before", "%after", "%after.real")}`,
    };
    // Clipping may split a triangle, and its pieces have helpers along their edges.
    const positions = [-1, 1, 0, 1, 1, 1, 0, 1, -1, -1, 0, 1];
    const target = await render({ fragment, positions, viewports: [[0, 0, 16, 16]] });
    expect([0, 2, 3].map((x) => texelAt(target, x, 1))).toEqual([
      [0, 0, 0, 0],
      [0, 1, 0, 0],
      Array(4).fill(cleared),
    ]);
    expect(() => translate(stages({ fragment }), { target: "wgsl" }, "fs")).toThrow(
      /helper.*not-in-webgpu/,
    );
  });

  test("has its barycentric coordinates as a built-in", () => {
    const fragment = {
      args: [builtin("weights", "float3", "barycentric_coord", "air.center", "air.no_perspective")],
      body: `%x = extractelement <3 x float> %weights, i32 0\n${float4("color", "%x")}`,
    };
    const { code, reflection } = translate(stages({ fragment }), { target: "spvasm" }, "fs");
    expect(code).toMatch(/BuiltIn BaryCoordNoPerspKHR/);
    expect(reflection.requires.features).toEqual(["fragmentShaderBarycentric"]);
  });
});
