import { describe, expect, test } from "@jest/globals";
import {
  builtin,
  device,
  kernel,
  load,
  sampler,
  store,
  texture,
  threadId,
} from "../support/air.js";
import { expectClose } from "../support/compare.js";
import { dispatch } from "../support/harness.js";
import { samplerWord } from "../support/sampler.js";
import { texture2d } from "../support/texture.js";
import { translate } from "../support/translate.js";
import { mslType, pack, unpack, zeros } from "../support/types.js";

/** 4 by 2 with two levels. A texel holds its own x, y and level. */
const image = () => texture2d("rgba32Float", 4, 2, (x, y, level) => [x, y, level, 1], 2);

/** Gives x, y, level and alpha as sampled at each of `points`, in one list. */
async function sample(
  points,
  {
    state,
    bound,
    options,
    level,
    offset = [0, 0],
    element = "float",
    twoWords,
    source: given = image(),
  },
) {
  const { llvm, suffix } = mslType(`${element}4`);
  const word = state && samplerWord(state);
  const initializer = twoWords
    ? `[2 x i64] [i64 ${word}, i64 0]`
    : `i64 ${state && BigInt.asIntN(64, word | (1n << 63n))}`;
  const operands = [
    `ptr addrspace(1) %image, ptr addrspace(2) ${state ? "@state" : "%bound"}, <2 x float> %at`,
    `i1 true, <2 x i32> <i32 ${offset[0]}, i32 ${offset[1]}>`,
    `i1 ${level !== undefined}, float ${(level ?? 0).toFixed(1)}, float 0.0, i32 0`,
  ];
  const source = kernel({
    args: [
      device("out", `${element}4`),
      device("points", "float2"),
      texture("image", element, "sample"),
      sampler("bound"),
      threadId,
    ],
    globals: state && `@state = internal addrspace(2) constant ${initializer}, align 8`,
    samplers: state && ["state"],
    body: `${load("%at", "<2 x float>", "%points", "%id")}
      %pair = call { ${llvm}, i8 } @air.sample_texture_2d.${suffix}(${operands.join(", ")})
      %texel = extractvalue { ${llvm}, i8 } %pair, 0
      ${store("%texel", llvm, "%out", "%id")}
      ret void`,
  });
  const out = zeros(`${element}4`, points.length);
  await dispatch(translate(source, options), {
    buffers: [out, pack("float2", points)],
    textures: [given],
    samplers: bound && { 0: bound },
    threads: points.length,
  });
  return unpack(`${element}4`, out).flat();
}

/** Filtering has 8 bits of sub-texel precision on most devices. */
const expectTexels = (actual, texels) => expectClose(actual, texels.flat(), { absolute: 1 / 128 });

