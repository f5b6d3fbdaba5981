import { describe, expect, test } from "@jest/globals";
import {
  attribute,
  builtin,
  color,
  constant,
  device,
  load,
  sampler,
  store,
  texture,
  varyingIn,
  varyingOut,
} from "../support/air.js";
import { expectClose } from "../support/compare.js";
import { picture, texelAt, texture2d } from "../support/texture.js";
import { pack } from "../support/types.js";
import { cleared, cover, float4, pixelPosition, render } from "./render.js";

const flat = ["air.flat"];
const coverage = (target) => picture(target, ([red]) => (red === cleared ? "." : "#"));
const expectTexel = (target, x, y, expected) =>
  expectClose(texelAt(target, x, y), expected, { absolute: 1e-4 });

describe("orientation", () => {
  // Top left, top right and middle left, as Metal's y points up: clockwise.
  const positions = [-1, 1, 0, 1, 1, 1, 0, 1, -1, 0, 0, 1];
  const upright = ["###.", "#...", "....", "...."];
  const nothing = Array(4).fill("....");

  test("is Metal's with an ordinary viewport", async () => {
    expect(coverage(await render({ positions, cull: "back" }))).toEqual(upright);
    expect(coverage(await render({ positions, cull: "front" }))).toEqual(nothing);
  });

  test("is mirrored without flipY", async () => {
    const target = await render({ positions, options: { flipY: false } });
    expect(coverage(target)).toEqual(upright.toReversed());
  });

  test.each([
    ["clockwise", 1],
    ["counterClockwise", 0],
  ])("front_facing with %s fronts is %i", async (frontFacing, expected) => {
    const fragment = {
      args: [builtin("front", "bool", "front_facing")],
      body: `%is = uitofp i1 %front to float\n${float4("color", "%is")}`,
    };
    expectTexel(await render({ fragment, frontFacing }), 0, 0, [expected, 0, 0, 0]);
  });

  test("position counts pixel centres from the top left, with depth and 1/w", async () => {
    const far = [-2, 2, 0.5, 2, 6, 2, 0.5, 2, -2, -6, 0.5, 2];
    const fragment = {
      args: [pixelPosition],
      body: "%color = bitcast <4 x float> %pixel to <4 x float>",
    };
    expectTexel(await render({ positions: far, fragment }), 3, 1, [3.5, 1.5, 0.25, 0.5]);
  });

  test("derivatives follow the picture's axes", async () => {
    const target = await render({
      vertex: {
        outputs: [varyingOut("up", "float")],
        body: "%up = extractelement <4 x float> %position, i32 1",
      },
      fragment: {
        args: [varyingIn("up", "float")],
        body: `${["dfdx", "dfdy", "fwidth"].map((name) => `%${name} = call float @air.${name}.f32(float %up)`).join("\n")}
          ${float4("color", "%dfdx", "%dfdy", "%fwidth")}`,
      },
    });
    expectTexel(target, 1, 2, [0, -0.5, 0.5, 0]);
  });
});

describe("vertex inputs", () => {
  test("the ids include their bases", async () => {
    const roles = ["vertex_id", "instance_id", "base_vertex", "base_instance"];
    const target = await render({
      positions: [...Array(8).fill(0), ...cover],
      indices: Uint16Array.of(0, 1, 2),
      ...{ count: 3, baseVertex: 2, baseInstance: 5, instances: 3 },
      vertex: {
        args: roles.map((role) => builtin(role, role === "instance_id" ? "ushort" : "uint", role)),
        outputs: [varyingOut("ids", "float4")],
        body: `${roles.map((role) => `%${role}.float = uitofp ${role === "instance_id" ? "i16" : "i32"} %${role} to float`).join("\n")}
          ${float4("ids", ...roles.map((role) => `%${role}.float`))}`,
      },
      fragment: {
        args: [varyingIn("ids", "float4", flat)],
        outputs: [color("ids", "float4", 0)],
        body: "",
      },
    });
    expectTexel(target, 1, 1, [2, 7, 2, 5]);
  });

  test("attributes are converted to narrow types, by vertex or by instance", async () => {
    const target = await render({
      instances: 2,
      attributes: {
        3: { format: "uchar4Normalized", bufferIndex: 1, offset: 4 },
        7: { format: "short2", bufferIndex: 1 },
      },
      layouts: { 1: { stride: 8, perInstance: true } },
      vertex: {
        buffers: { 1: Int16Array.of(0, 0, 0, 0, 4, -300, 0xff00, 0) },
        args: [attribute("pair", "short2", 7), attribute("tint", "half4", 3)],
        outputs: [varyingOut("value", "float4")],
        body: `%second = extractelement <2 x i16> %pair, i32 1
          %number = sitofp i16 %second to float
          %wide = fpext <4 x half> %tint to <4 x float>
          %value = insertelement <4 x float> %wide, float %number, i32 3`,
      },
      fragment: {
        args: [varyingIn("value", "float4", flat)],
        outputs: [color("value", "float4", 0)],
        body: "",
      },
    });
    expectTexel(target, 1, 1, [0, 1, 0, -300]);
  });
});

