/** Imageblocks in fragment functions, and tile functions. */
import { describe, expect, test } from "@jest/globals";
import {
  builtin,
  color,
  kernel,
  named,
  operands,
  store,
  texture,
  threadgroup,
} from "../support/air.js";
import { dispatch } from "../support/harness.js";
import { times } from "../support/random.js";
import { texelAt, texture2d } from "../support/texture.js";
import { translate } from "../support/translate.js";
import { pack, unpack } from "../support/types.js";
import { cleared, cover, float4, pixelPosition, render, stages } from "./render.js";

// struct Pixel { half4 tint; uint count; uchar tag; short small; float3 normal; }
const pixelType = "{ <4 x half>, i32, i8, i16, <3 x float> }";
const members = {
  tint: [0, 8, "half4"],
  count: [8, 4, "uint"],
  tag: [12, 1, "uchar"],
  small: [14, 2, "short"],
  normal: [16, 16, "float3"],
};
const structure = (list) =>
  `!{${Object.entries(list).map(([name, [offset, size, type, ...rest]]) => operands(offset, size, 0, type, name, ...rest))}}`;
const sized = (size, list) =>
  `${operands("air.imageblock_data_size", size, "air.struct_type_info")}, ${structure(list)}`;

function data(name, llvm = pixelType, layout = sized(32, members)) {
  const metadata = () => `${operands("air.imageblock_data")}, ${layout}, ${named("Pixel", name)}`;
  return { name, llvm, metadata };
}

/** The two planes of a target of 4 by 4 whose every pixel has these members. */
function planesOf(values, samples = 1) {
  const bytes = new Uint8Array(32);
  for (const [name, value] of Object.entries(values))
    bytes.set(new Uint8Array(pack(members[name][2], [value]).buffer), members[name][0]);
  const words = [...new Uint32Array(bytes.buffer)];
  return [0, 4].map((first) => ({
    ...texture2d("rgba32Uint", 4, 4 * samples, () => words.slice(first, first + 4)),
    size: [4, 4],
    samples,
  }));
}

function pixelOf(planes, x, y) {
  const { buffer } = Uint32Array.from(planes.flatMap((plane) => texelAt(plane, x, y)));
  const read = ([offset, size, type]) => unpack(type, new Uint8Array(buffer, offset, size))[0];
  return Object.fromEntries(Object.entries(members).map(([name, it]) => [name, read(it)]));
}

const start = { tint: [1, 2, 3, 4], count: 1, tag: 9, small: -5, normal: [0.5, 0.25, 8] };
const output = color("color", "float4", 0);

async function drawOn(planes, { attachments = [7, 6], ...state }) {
  const target = { ...texture2d("rgba32Float", 4, 4 * planes[0].samples), size: [4, 4] };
  target.samples = planes[0].samples;
  const colors = { 0: { texture: target, clear: Array(4).fill(cleared) } };
  attachments.forEach((at, index) => (colors[at] = { texture: planes[index] }));
  await render({ colors, ...state });
  return target;
}

/** `count = 10 * count + primitive_id + 1`, and each other member changes in a way of its own. */
const update = (more = "") => ({
  args: [data("old"), builtin("id", "uint", "primitive_id"), pixelPosition],
  outputs: [output, data("new")],
  body: `
    %tint = extractvalue ${pixelType} %old, 0
    %count = extractvalue ${pixelType} %old, 1
    %tag = extractvalue ${pixelType} %old, 2
    %small = extractvalue ${pixelType} %old, 3
    %normal = extractvalue ${pixelType} %old, 4
    %turned = shufflevector <4 x half> %tint, <4 x half> poison, <4 x i32> <i32 1, i32 2, i32 3, i32 0>
    %tens = mul i32 %count, 10
    %digit = add i32 %id, 1
    %number = add i32 %tens, %digit
    %tagged = add i8 %tag, 100
    %smaller = mul i16 %small, 3
    %doubled = fadd <3 x float> %normal, %normal
    %n0 = insertvalue ${pixelType} poison, <4 x half> %turned, 0
    %n1 = insertvalue ${pixelType} %n0, i32 %number, 1
    %n2 = insertvalue ${pixelType} %n1, i8 %tagged, 2
    %n3 = insertvalue ${pixelType} %n2, i16 %smaller, 3
    %new = insertvalue ${pixelType} %n3, <3 x float> %doubled, 4
    ${float4("color", "1.0")}
    ${more}`,
});

