import { describe, expect, test } from "@jest/globals";
import { airModule, builtin } from "../support/air.js";
import { expectClose } from "../support/compare.js";
import { drawEffect } from "../support/draw-effect.js";
import { colorAt, effect, input, noise, opaqueInput, painted } from "../support/effects.js";
import { samplerOperand } from "../support/sampler.js";
import { translate } from "../support/translate.js";

const position = input("position", "float2");
const image = noise();
const drawn = (source, state) => drawEffect((options) => translate(source, options), state);
const kindOf = (source, options) => translate(source, options).reflection.effect;
/** A half's precision, and that of the 8 bits with which a device may filter. */
const [asHalf, filtered] = [{ absolute: 1e-3 }, { absolute: 6e-3 }];

describe("SwiftUI", () => {
  const tint = effect({
    args: [position, input("color", "half4"), input("gain", "half"), input("shift", "float3")],
    result: "half4",
    body: `%x = extractelement <3 x float> %shift, i32 2
      %narrow = fptrunc float %x to half
      %red = extractelement <4 x half> %color, i32 0
      %scaled = fmul half %red, %gain
      %sum = fadd half %scaled, %narrow
      %result = insertelement <4 x half> %color, half %sum, i32 0`,
  });

  test("a colour effect takes each pixel of the source, and its arguments in Metal's layout", async () => {
    const { reflection } = translate(tint);
    expect(reflection).toMatchObject({ name: "test", stage: "fragment", effect: "color" });
    expect(reflection.bindings[0].layout).toEqual({
      type: "Arguments",
      size: 32,
      members: [
        { name: "gain", offset: 0, type: "half", size: 2 },
        { name: "shift", offset: 16, type: "float3", size: 16 },
      ],
    });
    const values = { gain: 0.5, shift: [7, 7, 0.25] };
    const expected = painted((at) =>
      colorAt(image, at).map((it, lane) => (lane ? it : it / 2 + 0.25)),
    );
    expectClose(await drawn(tint, { values, textures: [image] }), expected, asHalf);
  });

  test("as a shape style, the same signature takes its colour from the buffer", async () => {
    const options = { effect: { fill: true } };
    const values = { color: [1, 0.5, 0.25, 1], gain: 0.5, shift: [7, 7, 0.25] };
    expect(kindOf(tint, options)).toBe("fill");
    const expected = painted(() => [0.75, 0.5, 0.25, 1]);
    expectClose(await drawn(tint, { values, options }), expected, {});
  });

  test.each([1, 2])("a distortion moves by points of %d pixels", async (scale) => {
    const source = effect({
      args: [position, input("by", "float2")],
      result: "float2",
      body: "%result = fadd <2 x float> %position, %by",
    });
    expect(kindOf(source)).toBe("distortion");
    const state = { values: { by: [1.25, -2] }, textures: [image], options: { effect: { scale } } };
    const moved = ([x, y]) => colorAt(image, [x + 1.25 * scale, y - 2 * scale], "transparent");
    expectClose(await drawn(source, state), painted(moved), filtered);
  });

  test.each([1, 2])("a layer maps points of %d pixels to its texture", async (scale) => {
    const source = effect({
      structs: ["SwiftUI::Layer"],
      globals: "%Texture = type { ptr addrspace(1) }",
      args: [
        position,
        opaqueInput("tex", "texture2d<half, sample>", "%Texture"),
        opaqueInput("info", "float2", "[5 x <2 x float>]"),
      ],
      result: "half4",
      body: `${[0, 1, 2, 3, 4].map((at) => `%i${at} = extractvalue [5 x <2 x float>] %info, ${at}`).join("\n")}
        %p = fadd <2 x float> %position, <float -1.5, float 1.0>
        %x = shufflevector <2 x float> %p, <2 x float> poison, <2 x i32> zeroinitializer
        %y = shufflevector <2 x float> %p, <2 x float> poison, <2 x i32> <i32 1, i32 1>
        %row = call <2 x float> @air.fma.v2f32(<2 x float> %y, <2 x float> %i1, <2 x float> %i2)
        %uv = call <2 x float> @air.fma.v2f32(<2 x float> %x, <2 x float> %i0, <2 x float> %row)
        %in = call <2 x float> @air.clamp.v2f32(<2 x float> %uv, <2 x float> %i3, <2 x float> %i4)
        %t = extractvalue %Texture %tex, 0
        %pair = call { <4 x half>, i8 } @air.sample_texture_2d.v4f16(ptr addrspace(1) %t, ${samplerOperand({ linear: true })}, <2 x float> %in, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, float 0.0, i32 0)
        %result = extractvalue { <4 x half>, i8 } %pair, 0`,
    });
    expect(kindOf(source)).toBe("layer");
    const expected = painted(([x, y]) => colorAt(image, [x - 1.5 * scale, y + scale]));
    const state = { textures: [image], options: { effect: { scale } } };
    expectClose(await drawn(source, state), expected, filtered);
  });

  test("a layer in another form is refused, and not taken for a helper", () => {
    const args = [position, opaqueInput("layer", "SwiftUI::Layer", "ptr")];
    const body = "%result = load <4 x half>, ptr %layer";
    const source = effect({ structs: ["SwiftUI::Layer"], args, result: "half4", body });
    expect(() => translate(source)).toThrow(/SwiftUI::Layer.*unsupported-argument/);
  });

  test("an array is the next buffer, and an image the next texture", async () => {
    const source = effect({
      args: [
        position,
        input("color", "half4"),
        opaqueInput("weights", "float", "ptr addrspace(1)"),
        input("count", "int"),
        opaqueInput("other", "texture2d<half, sample>", "ptr addrspace(1)"),
      ],
      result: "half4",
      body: `%last = sub i32 %count, 1
        %place = getelementptr float, ptr addrspace(1) %weights, i32 %last
        %weight = load float, ptr addrspace(1) %place
        %narrow = fptrunc float %weight to half
        %pixel = fptoui <2 x float> %position to <2 x i32>
        %pair = call { <4 x half>, i8 } @air.read_texture_2d.v4f16(ptr addrspace(1) %other, <2 x i32> %pixel, i32 0, i32 0)
        %texel = extractvalue { <4 x half>, i8 } %pair, 0
        %mixed = shufflevector <4 x half> %color, <4 x half> %texel, <4 x i32> <i32 0, i32 5, i32 6, i32 7>
        %result = insertelement <4 x half> %mixed, half %narrow, i32 3`,
    });
    const other = noise(2);
    const state = {
      values: { count: 3 },
      buffers: { 1: Float32Array.of(1, 2, 0.75) },
      textures: [image, other],
    };
    const expected = painted((at) => [
      colorAt(image, at)[0],
      ...colorAt(other, at).slice(1, 3),
      0.75,
    ]);
    expectClose(await drawn(source, state), expected, asHalf);
  });
});