describe("sampling", () => {
  const linear = { magFilter: "linear", minFilter: "linear" };

  test.each(["float", "half"])("with a bound sampler gives %s", async (element) => {
    const points = [
      [0.3, 0.1],
      [0.7, 0.6],
    ];
    expectTexels(await sample(points, { bound: {}, element }), [
      [1, 0, 0, 1],
      [2, 1, 0, 1],
    ]);
    expectTexels(await sample(points, { bound: linear, element }), [
      [0.7, 0, 0, 1],
      [2.3, 0.7, 0, 1],
    ]);
  });

  test.each([
    [{ address: "edge" }, [3, 0, 0, 1]],
    [{ address: "repeat" }, [1, 1, 0, 1]],
    [{ address: "mirror" }, [2, 0, 0, 1]],
    [{ address: "zero" }, [0, 0, 0, 0]],
    [{ address: "zero", border: 1 }, [0, 0, 0, 1]],
    [{ address: "zero", border: 2 }, [1, 1, 1, 1]],
  ])("outside the texture with the constexpr sampler %j", async (state, texel) => {
    expectTexels(await sample([[1.375, -0.25]], { state }), [texel]);
  });

  test.each([false, true])(
    "filters as a constexpr sampler says (two words: %s)",
    async (twoWords) => {
      expectTexels(await sample([[0.7, 0.6]], { state: { linear: true }, twoWords }), [
        [2.3, 0.7, 0, 1],
      ]);
    },
  );

  test.each([
    ["none", 1, [3, 0, 0, 1]],
    ["nearest", 1, [1, 0, 1, 1]],
    ["linear", 0.5, [2, 0, 0.5, 1]],
    ["linear", undefined, [3, 0, 0, 1]],
  ])("with the mip filter %s at level %s", async (mip, level, texel) => {
    expectTexels(await sample([[0.9, 0.1]], { state: { mip }, level }), [texel]);
  });

  test("adds a texel offset, of which four signed bits count", async () => {
    expectTexels(await sample([[0.6, 0.1]], { state: {}, offset: [15, 17] }), [[1, 1, 0, 1]]);
  });

  test("filters bicubically, which is exact for a parabola", async () => {
    const source = texture2d("rgba32Float", 8, 8, (x, y) => [x * x, y * y, x * y, 1]);
    const [x, y] = [3.25, 4.5];
    const point = [(x + 0.5) / 8, (y + 0.5) / 8];
    const texel = await sample([point], { state: { bicubic: true }, source });
    expectClose(texel, [x * x, y * y, x * y, 1], { absolute: 1e-4 });
  });

  test("blends two levels that are filtered bicubically", async () => {
    const texel = await sample([[0.5, 0.5]], {
      state: { bicubic: true, mip: "linear" },
      level: 0.5,
    });
    expectClose(texel, [1, 0.25, 0.5, 1], { absolute: 1e-4 });
  });

  describe.each([
    ["a constexpr sampler", { state: { linear: true, pixel: true } }],
    ["a bound sampler", { bound: linear, options: { pixelCoordinateSamplers: [0] } }],
  ])("in pixel coordinates with %s", (_, how) => {
    test("filters and clamps", async () => {
      const texels = [
        [2, 1, 0, 1],
        [0.75, 0.5, 0, 1],
        [3, 0, 0, 1],
      ];
      expectTexels(
        await sample(
          [
            [2.5, 1.5],
            [1.25, 1],
            [9, -3],
          ],
          how,
        ),
        texels,
      );
    });

    test("takes an offset", async () => {
      expectTexels(await sample([[0.5, 1.5]], { ...how, offset: [2, -1] }), [[2, 0, 0, 1]]);
    });
  });
});