describe("varyings", () => {
  test("meet by name, whatever their order", async () => {
    const names = ["first", "unread", "second", "third"];
    const target = await render({
      vertex: {
        outputs: names.map((name) => varyingOut(name, "float")),
        body: names.map((name, index) => `%${name} = uitofp i32 ${index + 1} to float`).join("\n"),
      },
      fragment: {
        args: ["third", "first", "second"].map((name) => varyingIn(name, "float")),
        body: float4("color", "%first", "%second", "%third"),
      },
    });
    expectTexel(target, 2, 2, [1, 3, 4, 0]);
  });

  test("may be halves, narrow integers and booleans", async () => {
    const types = { a: "half", b: "short", c: "uint", d: "bool" };
    const entries = Object.entries(types);
    const target = await render({
      vertex: {
        outputs: entries.map(([name, type]) => varyingOut(name, type)),
        body: `%a = fptrunc float 1.5 to half\n%b = trunc i32 -7 to i16\n%c = add i32 70000, 0\n%d = icmp eq i32 0, 0`,
      },
      fragment: {
        args: entries.map(([name, type]) =>
          varyingIn(name, type, type === "half" ? undefined : flat),
        ),
        body: `%x = fpext half %a to float\n%y = sitofp i16 %b to float
          %z = uitofp i32 %c to float\n%w = uitofp i1 %d to float
          ${float4("color", "%x", "%y", "%z", "%w")}`,
      },
    });
    expectTexel(target, 2, 2, [1.5, -7, 70000, 1]);
  });

  test("are interpolated with perspective, without it, or not at all", async () => {
    const modes = {
      curved: undefined,
      straight: ["air.center", "air.no_perspective"],
      constant: flat,
    };
    const names = Object.keys(modes);
    const target = await render({
      // The second vertex is four times as far away. Each varying is w: 1, 4 and 1.
      positions: [-1, 1, 0, 1, 12, 4, 0, 4, -1, -3, 0, 1],
      vertex: {
        outputs: names.map((name) => varyingOut(name, "float")),
        body: names
          .map((name) => `%${name} = extractelement <4 x float> %position, i32 3`)
          .join("\n"),
      },
      fragment: {
        args: names.map((name) => varyingIn(name, "float", modes[name])),
        body: float4("color", ...names.map((name) => `%${name}`)),
      },
    });
    const weight = 3.5 / 8;
    expectTexel(target, 3, 0, [1 / (1 - weight + weight / 4), 1 + 3 * weight, 1, 0]);
  });
});

describe("points", () => {
  test("have the size that the vertex function gives, and coordinates from the top left", async () => {
    const target = await render({
      primitive: "point",
      positions: [0.5, 0.5, 0, 1],
      vertex: {
        outputs: [builtin("size", "float", "point_size")],
        body: "%size = fadd float 1.0, 1.0",
      },
      fragment: {
        args: [builtin("within", "float2", "point_coord")],
        body: "%color = shufflevector <2 x float> %within, <2 x float> zeroinitializer, <4 x i32> <i32 0, i32 1, i32 2, i32 3>",
      },
    });
    expect(coverage(target)).toEqual(["..##", "..##", "....", "...."]);
    expectTexel(target, 3, 0, [0.75, 0.25, 0, 0]);
  });
});

