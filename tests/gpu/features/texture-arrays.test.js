import { describe, expect, test } from "@jest/globals";
import {
  constant,
  device,
  kernel,
  load,
  named,
  operands,
  store,
  texture,
  threadId,
} from "../support/air.js";
import { dispatch } from "../support/harness.js";
import { samplerOperand } from "../support/sampler.js";
import { texelAt, texture2d } from "../support/texture.js";
import { translate } from "../support/translate.js";
import { pixelPosition, render } from "./render.js";

const count = 4;
const indices = [0, 1, 2, 3];
/** Texture i holds 10 + i. */
const images = () => indices.map((index) => texture2d("r32Float", 1, 1, () => [10 + index]));
const typeOf = (access) => `texture2d<float, ${access}>`;

/** An argument with `length` slots from 2 on, passed as a pointer to its handles. */
const arrayArgument = (role, typeName, length, ...rest) => ({
  name: "table",
  llvm: "ptr",
  metadata: () =>
    `${operands(`air.${role}`, "air.location_index", 2, length, ...rest)}, ${named(typeName, "table")}`,
});

/** One entry of `air.struct_type_info`, with the suffix of a resource. */
function member(name, role, typeName, offset, size = 8, length = 0) {
  const resource = `${operands(0, `air.${role}`, "air.location_index", 0, 1)}, ${named(typeName, name)}`;
  return `${operands(offset, size, length, typeName, name, "air.indirect_argument")}, !{${resource}}`;
}

const argumentBuffer = (size, members, { bounded = true, typeName = "Table" } = {}) => ({
  name: "table",
  llvm: "ptr addrspace(2)",
  metadata: () =>
    [
      operands("air.indirect_buffer", ...(bounded ? ["air.buffer_size", size] : [])),
      operands("air.location_index", 5, 1, "air.read", "air.address_space", 2),
      ...(members ? [`!"air.struct_type_info", !{${members.join(", ")}}`] : []),
      operands("air.arg_type_size", size, "air.arg_type_align_size", 8),
      named(typeName, "table"),
    ].join(", "),
});

const inSlots = (textures) => ({
  textures: Object.fromEntries(textures.map((it, index) => [2 + index, it]).filter(([, it]) => it)),
});

/** The buffer at slot 5, with `textures` from `first` on. A null one has no bits set. */
const inBuffer = (first, stride) => (textures) => {
  const words = new Uint32Array(64);
  const placed = textures.map((it, index) => [first + stride * index, it]).filter(([, it]) => it);
  for (const [offset] of placed) words[offset / 4] = 1;
  return { table: words, argumentBuffers: { 5: { textures: Object.fromEntries(placed) } } };
};

const pointerAt =
  (type, path, space = "") =>
  (result, index) =>
    `${result}.at = getelementptr inbounds ${type}, ptr${space} %table, ${path.replace("#", index)}
   ${result} = load ptr addrspace(1), ptr${space} ${result}.at`;

const handle = "{ ptr addrspace(1) }";
const inConstant = " addrspace(2)";
const afterNumber = `{ float, [${count} x ${handle}] }`;