describe("Core Image", () => {
  const blend = effect({
    stage: "ci",
    args: [input("pixel", "float4"), input("paint", "float4"), input("place.coerce", "float2")],
    result: "float4",
    body: `%sum = fadd <4 x float> %pixel, %paint
      %wide = shufflevector <2 x float> %place.coerce, <2 x float> poison, <4 x i32> <i32 0, i32 1, i32 0, i32 1>
      %result = shufflevector <4 x float> %sum, <4 x float> %wide, <4 x i32> <i32 0, i32 1, i32 4, i32 5>`,
  });
  const paint = [1, 2, 3, 4];
  const sumAt = (at) =>
    colorAt(image, at)
      .slice(0, 2)
      .map((value, lane) => value + paint[lane]);

  test.each(["pixel", 0])("the colour argument %j is an image", async (name) => {
    const state = { values: { paint }, textures: [image], options: { effect: { images: [name] } } };
    expect(kindOf(blend)).toBe("core_image");
    const expected = painted((at) => [...sumAt(at), ...at]);
    expectClose(await drawn(blend, state), expected, { absolute: 1e-6 });
  });

  test("a last float2 need not be the destination", async () => {
    const options = { effect: { images: [0], destination: false } };
    const state = { values: { paint, place: [5, 6] }, textures: [image], options };
    expectClose(
      await drawn(blend, state),
      painted((at) => [...sumAt(at), 5, 6]),
      { absolute: 1e-6 },
    );
  });

  test("a last float2 that is no member of a struct is an argument", async () => {
    const source = blend.replaceAll("place.coerce", "place");
    const state = {
      values: { paint, place: [5, 6] },
      textures: [image],
      options: { effect: { images: [0] } },
    };
    const expected = painted((at) => [...sumAt(at), 5, 6]);
    expectClose(await drawn(source, state), expected, { absolute: 1e-6 });
  });

  test("a library without names gives its pointers as buffers", async () => {
    const source = effect({
      stage: "ci",
      args: [{ name: "table", llvm: "ptr addrspace(2)", metadata: () => '!"air.ci_pointer"' }],
      result: "float4",
      body: "%result = load <4 x float>, ptr addrspace(2) %table",
    });
    const state = { buffers: { 1: Float32Array.from(paint) } };
    expectClose(
      await drawn(source, state),
      painted(() => paint),
      {},
    );
  });

  test("a kernel that writes a group of pixels is refused by name", () => {
    const functions = [{ stage: "ci", name: "test", args: [position], body: "ret void" }];
    expect(() => translate(airModule({ functions }))).toThrow(
      /group::destination.*unsupported-argument/,
    );
  });

  test("a stitchable warp is told from a distortion by its destination", async () => {
    const source = effect({
      structs: ["coreimage::Destination"],
      args: [input("pivot", "float2"), input("c", "float2")],
      result: "float2",
      body: "%result = fsub <2 x float> %pivot, %c",
    });
    expect(kindOf(source)).toBe("core_image_warp");
    const expected = painted(([x, y]) => colorAt(image, [10 - x, 9 - y], "transparent"));
    const state = { values: { pivot: [10, 9] }, textures: [image] };
    expectClose(await drawn(source, state), expected, filtered);
  });

  test("an image that is no colour argument is an error", () => {
    const options = { effect: { images: ["place"] } };
    expect(() => translate(blend, options)).toThrow(/'place'.*invalid-option/);
  });
});

test("a visible function that is not stitchable is no effect", () => {
  const outputs = [builtin("position", "float2", "visible_output")];
  const functions = [{ stage: "visible", name: "test", args: [position], outputs, body: "return" }];
  expect(() => translate(airModule({ functions }))).toThrow(/not-an-entry-point/);
});
