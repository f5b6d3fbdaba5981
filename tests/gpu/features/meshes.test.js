/** Object and mesh functions. */
import { describe, expect, test } from "@jest/globals";
import {
  airModule,
  barrier,
  builtin,
  color,
  device,
  load,
  localId,
  store,
  threadgroup,
  varyingIn,
} from "../support/air.js";
import { expectClose } from "../support/compare.js";
import { draw } from "../support/harness.js";
import { times } from "../support/random.js";
import { picture, texture2d } from "../support/texture.js";
import { translate, translator } from "../support/translate.js";
import { field, grid, mesh, payload, set, varying } from "./meshes.js";
import { float4 } from "./render.js";

const cleared = [-1, -1, -1, -1];
const flat = ["air.flat"];
const output = color("color", "float4", 0);

/** `%name` is the clip position of (x, y), which count pixels from the top left of 4 by 4. */
const positionAt = (name, x, y) => `
  %${name}.x = call float @air.fma.f32(float ${x}, float 0.5, float -1.0)
  %${name}.y = call float @air.fma.f32(float ${y}, float -0.5, float 1.0)
  ${float4(name, `%${name}.x`, `%${name}.y`, "0.0", "1.0")}`;

/** Thread `%local` makes the triangle of its number, which covers only the pixel `%pixel`. */
const pixelTriangle = `
  %column = and i32 %pixel, 3
  %row = lshr i32 %pixel, 2
  %x = uitofp i32 %column to float
  %y = uitofp i32 %row to float
  %right = fadd float %x, 1.25
  %bottom = fadd float %y, 1.25
  %first = mul i32 %local, 3
  ${[
    ["%x", "%y"],
    ["%right", "%y"],
    ["%x", "%bottom"],
  ]
    .map(
      ([x, y], corner) => `
      ${positionAt(`corner${corner}`, x, y)}
      %vertex${corner} = add i32 %first, ${corner}
      %index${corner} = trunc i32 %vertex${corner} to i8
      ${set("index", `i32 %vertex${corner}`, `i8 %index${corner}`)}
      ${set("position", `i32 %vertex${corner}`, `<4 x float> %corner${corner}`)}`,
    )
    .join("")}`;

const functions = ({ object, mesh, fragment }) =>
  airModule({
    functions: [
      ...(object
        ? [{ stage: "object", name: "os", ...object, body: `${object.body}\nret void` }]
        : []),
      { stage: "mesh", name: "ms", ...mesh, body: `${mesh.body}\nret void` },
      {
        stage: "fragment",
        name: "fs",
        outputs: [output],
        ...fragment,
        body: `${fragment?.body ?? float4("color", "1.0")}\nreturn`,
      },
    ],
  });

async function render(
  source,
  {
    options,
    objectOptions,
    modules,
    object,
    vertex,
    target = texture2d("rgba32Float", 4, 4),
    ...state
  },
) {
  await draw({
    object: object && { ...translate(source, { ...options, ...objectOptions }, "os"), ...object },
    vertex: { ...(modules?.vertex ?? translate(source, options, "ms")), ...vertex },
    fragment: modules?.fragment ?? translate(source, options, "fs"),
    colors: [{ texture: target, clear: cleared }],
    ...state,
  });
  return target;
}

const covered = (target) => picture(target, ([red]) => (red < 0 ? "." : "#"));
const pixels = (texel) =>
  texture2d("rgba32Float", 4, 4, (x, y) => texel(4 * y + x, x, y) ?? cleared).data;