describe("reading and writing", () => {
  test.each([
    ["float", "rgba32Float", "v4f32", "uint2", -1.5],
    ["half", "rgba32Float", "v4f16", "uint2", -1.5],
    ["float", "rgba32Float", "i16.v4f32", "ushort2", -1.5],
    ["float", "rgba8Unorm", "v4f32", "uint2", 200],
    ["int", "rgba32Sint", "s.v4i32", "uint2", -(2 ** 30) - 1],
    ["uint", "rgba32Uint", "u.v4i32", "uint2", 2 ** 32 - 3],
  ])("transposes %s texels in %s by %s", async (element, format, suffix, coordinates, alpha) => {
    const [texel, at] = [mslType(`${element}4`).llvm, mslType(coordinates)];
    const level = `${at.scalar.llvm} 0`;
    const source = kernel({
      args: [
        texture("from", element, "read"),
        texture("to", element, "write"),
        builtin("at", coordinates, "thread_position_in_grid"),
      ],
      body: `%pair = call { ${texel}, i8 } @air.read_texture_2d.${suffix}(ptr addrspace(1) %from, ${at.llvm} %at, ${level}, i32 1)
        %texel = extractvalue { ${texel}, i8 } %pair, 0
        %across = shufflevector ${at.llvm} %at, ${at.llvm} undef, <2 x i32> <i32 1, i32 0>
        call void @air.write_texture_2d.${suffix}(ptr addrspace(1) %to, ${at.llvm} %across, ${texel} %texel, ${level}, i32 2)
        ret void`,
    });
    const textures = [texture2d(format, 3, 2, (x, y) => [x, y, 7, alpha]), texture2d(format, 2, 3)];
    await dispatch(translate(source), { textures, threads: [3, 2] });
    expect(textures[1].data).toEqual(texture2d(format, 2, 3, (x, y) => [y, x, 7, alpha]).data);
  });

  test("changes a read-write texture in place", async () => {
    const source = kernel({
      args: [
        texture("image", "float", "read_write"),
        builtin("at", "uint2", "thread_position_in_grid"),
      ],
      body: `%pair = call { <4 x float>, i8 } @air.read_texture_2d.v4f32(ptr addrspace(1) %image, <2 x i32> %at, i32 0, i32 3)
        %texel = extractvalue { <4 x float>, i8 } %pair, 0
        %twice = fadd <4 x float> %texel, %texel
        call void @air.write_texture_2d.v4f32(ptr addrspace(1) %image, <2 x i32> %at, <4 x float> %twice, i32 0, i32 3)
        ret void`,
    });
    const target = texture2d("r32Float", 2, 2, (x, y) => [1 + x + 2 * y]);
    await dispatch(translate(source), { textures: [target], threads: [2, 2] });
    expect([...target.data]).toEqual([2, 4, 6, 8]);
  });

  test("declares a format that the host names, and then needs no feature", async () => {
    const source = kernel({
      args: [texture("image", "float", "write")],
      body: `call void @air.write_texture_2d.v4f32(ptr addrspace(1) %image, <2 x i32> zeroinitializer, <4 x float> <float 1.0, float 0.0, float 0.25, float 1.0>, i32 0, i32 2)
        ret void`,
    });
    expect(translate(source).reflection.requires.features).toEqual([
      "shaderStorageImageWriteWithoutFormat",
    ]);
    expect(() => translate(source, { textureFormats: { 0: "r32Uint" } })).toThrow(/does not suit/);
    const module = translate(source, { textureFormats: { image: "rgba8Unorm" } });
    expect(module.reflection.requires.features).toEqual([]);
    expect(module.reflection.bindings[0].format).toBe("rgba8Unorm");
    const target = texture2d("rgba8Unorm", 1, 1);
    await dispatch(module, { textures: [target] });
    expect([...target.data]).toEqual([255, 0, 64, 255]);
  });

  test("reads a level with the newer operands, and asks for its size", async () => {
    const source = kernel({
      args: [device("texel", "float4"), device("size"), texture("image", "float", "sample")],
      body: `%dummy = call ptr addrspace(2) @air.get_read_sampler()
        %pair = call { <4 x float>, i8 } @air.read_texture_2d.v4f32(ptr addrspace(1) %image, ptr addrspace(2) %dummy, <2 x i32> <i32 1, i32 0>, <2 x i32> zeroinitializer, i32 1, i32 0)
        %value = extractvalue { <4 x float>, i8 } %pair, 0
        ${store("%value", "<4 x float>", "%texel", 0)}
        %width = call i32 @air.get_width_texture_2d(ptr addrspace(1) %image, i32 0)
        %height = call i32 @air.get_height_texture_2d(ptr addrspace(1) %image, i32 1)
        ${store("%width", "i32", "%size", 0)}
        ${store("%height", "i32", "%size", 1)}
        ret void`,
    });
    const [texel, size] = [new Float32Array(4), new Uint32Array(2)];
    await dispatch(translate(source), { buffers: [texel, size], textures: [image()] });
    expect([...texel, ...size]).toEqual([1, 0, 1, 1, 4, 1]);
  });

  test("chooses between two textures by thread", async () => {
    const source = kernel({
      args: [
        device("out", "float4"),
        texture("even", "float", "read"),
        texture("odd", "float", "read"),
        threadId,
      ],
      body: `%isOdd = trunc i32 %id to i1
        %image = select i1 %isOdd, ptr addrspace(1) %odd, ptr addrspace(1) %even
        %pair = call { <4 x float>, i8 } @air.read_texture_2d.v4f32(ptr addrspace(1) %image, <2 x i32> zeroinitializer, i32 0, i32 1)
        %texel = extractvalue { <4 x float>, i8 } %pair, 0
        ${store("%texel", "<4 x float>", "%out", "%id")}
        ret void`,
    });
    const out = new Float32Array(12);
    const textures = [5, 6].map((value) => texture2d("r32Float", 1, 1, () => [value]));
    await dispatch(translate(source), { buffers: [out], textures, threadgroupSize: 3 });
    expect([out[0], out[4], out[8]]).toEqual([5, 6, 5]);
  });

  test.each([
    [[image()], 0],
    [[], 1],
  ])("tells whether a texture is bound (%#)", async (textures, isNull) => {
    const source = kernel({
      args: [device("out"), texture("image", "float", "sample")],
      body: `%null = call i1 @air.is_null_texture_2d(ptr addrspace(1) %image)
        %word = zext i1 %null to i32
        ${store("%word", "i32", "%out", 0)}
        ret void`,
    });
    const out = Uint32Array.of(9);
    await dispatch(translate(source), { buffers: [out], textures });
    expect(out[0]).toBe(isNull);
  });
});