const coverAt = (depth) => cover.map((value, index) => (index % 4 === 2 ? depth : value));

describe("a fragment function's imageblock", () => {
  test("keeps Metal's layout, and each primitive sees what the one before left", async () => {
    const planes = planesOf(start);
    await drawOn(planes, { fragment: update(), positions: [...cover, ...cover, ...cover] });
    expect(pixelOf(planes, 3, 1)).toEqual({
      tint: [4, 1, 2, 3],
      count: 1123,
      tag: 309 % 256,
      small: -135,
      normal: [4, 2, 64],
    });
  });

  test("is left alone by a fragment that is discarded or fails the depth test", async () => {
    const planes = planesOf(start);
    const fragment = update(`
      %x = extractelement <4 x float> %pixel, i32 0
      %left = fcmp olt float %x, 1.0
      %first = icmp eq i32 %id, 0
      %drop = and i1 %left, %first
      br i1 %drop, label %discard, label %end
      discard:
      call void @air.discard_fragment()
      br label %end
      end:`);
    await drawOn(planes, {
      fragment,
      positions: [0.25, 0.5, 0.125].flatMap(coverAt),
      depth: { texture: texture2d("depth32Float", 4, 4), clear: 1 },
      depthCompare: "less",
    });
    // Where the first is discarded it leaves no depth either, so the second passes.
    expect([0, 1].map((x) => pixelOf(planes, x, 2).count)).toEqual([123, 113]);
  });

  test("goes to the attachments that the option lists, and takes no blending", async () => {
    const planes = planesOf(start);
    const options = { imageblockAttachments: [2, 1] };
    const state = { fragment: update(), attachments: [2, 1], options, blend: ["one", "one"] };
    const target = await drawOn(planes, state);
    expect(pixelOf(planes, 0, 0)).toMatchObject({ count: 11, normal: [1, 0.5, 16] });
    expect(texelAt(target, 0, 0)).toEqual([0, -1, -1, -1]);
  });

  test("has a value for each sample", async () => {
    const planes = planesOf(start, 4);
    times(4, (sample) => (planes[0].data[64 * sample + 2] = sample));
    await drawOn(planes, { fragment: update(), options: { sampleCount: 4 } });
    expect(times(4, (sample) => planes[0].data[64 * sample + 2])).toEqual([1, 11, 21, 31]);
  });

  test("as a view reads and writes only the members that it names", async () => {
    const view = (name, llvm, size, list) =>
      data(name, llvm, `${sized(size, list)}, !"air.imageblock_master", ${structure(members)}`);
    const planes = planesOf(start);
    const fragment = {
      args: [view("old", "{ <3 x float> }", 16, { normal: [0, 16, "float3"] })],
      outputs: [output, view("new", "{ i16 }", 2, { small: [0, 2, "short"] })],
      body: `
        %normal = extractvalue { <3 x float> } %old, 0
        %z = extractelement <3 x float> %normal, i32 2
        %small = fptosi float %z to i16
        %new = insertvalue { i16 } poison, i16 %small, 0
        ${float4("color", "%z")}`,
    };
    await drawOn(planes, { fragment });
    expect(pixelOf(planes, 1, 1)).toEqual({ ...start, small: 8 });
  });

  test("is described by the reflection", () => {
    const { reflection } = translate(stages({ fragment: update() }), {}, "fs");
    expect(reflection.imageblock).toMatchObject({
      kind: "explicit",
      attachments: [7, 6],
      layout: { size: 32, members: Object.keys(members).map((name) => ({ name })) },
    });
    expect(reflection.requires.limits).toMatchObject({ maxColorAttachments: 8 });
  });

  test.each([
    [{ imageblockAttachments: [3] }, /32 bytes need 2 colour attachments.*too-large/],
    [{ imageblockAttachments: [1, 0] }, /'color' and the imageblock.*binding-collision/],
    [{ imageblockAttachments: [1, 1] }, /different attachments.*invalid-option/],
    [{ target: "wgsl" }, /imageblocks.*not-in-webgpu/],
  ])("with %j is refused", (options, message) => {
    expect(() => translate(stages({ fragment: update() }), options, "fs")).toThrow(message);
  });
});