describe("a mesh function", () => {
  // The count comes last, and from one thread. Every third primitive is culled.
  const source = functions({
    mesh: {
      args: [
        mesh({
          vertex: [
            varying("unread", "float", "mesh_vertex_data", 0),
            varying("place", "half2", "mesh_vertex_data", 1),
          ],
          primitive: [
            field("id", "uint", "primitive_id"),
            varying("mark", "short", "mesh_primitive_data", 0),
            field("culled", "bool", "primitive_culled"),
          ],
          vertices: 48,
          primitives: 16,
        }),
        localId,
      ],
      body: `
        %pixel = sub i32 15, %local
        ${pixelTriangle}
        ${times(
          3,
          (corner) => `
          %xy${corner} = shufflevector <4 x float> %corner${corner}, <4 x float> poison, <2 x i32> <i32 0, i32 1>
          %place${corner} = fptrunc <2 x float> %xy${corner} to <2 x half>
          ${set("vertex_data.f32", "i32 0", `i32 %vertex${corner}`, "float 9.0")}
          ${set("vertex_data.v2f16", "i32 1", `i32 %vertex${corner}`, `<2 x half> %place${corner}`)}`,
        ).join("")}
        %short = trunc i32 %local to i16
        %mark = mul i16 %short, -100
        %id = add i32 %local, 500
        %third = urem i32 %local, 3
        %culled = icmp eq i32 %third, 2
        ${set("primitive_data.i16", "i32 0", "i32 %local", "i16 %mark")}
        ${set("primitive_id", "i32 %local", "i32 %id")}
        ${set("primitive_culled", "i32 %local", "i1 %culled")}
        %counts = icmp eq i32 %local, 9
        br i1 %counts, label %count, label %end
        count:
        ${set("primitive_count", "i32 14")}
        br label %end
        end:`,
    },
    fragment: {
      args: [
        varyingIn("place", "half2"),
        varyingIn("mark", "short", flat),
        builtin("id", "uint", "primitive_id"),
      ],
      body: `
        %wide = fpext <2 x half> %place to <2 x float>
        %x = extractelement <2 x float> %wide, i32 0
        %y = extractelement <2 x float> %wide, i32 1
        %z = sitofp i16 %mark to float
        %w = uitofp i32 %id to float
        ${float4("color", "%x", "%y", "%z", "%w")}`,
    },
  });
  const expected = pixels((pixel, x, y) => {
    const primitive = 15 - pixel;
    if (primitive < 14 && primitive % 3 !== 2)
      return [x / 2 - 0.75, 0.75 - y / 2, -100 * primitive, 500 + primitive];
  });
  const expectDrawn = async (state) => {
    const { data } = await render(source, {
      vertex: { threadgroupSize: 16 },
      cull: "back",
      ...state,
    });
    expectClose(data, expected, { absolute: 1e-3 });
  };

  test.each([{}, { threadgroupSize: [16] }, { perPrimitive: ["mark"] }])(
    "gives data for vertices and primitives, with %j",
    (options) => expectDrawn({ options }),
  );

  test("links with a fragment function, which drops what that never reads", async () => {
    const library = translator.open(source);
    const modules = library.link({ vertex: "ms", fragment: "fs" });
    library.close();
    expect(modules.layout.varyings.map(({ name }) => name)).toEqual(["place", "mark"]);
    await expectDrawn({ modules });
  });

  test("is described by the reflection, and so is a fragment function that it alone can feed", () => {
    const { reflection } = translate(source, {}, "ms");
    expect(reflection).toMatchObject({
      stage: "mesh",
      mesh: { topology: "triangle", maxVertices: 48, maxPrimitives: 16 },
      requires: { extensions: ["VK_EXT_mesh_shader"] },
    });
    const ofPrimitives = (options) =>
      translate(source, options, "fs")
        .reflection.inputs.filter((it) => it.perPrimitive)
        .map(({ name }) => name);
    expect(ofPrimitives({})).toEqual(["mark"]);
    expect(ofPrimitives({ perPrimitive: [] })).toEqual([]);
  });

  test("is refused for WGSL", () => {
    expect(() => translate(source, { target: "wgsl" }, "ms")).toThrow(
      /mesh functions.*not-in-webgpu/,
    );
  });

  const simple = (shape, body, args = []) =>
    functions({ mesh: { args: [mesh(shape), localId, ...args], body } });

  test.each([
    ["", "...."],
    [set("primitive_count", "i32 1000"), "##.."],
  ])("draws nothing without a count, and no more than it has room for", async (count, row) => {
    const source = simple(
      { vertices: 6, primitives: 2 },
      `%pixel = add i32 %local, 0 ${pixelTriangle}\n${count}`,
    );
    expect(covered(await render(source, { vertex: { threadgroupSize: 4 } }))).toEqual([
      row,
      "....",
      "....",
      "....",
    ]);
  });

  const at = (index, x, y) =>
    `${positionAt(`p${index}`, x, y)}\n${set("position", `i32 ${index}`, `<4 x float> %p${index}`)}`;

  test("draws lines, whose indices it may give in pairs", async () => {
    const source = simple(
      { vertices: 4, primitives: 2, topology: "line" },
      `${at(0, "0.0", "0.5")}${at(1, "0.5", "2.0")}${at(2, "4.0", "0.5")}${at(3, "0.5", "4.0")}
      ${set("indices.v2i8", "i32 0", "<2 x i8> <i8 0, i8 2>")}
      ${set("indices.v2i8", "i32 2", "<2 x i8> <i8 1, i8 3>")}
      ${set("primitive_count", "i32 2")}`,
    );
    expect(covered(await render(source, {}))).toEqual(["####", "....", "#...", "#..."]);
  });

  test.each([
    [[], "", ["....", ".#..", "....", "...."]],
    [
      [field("size", "float", "point_size")],
      set("point_size", "i32 1", "float 3.0"),
      ["###.", "###.", "###.", "...."],
    ],
  ])("draws points, of size 1 unless it gives one", async (vertex, size, expected) => {
    const source = simple(
      { vertex, vertices: 2, primitives: 1, topology: "point" },
      `${at(1, "1.5", "1.5")}\n${size}\n${set("index", "i32 0", "i8 1")}\n${set("primitive_count", "i32 1")}`,
    );
    expect(covered(await render(source, { primitive: "point" }))).toEqual(expected);
  });

  test.each([1, 3])("is cut by each of %d clip distances", async (count) => {
    // On a triangle that covers the target: x - 1, 3 - y, and 3 - x.
    const corners = [
      [0, 0],
      [8, 0],
      [0, 8],
    ];
    const source = simple(
      {
        vertex: [
          field(
            "clip",
            "float",
            "clip_distance",
            ...(count > 1 ? ["air.clip_distance_array_size", count] : []),
          ),
        ],
        vertices: 3,
        primitives: 1,
      },
      corners
        .flatMap(([x, y], corner) => [
          at(corner, `${x}.0`, `${y}.0`),
          set("index", `i32 ${corner}`, `i8 ${corner}`),
          ...[x - 1, 3 - y, 3 - x]
            .slice(0, count)
            .map((distance, index) =>
              set("clip_distance", `i32 ${index}`, `i32 ${corner}`, `float ${distance}.0`),
            ),
        ])
        .concat(set("primitive_count", "i32 1"))
        .join("\n"),
    );
    expect(covered(await render(source, {}))).toEqual(
      count === 1 ? Array(4).fill(".###") : [".##.", ".##.", ".##.", "...."],
    );
  });

  test("is refused where a varying's slot is not a constant", () => {
    const source = simple(
      { vertex: [varying("shade", "float", "mesh_vertex_data", 0)], vertices: 3, primitives: 1 },
      set("vertex_data.f32", "i32 %local", "i32 0", "float 1.0"),
    );
    expect(() => translate(source, {}, "ms")).toThrow(
      /set_vertex_data_mesh.*unsupported-intrinsic/,
    );
  });

  test("tells a vertex's varying from a primitive's of the same name", () => {
    const input = (key, ...rest) => builtin("shade", "float", "fragment_input", key, ...rest);
    const source = functions({
      mesh: {
        args: [
          mesh({
            vertex: [field("shade", "float", "mesh_vertex_data", 0, "user(a)")],
            primitive: [field("shade", "float", "mesh_primitive_data", 0, "user(b)")],
            vertices: 3,
            primitives: 1,
          }),
        ],
        body: "",
      },
      fragment: {
        args: [
          { ...input("user(a)", "air.center", "air.perspective"), name: "a" },
          { ...input("user(b)", ...flat), name: "b" },
        ],
        body: float4("color", "%a", "%b"),
      },
    });
    const { inputs } = translate(source, {}, "fs").reflection;
    expect(inputs.map(({ perPrimitive }) => Boolean(perPrimitive))).toEqual([false, true]);
  });

  const choosing = (role) =>
    simple(
      { primitive: [field("choice", "ushort", role)], vertices: 9, primitives: 3 },
      `%pixel = add i32 %local, 0 ${pixelTriangle}
      %choice = trunc i32 %local to i16
      ${set(`${role}.i16`, "i32 %local", "i16 %choice")}
      ${set("primitive_count", "i32 3")}`,
    );

  test("chooses each primitive's layer, and the first for one that is not there", async () => {
    const target = { ...texture2d("rgba32Float", 4, 8), size: [4, 4], layers: 2 };
    await render(choosing("render_target_array_index"), { vertex: { threadgroupSize: 3 }, target });
    const rows = covered({ ...target, size: [4, 8] });
    expect([rows[0], rows[4]]).toEqual(["#.#.", ".#.."]);
  });

  test("chooses each primitive's viewport likewise", async () => {
    const viewports = [
      [0, 0, 4, 4],
      [0, 2, 4, 4],
    ];
    const target = await render(choosing("viewport_array_index"), {
      vertex: { threadgroupSize: 3 },
      viewports,
    });
    expect(covered(target)).toEqual(["#.#.", "....", ".#..", "...."]);
  });
});