/** Each has the argument, the code that makes `result` texture `index`, and the host's side. */
const kinds = {
  "an array": (access) => ({
    table: arrayArgument("texture", `array<${typeOf(access)}, ${count}>`, count, `air.${access}`),
    pick: pointerAt(`[${count} x ${handle}]`, "i32 0, i32 #, i32 0"),
    bind: inSlots,
  }),
  "an array_ref": (access) => ({
    table: arrayArgument("texture", `array_ref<${typeOf(access)}>`, 1, `air.${access}`),
    pick: pointerAt(handle, "i32 #, i32 0"),
    bind: inSlots,
  }),
  "a buffer of handles": (access) => ({
    table: argumentBuffer(8, null, { bounded: false, typeName: `array_ref<${typeOf(access)}>` }),
    pick: pointerAt(handle, "i32 #, i32 0", inConstant),
    bind: inBuffer(0, 8),
  }),
  "an array in an argument buffer": (access) => ({
    table: argumentBuffer(40, [member("images", "texture", typeOf(access), 8, 8, count)]),
    pick: pointerAt(afterNumber, "i32 0, i32 1, i32 #, i32 0", inConstant),
    bind: inBuffer(8, 8),
  }),
  "handles that are loaded as integers": (access) => ({
    table: argumentBuffer(40, [member("images", "texture", `array<${typeOf(access)}, 4>`, 8, 32)]),
    pick: (result, index) =>
      `${result}.at = getelementptr ${afterNumber}, ptr addrspace(2) %table, i32 0, i32 1, i32 ${index}
       ${result}.bits = load i64, ptr addrspace(2) ${result}.at
       ${result} = inttoptr i64 ${result}.bits to ptr addrspace(1)`,
    bind: inBuffer(8, 8),
  }),
  "structs in an argument buffer": (access) => ({
    table: argumentBuffer(96, [
      `!"air.struct_type_info", !{${member("other", "texture", typeOf(access), 0)}, ${member("image", "texture", typeOf(access), 16)}}`,
      operands(0, 24, count, "Material", "materials", "air.indirect_argument", 0),
    ]),
    pick: pointerAt(
      `[4 x { ${handle}, float, ${handle} }]`,
      "i32 0, i32 #, i32 2, i32 0",
      inConstant,
    ),
    bind: inBuffer(16, 24),
  }),
  "a pointer to any number of structs": (access) => ({
    table: argumentBuffer(16, [member("image", "texture", typeOf(access), 8)], { bounded: false }),
    pick: pointerAt(`{ float, ${handle} }`, "i32 #, i32 1, i32 0", inConstant),
    bind: inBuffer(8, 16),
  }),
  "a local copy of an argument buffer": (access) => ({
    table: argumentBuffer(40, [member("images", "texture", typeOf(access), 8, 8, count)]),
    locals: `%copy = alloca ${afterNumber}
      call void @llvm.memcpy.p0.p2.i64(ptr %copy, ptr addrspace(2) %table, i64 40, i1 false)`,
    pick: (result, index) =>
      `${result}.at = getelementptr ${afterNumber}, ptr %copy, i32 0, i32 1, i32 ${index}
       ${result} = load ptr addrspace(1), ptr ${result}.at`,
    bind: inBuffer(8, 8),
  }),
};

const read = (result, image) =>
  `${result}.texel = call <4 x float> @air.read_texture_2d.v4f32(ptr addrspace(1) ${image}, <2 x i32> zeroinitializer, i32 0, i32 1)
   ${result} = extractelement <4 x float> ${result}.texel, i32 0`;

/** Gives the `%value` of each of four threads. */
async function run(kind, textures, body, { args = [], globals, ...state } = {}) {
  const source = kernel({
    args: [device("out", "float"), kind.table, threadId, ...args],
    globals,
    body: `entry:\n${kind.locals ?? ""}\n${body}\n${store("%value", "float", "%out", "%id")}\nret void`,
  });
  const out = new Float32Array(count);
  const { table, ...bound } = kind.bind(textures);
  await dispatch(translate(source), {
    ...bound,
    ...state,
    textures: { ...bound.textures, ...state.textures },
    buffers: { 0: out, ...(table && { 5: table }) },
    threadgroupSize: count,
  });
  return [...out];
}