test("a fragment function knows its place in the tile", async () => {
  const fragment = {
    args: [
      builtin("place", "ushort2", "pixel_position_in_tile"),
      builtin("size", "ushort2", "pixels_per_tile"),
    ],
    body: `
      %both = shufflevector <2 x i16> %place, <2 x i16> %size, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
      %color = uitofp <4 x i16> %both to <4 x float>`,
    state: { tileSize: [3, 2] },
  };
  const { data } = await render({ fragment });
  expect(data).toEqual(texture2d("rgba32Float", 4, 4, (x, y) => [x % 3, y % 2, 3, 2]).data);
});

describe("a tile function", () => {
  const block = (kind, layout) => ({
    name: "block",
    llvm: "{ ptr addrspace(4) }",
    metadata: () =>
      `${operands("air.imageblock", kind)}, ${layout}, ${named("imageblock", "block")}`,
  });
  const local = builtin("local", "ushort2", "thread_position_in_threadgroup");
  const barrier = "call void @air.wg.barrier(i32 8, i32 1)";
  const opposite = `
    %width = call i16 @air.get_imageblock_width()
    %height = call i16 @air.get_imageblock_height()
    %wide = insertelement <2 x i16> poison, i16 %width, i32 0
    %size = insertelement <2 x i16> %wide, i16 %height, i32 1
    %last = sub <2 x i16> %size, <i16 1, i16 1>
    %opposite = sub <2 x i16> %last, %local`;

  // Two layers of 12 by 6, in tiles of 8 by 4, so that those at the edges reach beyond them.
  const [width, height, tileSize] = [12, 6, [8, 4]];
  const layered = (format, texel) => ({
    ...texture2d(format, width, 2 * height, (x, row) =>
      texel(x, row % height, row >= height ? 1 : 0),
    ),
    size: [width, height],
    layers: 2,
  });
  const state = { tileSize, threadgroupSize: tileSize, threadgroups: [2, 2, 2] };
  const turned = (texel) => (x, y, layer) => {
    const [fromX, fromY] = [x ^ 7, y ^ 3];
    return fromX < width && fromY < height ? texel(fromX, fromY, layer) : [0, 0, 0, 0];
  };
  const first = (x, y, layer) => [x, y, layer, 77];
  const second = (x, y, layer) => [x + y, 5, 100 * layer, x * y];

  const explicit = kernel({
    args: [
      block("explicit", sized(32, members)),
      local,
      builtin("layer", "uint", "render_target_array_index"),
    ],
    body: `
      ${opposite}
      %from = call ptr addrspace(4) @air.imageblock_data(<2 x i16> %opposite, i32 0, i16 0)
      %to = call ptr addrspace(4) @air.imageblock_data(<2 x i16> %local, i32 0, i16 0)
      %source = getelementptr i8, ptr addrspace(4) %from, i64 16
      %target = getelementptr i8, ptr addrspace(4) %to, i64 16
      %value = load <4 x i32>, ptr addrspace(4) %source, align 16
      ${barrier}
      store <4 x i32> %value, ptr addrspace(4) %target, align 16
      %tag = getelementptr i8, ptr addrspace(4) %to, i64 13
      %byte = trunc i32 %layer to i8
      store i8 %byte, ptr addrspace(4) %tag, align 1
      ret void`,
  });

  test.each([{}, { tileSize, threadgroupSize: tileSize }])(
    "turns each tile of an explicit imageblock round, with %j",
    async (options) => {
      const planes = [layered("rgba32Uint", first), layered("rgba32Uint", second)];
      const colors = { 7: { texture: planes[0] }, 6: { texture: planes[1] } };
      await dispatch(translate(explicit, options), { ...state, colors });
      const tagged = (x, y, layer) => [x, y, layer, 77 + 256 * layer];
      expect(planes[0].data).toEqual(layered("rgba32Uint", tagged).data);
      expect(planes[1].data).toEqual(layered("rgba32Uint", turned(second)).data);
    },
  );

  test("with fewer threads than pixels keeps the others", async () => {
    const planes = [layered("rgba32Uint", first), layered("rgba32Uint", second)];
    const colors = { 7: { texture: planes[0] }, 6: { texture: planes[1] } };
    await dispatch(translate(explicit), { ...state, threadgroupSize: [3, 1], colors });
    const expected = (x, y, layer) =>
      (x % 8 < 3 && y % 4 < 1 ? turned(second) : second)(x, y, layer);
    expect(planes[1].data).toEqual(layered("rgba32Uint", expected).data);
  });

  const attachments = structure({
    light: [0, 8, "half4", "air.render_target", 0],
    id: [8, 8, "short4", "air.render_target", 2],
  });
  const implicit = kernel({
    args: [block("implicit", `!"air.struct_type_info", ${attachments}`), local],
    body: `
      ${opposite}
      %light = call <4 x half> @air.load.implicit_imageblock.v4f16(i32 0, <2 x i16> %opposite, i32 0, i16 0)
      %id = call <4 x i16> @air.load.implicit_imageblock.v4i16(i32 2, <2 x i16> %local, i32 0, i16 0)
      %negated = sub <4 x i16> zeroinitializer, %id
      ${barrier}
      call void @air.store.implicit_imageblock.v4f16(<4 x half> %light, i32 0, <2 x i16> %local, i32 0, i16 0)
      call void @air.store.implicit_imageblock.v4i16(<4 x i16> %negated, i32 2, <2 x i16> %local, i32 0, i16 0)
      ret void`,
  });

  test("reads and writes the attachments of an implicit imageblock in their formats", async () => {
    const [light, id] = [layered("rgba8Unorm", second), layered("rgba32Sint", first)];
    await dispatch(translate(implicit), {
      ...state,
      colors: { 0: { texture: light }, 2: { texture: id } },
    });
    expect(light.data).toEqual(layered("rgba8Unorm", turned(second)).data);
    const negated = (...place) => first(...place).map((value) => -value);
    expect(id.data).toEqual(layered("rgba32Sint", negated).data);
  });

  test("is refused where it picks a sample, unless there is only one", () => {
    for (const source of [explicit, implicit]) {
      const picking = source.replace("%local, i32 0, i16 0)", "%local, i32 1, i16 2)");
      expect(() => translate(picking)).toThrow(/picks a sample.*unsupported-argument/);
      expect(translate(picking, { sampleCount: 1 }).code).toEqual(translate(source).code);
    }
  });

  test("is warned that its threadgroup memory does not last", () => {
    const source = kernel({
      args: [block("explicit", sized(32, members)), threadgroup("lights")],
      body: `${store(1, "i32", "%lights", 0, 3)}\nret void`,
    });
    expect(translate(source).diagnostics).toMatchObject([
      { severity: "warning", message: expect.stringMatching(/'lights' lasts for one dispatch/) },
    ]);
    expect(translate(explicit).diagnostics).toEqual([]);
  });

  describe("that writes a slice to a texture", () => {
    const group = builtin("group", "ushort2", "threadgroup_position_in_grid");
    const whole = "i1 false, <2 x i16> zeroinitializer, <2 x i16> undef";
    /** The first thread of each tile runs `write`, where `%corner` is the tile's first pixel. */
    const writing = (args, before, write) =>
      kernel({
        args: [...args, local, group],
        body: `
          %corner = mul <2 x i16> %group, <i16 8, i16 4>
          ${before}
          ${barrier}
          %bits = bitcast <2 x i16> %local to i32
          %leads = icmp eq i32 %bits, 0
          br i1 %leads, label %write, label %end
          write:
          ${write}
          br label %end
          end:
          ret void`,
      });
    // Each thread puts its place in the grid into `tint`, and its negated x into `small`.
    const filling = (image, member, write, layout = members) =>
      writing(
        [block("explicit", sized(32, layout)), image],
        `%place = add <2 x i16> %corner, %local
        %pair = uitofp <2 x i16> %place to <2 x half>
        %x = extractelement <2 x i16> %place, i32 0
        %negated = sub i16 0, %x
        %tint = shufflevector <2 x half> %pair, <2 x half> <half 5.0, half 6.0>, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
        %own = call ptr addrspace(4) @air.imageblock_data(<2 x i16> %local, i32 0, i16 0)
        %small = getelementptr i8, ptr addrspace(4) %own, i64 14
        store <4 x half> %tint, ptr addrspace(4) %own, align 8
        store i16 %negated, ptr addrspace(4) %small, align 2
        %member = getelementptr i8, ptr addrspace(4) %own, i64 ${members[member][0]}`,
        write,
      );
    const slice = (name, rest) =>
      `call void @air.write_imageblock_slice_to_texture_${name}(ptr addrspace(1) %image, ptr addrspace(4) %member, ${rest}, i32 2)`;
    const halves = texture("image", "half", "write");
    const tints = slice("2d.i16.v4f16", `${whole}, <2 x i16> %corner, i16 0, i1 false`);
    const untouched = [9, 9, 9, 9];

    /** As a compute pass would, with planes that only stand in. */
    async function run(source, image, colors) {
      const standIn = () => ({ texture: texture2d("rgba32Uint", 1, 1) });
      await dispatch(translate(source), {
        ...state,
        threadgroups: [2, 2],
        textures: [image],
        colors: colors ?? { 7: standIn(), 6: standIn() },
      });
      return image.data;
    }

    test("copies every pixel's member, as far as the texture reaches", async () => {
      expect(
        await run(filling(halves, "tint", tints), texture2d("rgba32Float", width, height)),
      ).toEqual(texture2d("rgba32Float", width, height, (x, y) => [x, y, 5, 6]).data);
    });

    test("copies the size that is given, to a level", async () => {
      const source = filling(
        halves,
        "tint",
        `%wide = zext <2 x i16> %corner to <2 x i32>
        ${slice("2d.v2f16", "i1 true, <2 x i16> zeroinitializer, <2 x i16> <i16 3, i16 2>, <2 x i32> %wide, i32 1, i1 false")}`,
      );
      const levels = (texel) => texture2d("rgba32Float", 2 * width, 2 * height, texel, 2);
      expect(
        await run(
          source,
          levels(() => untouched),
        ),
      ).toEqual(
        levels((x, y, level) => (level === 1 && x % 8 < 3 && y % 4 < 2 ? [x, y, 0, 1] : untouched))
          .data,
      );
    });

    test("copies a signed member to a layer", async () => {
      const source = filling(
        texture("image", "short", "write", "texture2d_array"),
        "small",
        slice("2d_array.i16.s.i16", `${whole}, <2 x i16> %corner, i16 1, i16 0, i1 false`),
      );
      expect(
        await run(
          source,
          layered("rgba32Sint", () => untouched),
        ),
      ).toEqual(
        layered("rgba32Sint", (x, y, layer) => (layer === 1 ? [-x, 0, 0, 1] : untouched)).data,
      );
    });

    test("copies an attachment of an implicit imageblock", async () => {
      const source = writing(
        [block("implicit", `!"air.struct_type_info", ${attachments}`), halves],
        "%member = call ptr addrspace(4) @air.implicit_imageblock_data(i32 0, <2 x i16> zeroinitializer, i32 0, i16 0)",
        tints.replace("i1 false, i32 2", "i1 true, i32 2"),
      );
      const light = texture2d("rgba32Float", width, height, (x, y) => [x, y, x * y, 0.5]);
      const image = texture2d("rgba32Float", width, height);
      expect(await run(source, image, { 0: { texture: light } })).toEqual(light.data);
    });

    test.each([
      ["an origin", tints.replace("zeroinitializer", "%local"), members, /not known to take/],
      ["an unknown type", tints.replace("v4f16", "v4f64"), members, /not known to take/],
      ["packed pixels", tints, { ...members, count: [8, 4, "rgba8unorm<half4>"] }, /packed pixel/],
    ])("is refused with %s", (_, write, layout, message) => {
      expect(() => translate(filling(halves, "tint", write, layout))).toThrow(message);
    });
  });

  test.each([
    [{ sampleCount: 4 }, /several samples.*unsupported-argument/],
    [{ tileSize: [8] }, /a width and a height.*invalid-option/],
    [{ target: "wgsl" }, /imageblocks.*not-in-webgpu/],
  ])("with %j is refused", (options, message) => {
    for (const source of [explicit, implicit])
      expect(() => translate(source, options)).toThrow(message);
  });
});