describe("an object function", () => {
  const shared = (line) => line.replaceAll("addrspace(1)", "addrspace(6)");
  const group = builtin("group", "uint", "threadgroup_position_in_grid");
  // struct Payload { uint first; uint total; uchar values[8]; }
  // Each thread whose value is not zero adds it to the payload, and each of those gets a mesh.
  const source = functions({
    object: {
      args: [
        payload(16),
        grid,
        device("values"),
        threadgroup("kept"),
        localId,
        group,
        builtin("id", "uint", "thread_position_in_grid"),
      ],
      body: `
        ${store(0, "i32", "%kept", 0, 3)}
        ${barrier()}
        ${load("%value", "i32", "%values", "%id")}
        %total = call i32 @air.simd_sum.u.i32(i32 %value)
        %keeps = icmp ne i32 %value, 0
        %one = zext i1 %keeps to i32
        %before = call i32 @air.simd_prefix_exclusive_sum.u.i32(i32 %one)
        br i1 %keeps, label %keep, label %count
        keep:
        %old = call i32 @air.atomic.local.add.u.i32(ptr addrspace(3) %kept, i32 1, i32 0, i32 1, i1 true)
        %byte = trunc i32 %value to i8
        %at = add i32 %before, 8
        ${shared(store("%byte", "i8", "%payload", "%at"))}
        br label %count
        count:
        ${barrier(18)}
        ${load("%meshes", "i32", "%kept", 0, 3)}
        %leads = icmp eq i32 %local, 0
        %any = icmp ne i32 %meshes, 0
        %launches = and i1 %leads, %any
        br i1 %launches, label %launch, label %end
        launch:
        %first = mul i32 %group, 4
        ${shared(store("%first", "i32", "%payload", 0))}
        ${shared(store("%total", "i32", "%payload", 1))}
        %size = insertelement <3 x i32> <i32 1, i32 1, i32 1>, i32 %meshes, i32 1
        call void @air.set_threadgroups_per_grid_mesh_properties(ptr addrspace(3) %grid, <3 x i32> %size)
        br label %end
        end:`,
    },
    mesh: {
      args: [
        mesh({
          primitive: [varying("color", "float4", "mesh_primitive_data", 0)],
          vertices: 3,
          primitives: 1,
        }),
        payload(16),
        device("scale", "float"),
        localId,
        builtin("group", "uint3", "threadgroup_position_in_grid"),
        builtin("groups", "uint3", "threadgroups_per_grid"),
      ],
      body: `
        %number = extractelement <3 x i32> %group, i32 1
        %meshes = extractelement <3 x i32> %groups, i32 1
        %at = add i32 %number, 8
        ${shared(load("%start", "i32", "%payload", 0))}
        ${shared(load("%total", "i32", "%payload", 1))}
        ${shared(load("%byte", "i8", "%payload", "%at"))}
        ${load("%factor", "float", "%scale", 0)}
        %pixel = add i32 %start, %number
        ${pixelTriangle}
        %r = uitofp i8 %byte to float
        %g = uitofp i32 %total to float
        %b = uitofp i32 %meshes to float
        ${float4("color", "%r", "%g", "%b", "%factor")}
        ${set("primitive_data.v4f32", "i32 0", "i32 0", "<4 x float> %color")}
        ${set("primitive_count", "i32 1")}`,
    },
    fragment: { args: [varyingIn("color", "float4", flat)], body: "" },
  });
  const values = [5, 0, 7, 200, 0, 0, 0, 0, 1, 2, 3, 4, 0, 9, 30, 40];
  const expected = (count) =>
    pixels((_, x, y) => {
      const kept = values.slice(4 * y, Math.min(4 * y + 4, count)).filter(Boolean);
      if (x < kept.length)
        return [kept[x], kept.reduce((sum, value) => sum + value), kept.length, 0.5];
    });
  const state = () => ({
    object: {
      threadgroupSize: 4,
      threadgroupMemory: { 0: 16 },
      buffers: { 0: Uint32Array.from(values) },
    },
    vertex: { buffers: { 0: Float32Array.of(0.5) } },
  });

  test.each([{}, { payloadLength: 64 }, { subgroupSize: 32 }])(
    "launches as many meshes as it says, with its payload, with %j",
    async (options) => {
      const { data } = await render(source, { ...state(), options, threadgroups: 4 });
      expect(data).toEqual(expected(16));
    },
  );

  test("runs on an exact grid", async () => {
    const { data } = await render(source, {
      ...state(),
      objectOptions: { exactGrid: true },
      threads: 14,
    });
    expect(data).toEqual(expected(14));
  });

  test("has a set and push constants of its own", () => {
    const { reflection } = translate(source, { exactGrid: true }, "os");
    expect(reflection).toMatchObject({
      stage: "object",
      payload: { length: 16 },
      bindings: [{ name: "values", set: 2 }],
      pushConstants: [{ role: "grid_size", offset: 32 }],
    });
  });

  test.each([
    [{ payloadLength: 8 }, /less than the 16 bytes.*invalid-option/],
    [{ target: "wgsl" }, /object or mesh.*not-in-webgpu/],
  ])("with %j is refused", (options, message) => {
    expect(() => translate(source, options, "os")).toThrow(message);
  });
});