describe.each(Object.entries(kinds))("%s, indexed by thread,", (_, kindFor) => {
  test("is read", async () => {
    const kind = kindFor("read");
    const body = `%index = sub i32 3, %id\n${kind.pick("%image", "%index")}\n${read("%value", "%image")}`;
    expect(await run(kind, images(), body)).toEqual([13, 12, 11, 10]);
  });

  test("is written", async () => {
    const [kind, textures] = [kindFor("write"), images()];
    const body = `${kind.pick("%image", "%id")}
      %value = uitofp i32 %id to float
      %texel = insertelement <4 x float> zeroinitializer, float %value, i32 0
      call void @air.write_texture_2d.v4f32(ptr addrspace(1) %image, <2 x i32> zeroinitializer, <4 x float> %texel, i32 0, i32 2)`;
    await run(kind, textures, body);
    expect(textures.map(({ data }) => data[0])).toEqual(indices);
  });

  test("goes through a phi, a select and a call, beside a plain texture", async () => {
    const kind = kindFor("read");
    const body = `%isLow = icmp ult i32 %id, 2
        br i1 %isLow, label %low, label %high
      low:
        %next = add i32 %id, 2
        ${kind.pick("%lower", "%next")}
        br label %join
      high:
        ${kind.pick("%higher", 0)}
        br label %join
      join:
        %merged = phi ptr addrspace(1) [%lower, %low], [%higher, %high]
        %isLast = icmp eq i32 %id, 3
        %image = select i1 %isLast, ptr addrspace(1) %plain, ptr addrspace(1) %merged
        %value = call float @first(ptr addrspace(1) %image)`;
    const state = {
      globals: `define float @first(ptr addrspace(1) %image) {\n${read("%red", "%image")}\nret float %red\n}`,
      args: [texture("plain", "float", "read")],
      textures: [texture2d("r32Float", 1, 1, () => [99])],
    };
    expect(await run(kind, images(), body, state)).toEqual([12, 13, 10, 99]);
  });

  test("tells which elements are null", async () => {
    const kind = kindFor("read");
    const body = `${kind.pick("%image", "%id")}
      %null = call i1 @air.is_null_texture_2d(ptr addrspace(1) %image)
      %value = uitofp i1 %null to float`;
    expect(await run(kind, images().with(1, undefined), body)).toEqual([0, 1, 0, 0]);
  });

  test("is sampled in a fragment function at the level that the whole quad implies", async () => {
    const kind = kindFor("sample");
    const textures = indices.map((index) =>
      texture2d("rgba32Float", 8, 8, (x, y, level) => [index, level, x, y], 4),
    );
    const { table, ...bound } = kind.bind(textures);
    const target = await render({
      fragment: {
        args: [pixelPosition, kind.table],
        state: { ...bound, buffers: table && { 5: table } },
        body: `${kind.locals ?? ""}
          %xy = shufflevector <4 x float> %pixel, <4 x float> undef, <2 x i32> <i32 0, i32 1>
          %at = fmul <2 x float> %xy, <float 0.25, float 0.25>
          %x = extractelement <2 x float> %xy, i32 0
          %index = fptoui float %x to i32
          ${kind.pick("%image", "%index")}
          %color = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %image, ${samplerOperand({ mip: "nearest" })}, <2 x float> %at, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, i32 0)`,
      },
    });
    expect(indices.map((x) => texelAt(target, x, 2))).toEqual(indices.map((x) => [x, 1, x, 2]));
  });
});

describe("samplers, indexed by thread,", () => {
  const modes = ["clamp_to_edge", "repeat", "mirrored_repeat", "clamp_to_border"];
  const states = modes.map((mode) => ({ addressMode: [mode, mode, mode] }));
  const placed = (first, stride) =>
    Object.fromEntries(states.map((state, index) => [first + stride * index, state]));

  test.each([
    [
      "an array",
      arrayArgument("sampler", "array<sampler, 4>", count),
      "",
      { samplers: placed(2, 1) },
    ],
    [
      "an argument buffer",
      argumentBuffer(32, [member("states", "sampler", "array<sampler, 4>", 0, 32)]),
      inConstant,
      { table: new Uint32Array(8), argumentBuffers: { 5: { samplers: placed(0, 8) } } },
    ],
  ])("come from %s", async (_, table, space, bound) => {
    const body = `%at = getelementptr [4 x ptr addrspace(2)], ptr${space} %table, i32 0, i32 %id
      %state = load ptr addrspace(2), ptr${space} %at
      %texel = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %image, ptr addrspace(2) %state, <2 x float> <float 1.375, float 0.5>, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, i32 0)
      %value = extractelement <4 x float> %texel, i32 0`;
    const state = {
      args: [texture("image", "float", "sample")],
      textures: [texture2d("r32Float", 4, 1, (x) => [1 + x])],
    };
    expect(await run({ table, bind: () => bound }, [], body, state)).toEqual([4, 2, 3, 0]);
  });
});