describe("fragment functions", () => {
  const column = "%x = extractelement <4 x float> %pixel, i32 0";

  test("discard drops the fragment and its stores, but it still helps with derivatives", async () => {
    const marks = new Float32Array(4);
    const target = await render({
      fragment: {
        args: [pixelPosition, device("marks", "float")],
        state: { buffers: [marks] },
        body: `entry:
          ${column}
          %index = fptoui float %x to i32
          %odd = trunc i32 %index to i1
          br i1 %odd, label %drop, label %shade
        drop:
          call void @air.discard_fragment()
          br label %shade
        shade:
          ${store("%x", "float", "%marks", "%index")}
          %square = fmul float %x, %x
          %slope = call float @air.dfdx.f32(float %square)
          ${float4("color", "%slope")}`,
      },
    });
    expect(coverage(target)).toEqual(Array(4).fill("#.#."));
    expectTexel(target, 2, 1, [3.5 ** 2 - 2.5 ** 2, 0, 0, 0]);
    expect([...marks]).toEqual([0.5, 0, 2.5, 0]);
  });

  test.each(["air.any", "air.greater"])("write depth marked %s", async (qualifier) => {
    const depth = texture2d("depth32Float", 4, 4);
    const target = await render({
      depth: { texture: depth, clear: 0.5 },
      depthCompare: "less",
      fragment: {
        args: [pixelPosition],
        outputs: [
          color("color", "float4", 0),
          builtin("depth", "float", "depth", "air.depth_qualifier", qualifier),
        ],
        body: `${column}\n%depth = fmul float %x, 0.25\n${float4("color", "1.0")}`,
      },
    });
    expect(coverage(target)).toEqual(Array(4).fill("##.."));
    expect([...depth.data.subarray(0, 4)]).toEqual([0.125, 0.375, 0.5, 0.5]);
  });

  test("write several targets of different types", async () => {
    const targets = { 0: "rgba8Unorm", 1: "rgba32Sint", 3: "r32Float" };
    const colors = Object.fromEntries(
      Object.entries(targets).map(([index, format]) => [
        index,
        { texture: texture2d(format, 4, 4) },
      ]),
    );
    await render({
      colors,
      fragment: {
        outputs: [
          color("single", "float", 3),
          color("tint", "half4", 0),
          color("numbers", "short4", 1),
        ],
        body: `%single = fadd float 2.0, 0.5
          %tint = fptrunc <4 x float> <float 1.0, float 0.0, float 0.25, float 1.0> to <4 x half>
          %numbers = trunc <4 x i32> <i32 -1, i32 2, i32 -300, i32 4> to <4 x i16>`,
      },
    });
    const texels = Object.values(colors).map(({ texture }) => texelAt(texture, 1, 1));
    expect(texels).toEqual([[255, 0, 64, 255], [-1, 2, -300, 4], [2.5]]);
  });

  test("have buffer slots apart from the vertex function's", async () => {
    const target = await render({
      vertex: {
        args: [constant("value", "float")],
        buffers: [pack("float", [3])],
        outputs: [varyingOut("passed", "float")],
        body: load("%passed", "float", "%value", 0, 2),
      },
      fragment: {
        args: [varyingIn("passed", "float"), constant("value", "float")],
        state: { buffers: [pack("float", [4])] },
        body: `${load("%own", "float", "%value", 0, 2)}\n${float4("color", "%passed", "%own")}`,
      },
    });
    expectTexel(target, 0, 3, [3, 4, 0, 0]);
  });

  test.each([
    [0, 1],
    [1, 2],
  ])(
    "sample with a bias of %i at level %i of a texture twice the target's size",
    async (bias, level) => {
      const target = await render({
        fragment: {
          args: [pixelPosition, texture("image", "float", "sample"), sampler("state")],
          state: {
            textures: [texture2d("rgba32Float", 8, 8, (x, y, level) => [x, y, level, 1], 4)],
            samplers: { 0: { mipFilter: "nearest" } },
          },
          body: `%xy = shufflevector <4 x float> %pixel, <4 x float> undef, <2 x i32> <i32 0, i32 1>
          %at = fmul <2 x float> %xy, <float 0.25, float 0.25>
          %pair = call { <4 x float>, i8 } @air.sample_texture_2d.v4f32(ptr addrspace(1) %image, ptr addrspace(2) %state, <2 x float> %at, i1 true, <2 x i32> zeroinitializer, i1 false, float ${bias}.0, float 0.0, i32 0)
          %color = extractvalue { <4 x float>, i8 } %pair, 0`,
        },
      });
      expectTexel(target, 3, 1, [3 >> bias, 1 >> bias, level, 1]);
    },
  );
});