describe("a payload", () => {
  const launch = `call void @air.set_threadgroups_per_grid_mesh_properties(ptr addrspace(3) %grid, <3 x i32> <i32 1, i32 1, i32 1>)`;

  /** Each of four threads of the mesh function gives its pixel the red `%value`. */
  async function reds(argument, object, reading, state) {
    const source = functions({
      object: {
        args: [argument, grid, device("values", "float"), localId],
        body: `${object}\n${launch}`,
      },
      mesh: {
        args: [
          mesh({
            primitive: [varying("color", "float4", "mesh_primitive_data", 0)],
            vertices: 12,
            primitives: 4,
          }),
          argument,
          localId,
        ],
        body: `${reading}
          %pixel = add i32 %local, 0
          ${pixelTriangle}
          ${float4("color", "%value")}
          ${set("primitive_data.v4f32", "i32 0", "i32 %local", "<4 x float> %color")}
          ${set("primitive_count", "i32 4")}`,
      },
      fragment: { args: [varyingIn("color", "float4", flat)], body: "" },
    });
    const { data } = await render(source, {
      object: { buffers: { 0: Float32Array.of(2, 3, 5, 7, 11) }, ...state },
      vertex: { threadgroupSize: 4 },
    });
    return times(4, (pixel) => data[4 * pixel]);
  }

  test("that is a pointer holds as many elements as the functions index", async () => {
    const writing = `${load("%value", "float", "%values", "%local")}
      ${store("%value", "float", "%payload", "%local", 6)}`;
    const reading = load("%value", "float", "%payload", "%local", 6);
    const argument = payload(4, { isReference: false });
    expect(await reds(argument, writing, reading, { threadgroupSize: 4 })).toEqual([2, 3, 5, 7]);
  });

  test.each([
    ["float, ptr addrspace(6) %payload, i32 3", 16],
    ["[4 x float], ptr addrspace(6) %payload, i32 0, i32 %local", 16],
    ["float, ptr addrspace(6) %payload, i32 4", 16_384],
    ["[4 x float], ptr addrspace(6) %payload, i32 %local, i32 0", 16_384],
  ])("that is a pointer to 16 bytes, and is written at %s, has %d", (place, length) => {
    const source = functions({
      object: {
        args: [payload(16, { isReference: false }), localId],
        body: `%at = getelementptr ${place}\nstore float 1.0, ptr addrspace(6) %at`,
      },
      mesh: { body: "" },
    });
    expect(translate(source, {}, "os").reflection.payload.length).toBe(length);
  });

  test("carries a pointer into a buffer", async () => {
    const writing = `%second = getelementptr float, ptr addrspace(1) %values, i32 1
      store ptr addrspace(1) %second, ptr addrspace(6) %payload`;
    const reading = `%values = load ptr addrspace(1), ptr addrspace(6) %payload
      ${load("%value", "float", "%values", "%local")}`;
    expect(await reds(payload(8), writing, reading)).toEqual([3, 5, 7, 11]);
  });

  test("counts with threadgroup memory against the device's limit", () => {
    const source = functions({
      object: {
        args: [payload(16_384), threadgroup("kept"), localId],
        body: `${load("%value", "i32", "%kept", "%local", 3)}\n${store("%value", "i32", "%payload", 0, 6)}`,
      },
      mesh: { body: "" },
    });
    const { limits } = translate(source, { threadgroupMemory: { 0: 20_000 } }, "os").reflection
      .requires;
    expect(limits.maxTaskPayloadAndSharedMemorySize).toBeGreaterThanOrEqual(36_384);
  });
});