test("a sample of one of two members indexes neither out of range", async () => {
  const members = ["first", "second"].map((name, index) =>
    member(name, "texture", typeOf("sample"), 8 * index),
  );
  const pick = (field) => pointerAt(`{ ${handle}, ${handle} }`, `i32 #, i32 ${field}`, inConstant);
  const { table, ...bound } = inBuffer(0, 8)(images());
  const target = await render({
    fragment: {
      args: [pixelPosition, argumentBuffer(16, members, { bounded: false })],
      state: { ...bound, buffers: { 5: table } },
      body: `%x = extractelement <4 x float> %pixel, i32 0
        %column = fptoui float %x to i32
        %index = lshr i32 %column, 1
        ${pick(0)("%even", "%index")}
        ${pick(1)("%odd", "%index")}
        %isOdd = trunc i32 %column to i1
        %image = select i1 %isOdd, ptr addrspace(1) %odd, ptr addrspace(1) %even
        %color = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %image, ${samplerOperand({})}, <2 x float> zeroinitializer, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, i32 0)`,
    },
  });
  expect(indices.map((x) => texelAt(target, x, 0)[0])).toEqual([10, 11, 12, 13]);
});

describe("an index", () => {
  const kind = kinds["an array in an argument buffer"]("read");
  const sourceWith = (index) =>
    kernel({
      args: [device("out", "float"), kind.table, constant("given"), threadId],
      body: `${load("%uniform", "i32", "%given", 0, 2)}
        ${kind.pick("%image", index)}
        ${read("%value", "%image")}
        ${store("%value", "float", "%out", "%id")}
        ret void`,
    });

  test.each([
    ["2", []],
    ["%uniform", ["Dynamic"]],
    ["%id", ["Dynamic", "NonUniform"]],
  ])("%s needs %j indexing", (index, needs) => {
    const { code, reflection } = translate(sourceWith(index), { target: "spvasm" });
    expect(/OpDecorate \S+ NonUniform/.test(code)).toBe(needs.includes("NonUniform"));
    expect(reflection.requires.features).toEqual(
      needs.map((kind) => `shaderSampledImageArray${kind}Indexing`),
    );
    expect(reflection.bindings.at(-1)).toMatchObject({
      name: "table.images[]",
      metalIndex: null,
      binding: 256,
      count,
      member: { bufferIndex: 5, offset: 8, arrays: [{ stride: 8, length: count }] },
    });
  });
});

describe("is refused:", () => {
  const kind = kinds["an array in an argument buffer"]("read");

  test.each([
    [
      "a texture behind a device address",
      `%inner = load ptr addrspace(1), ptr addrspace(1) %out
       %image = load ptr addrspace(1), ptr addrspace(1) %inner
       ${read("%value", "%image")}\n${store("%value", "float", "%out", 4)}`,
      /through a device address/,
    ],
    [
      "a texture that is stored in a buffer",
      `${kind.pick("%image", 1)}\nstore ptr addrspace(1) %image, ptr addrspace(1) %out`,
      /written into a buffer/,
    ],
  ])("%s", (_, body, message) => {
    const source = kernel({
      args: [device("out", "float"), kind.table],
      body: `${body}\nret void`,
    });
    expect(() => translate(source)).toThrow(message);
  });
});
