/** Post-tessellation vertex functions. */
import { describe, expect, test } from "@jest/globals";
import {
  airModule,
  builtin,
  color,
  device,
  named,
  operands,
  varyingIn,
  varyingOut,
} from "../support/air.js";
import { expectClose } from "../support/compare.js";
import { draw } from "../support/harness.js";
import { times } from "../support/random.js";
import { picture, texture2d } from "../support/texture.js";
import { translate, translator } from "../support/translate.js";
import { pack } from "../support/types.js";
import { clipPosition } from "./render.js";

const patch = (shape, points) =>
  `!{${operands("air.patch", shape, ...(points ? ["air.patch_control_point", points] : []))}}`;
const place = (lanes) => builtin("place", `float${lanes}`, "position_in_patch");
const attribute = (index, type, name) =>
  `${operands("air.location_index", index, 1)}, ${named(type, name)}`;

// struct Point { float4 corner [[attribute(0)]]; int mark [[attribute(3)]]; }
const point = "<{ <4 x float>, i32, [12 x i8] }>";
const points = {
  name: "points",
  llvm: "ptr",
  metadata: () =>
    `!"air.patch_control_point_input", !{!"air.patch_control_point_function", ptr @point}, ` +
    `!{${attribute(0, "float4", "corner")}}, !{${attribute(3, "int", "mark")}}`,
};
const globals = `declare ${point} @point(i32, ptr)`;
const factors = (...values) => ({ tessellation_factors: pack("half", values) });
const depth = () => ({ texture: texture2d("depth32Float", 4, 4), clear: 1 });

/** A function that appends `%row`, which has four floats, to its buffer. */
function recording({ shape = "quad", count = 4, args = [], body }) {
  return airModule({
    globals,
    functions: [
      {
        stage: "vertex",
        name: "test",
        attributes: [patch(shape, count)],
        args: [device("rows", "float4"), place(shape === "quad" ? 2 : 3), ...args],
        outputs: [clipPosition],
        body: `
          ${body}
          %index = call i32 @air.atomic.global.add.u.i32(ptr addrspace(1) %rows, i32 1, i32 0, i32 2, i1 true)
          %next = add i32 %index, 1
          %address = getelementptr <4 x float>, ptr addrspace(1) %rows, i32 %next
          store <4 x float> %row, ptr addrspace(1) %address
          %position = fadd <4 x float> zeroinitializer, <float 0.0, float 0.0, float 0.0, float 1.0>
          return`,
      },
    ],
  });
}

/** The different rows that the function records, in rising order. */
async function rowsOf(source, options, { buffers, buffersByRole, ...state }) {
  const rows = new Float32Array(4 * 20_000);
  await draw({
    vertex: { ...translate(source, options), buffers: { 0: rows, ...buffers }, buffersByRole },
    depth: depth(),
    count: 1,
    ...state,
  });
  const all = times(new Uint32Array(rows.buffer)[0], (index) => [
    ...rows.subarray(4 * index + 4, 4 * index + 8),
  ]);
  return [...new Map(all.map((row) => [`${row}`, row])).values()].sort(
    (a, b) => a.map((value, lane) => value - b[lane]).find(Boolean) ?? 0,
  );
}

/** `%row` is (u, v, patch_id, instance_id). */
const places = (shape) =>
  recording({
    shape,
    count: shape === "quad" ? 4 : 3,
    args: [builtin("patch", "uint", "patch_id"), builtin("instance", "uint", "instance_id")],
    body: `
      %uv = shufflevector <${shape === "quad" ? 2 : 3} x float> %place, <${shape === "quad" ? 2 : 3} x float> poison, <4 x i32> <i32 0, i32 1, i32 0, i32 0>
      %p = uitofp i32 %patch to float
      %i = uitofp i32 %instance to float
      %three = insertelement <4 x float> %uv, float %p, i32 2
      %row = insertelement <4 x float> %three, float %i, i32 3`,
  });

const tessellate = (shape, tessellation, values, state) =>
  rowsOf(places(shape), { tessellation }, { buffersByRole: factors(...values), ...state });
const segments = (rows, isOnEdge) => rows.filter(isOnEdge).length - 1;
const near = (a, b) => Math.abs(a - b) < 1e-4;

describe("the factors", () => {
  const integer = { partitionMode: "integer" };

  test("of a quad cut the edges u = 0, v = 0, u = 1 and v = 1, then the inside along u and v", async () => {
    const rows = await tessellate("quad", integer, [2, 3, 4, 5, 6, 7]);
    const edges = [([u]) => u === 0, ([, v]) => v === 0, ([u]) => u === 1, ([, v]) => v === 1];
    expect(edges.map((edge) => segments(rows, edge))).toEqual([2, 3, 4, 5]);
    const inside = rows.filter((row) => !edges.some((edge) => edge(row)));
    const grid = times(5, (i) => times(6, (j) => [(i + 1) / 6, (j + 1) / 7, 0, 0]));
    expectClose(inside.flat(), grid.flat(2), { absolute: 1e-4 });
  });

  test("of a triangle cut the edges u = 0, v = 0 and w = 0, then the inside", async () => {
    const rows = await tessellate("triangle", integer, [3, 4, 5, 2]);
    const edges = [([u]) => u === 0, ([, v]) => v === 0, ([u, v]) => near(u + v, 1)];
    expect(edges.map((edge) => segments(rows, edge))).toEqual([3, 4, 5]);
    const inside = rows.filter((row) => !edges.some((edge) => edge(row)));
    expectClose(inside.flat(), [1 / 3, 1 / 3, 0, 0], { absolute: 1e-4 });
  });

  test.each([
    [{}, 4, 4],
    [{}, 4.5, 8],
    [{}, 40, 16],
    [{}, 2 ** -24, 1],
    [{ maxFactor: 64 }, Infinity, 64],
    [integer, 4.25, 5],
    [{ ...integer, maxFactor: 7 }, 9, 7],
    [{ partitionMode: "fractionalOdd" }, 3.5, 5],
    [{ partitionMode: "fractionalOdd" }, 30, 15],
    [{ partitionMode: "fractionalEven" }, 4.5, 6],
    [{ partitionMode: "fractionalEven" }, 1, 2],
    [{ ...integer, factorScale: true }, 3, 8],
  ])("with %j, %d gives an edge %d segments", async (options, factor, expected) => {
    const rows = await tessellate("quad", options, [factor, 1, 1, 1, 1, 1], { factorScale: 2.5 });
    expect(segments(rows, ([u]) => u === 0)).toBe(expected);
  });

  test("drop a patch that has an edge of zero, below it, or NaN, but not such an inside", async () => {
    const patches = [
      [0, 1],
      [-0, 1],
      [-2, 1],
      [NaN, 1],
      [1, 0],
      [1, NaN],
      [1, -3],
    ];
    const values = patches.flatMap(([edge, inside]) => [1, edge, 1, inside]);
    const rows = await tessellate("triangle", { factorStepFunction: "perPatch" }, values, {
      count: 7,
    });
    expect(rows.map((row) => row[2]).sort()).toEqual([4, 4, 4, 5, 5, 5, 6, 6, 6]);
  });

  test.each([
    ["constant", () => 1],
    ["perPatch", (patchIndex) => 1 + patchIndex],
    ["perInstance", (_, instance) => 1 + 4 * instance],
    ["perPatchAndPerInstance", (patchIndex, instance) => 1 + patchIndex + 4 * instance],
  ])("step as %s says", async (factorStepFunction, expected) => {
    const values = times(12, (index) => [1 + index, 1, 1, 1]).flat();
    const state = { start: 1, count: 3, baseInstance: 1, instances: 2, factorInstanceStride: 32 };
    const rows = await tessellate("triangle", { ...integer, factorStepFunction }, values, state);
    const pairs = [1, 2, 3].flatMap((patchIndex) => [
      [patchIndex, 1],
      [patchIndex, 2],
    ]);
    const found = pairs.map(([p, i]) =>
      segments(rows, (row) => row[0] === 0 && row[2] === p && row[3] === i),
    );
    expect(found).toEqual(pairs.map((pair) => expected(...pair)));
  });

  test("go by the place in a patch index buffer, and patch_id by what is there", async () => {
    const rows = await rowsOf(
      places("triangle"),
      { tessellation: { ...integer, factorStepFunction: "perPatch", patchIndices: true } },
      {
        buffersByRole: {
          ...factors(...[2, 3, 4].flatMap((edge) => [edge, 1, 1, 1])),
          patch_indices: Uint32Array.of(7, 40, 9),
        },
        start: 1,
        count: 2,
      },
    );
    expect([7, 40, 9].map((id) => segments(rows, ([u, , p]) => u === 0 && p === id))).toEqual([
      -1, 3, 4,
    ]);
  });
});

describe("attributes", () => {
  const weight = {
    name: "weight",
    llvm: "float",
    metadata: () => `!"air.patch_input", ${attribute(1, "float", "weight")}`,
  };
  /** At each corner of a quad, `%row` is (patch_id, the corner's number, that control point's mark, `last`). */
  const corners = (last, args = [], count = 4) =>
    recording({
      count,
      args: [points, builtin("patch", "uint", "patch_id"), ...args],
      body: `
        %whole = fptoui <2 x float> %place to <2 x i32>
        %u = extractelement <2 x i32> %whole, i32 0
        %v = extractelement <2 x i32> %whole, i32 1
        %twice = shl i32 %v, 1
        %number = or i32 %twice, %u
        %chosen = call ${point} @point(i32 %number, ptr %points)
        %mark = extractvalue ${point} %chosen, 1
        %a = insertelement <4 x i32> zeroinitializer, i32 %patch, i32 0
        %b = insertelement <4 x i32> %a, i32 %number, i32 1
        %c = insertelement <4 x i32> %b, i32 %mark, i32 2
        %real = sitofp <4 x i32> %c to <4 x float>
        ${last}
        %row = insertelement <4 x float> %real, float %last, i32 3`,
    });
  const base = [builtin("base", "uint", "base_instance")];
  const marks = Int32Array.from(times(16, (index) => -10 * index - 1));
  const indices = Uint16Array.from(times(16, (index) => (5 * index) % 16));
  const state = {
    buffers: { 1: marks },
    buffersByRole: factors(1, 1, 1, 1, 1, 1),
    start: 1,
    count: 2,
  };
  const expected = (patches, pointOf, last) =>
    patches.flatMap((id) =>
      times(4, (corner) => [id, corner, marks[pointOf(4 * id + corner)], last(id)]),
    );
  const vertexInput = {
    attributes: { 3: { format: "int", bufferIndex: 1 } },
    layouts: { 1: { stride: 4 } },
  };

  test.each([
    ["in order", undefined, (index) => index],
    ["by index", indices, (index) => indices[index]],
  ])("of control points come through vertex input, %s", async (_, indices, pointOf) => {
    const source = corners("%last = uitofp i32 %base to float", base);
    const rows = await rowsOf(source, {}, { ...state, ...vertexInput, indices, baseInstance: 6 });
    expect(rows).toEqual(expected([1, 2], pointOf, () => 6));
  });

  test("take their number from the host where the function gives none", async () => {
    const counting = `%size = call i32 @air.get_num_patch_control_points()
      %last = uitofp i32 %size to float`;
    const source = corners(counting, [], 0);
    expect(() => translate(source)).toThrow(/how many control points.*descriptor-required/);
    const rows = await rowsOf(
      source,
      { tessellation: { controlPoints: 4 } },
      { ...state, ...vertexInput },
    );
    expect(rows).toEqual(
      expected(
        [1, 2],
        (index) => index,
        () => 4,
      ),
    );
  });

  const weighted = corners("%last = fadd float %weight, 0.0", [weight]);
  const described = (stepFunction, weightStep = "perPatch") => ({
    attributes: { 3: { format: "int", bufferIndex: 1 }, 1: { format: "float", bufferIndex: 2 } },
    layouts: { 1: { stride: 4, stepFunction }, 2: { stride: 4, stepFunction: weightStep } },
    indexBufferIndex: 3,
  });

  test.each([
    ["perPatchControlPoint", "perPatch", (index) => index, (id) => id + 0.5],
    ["perPatchControlPointIndexed", "perInstance", (index) => indices[index], () => 2.5],
  ])(
    "of indexed patches are read as stageInput says: %s, %s",
    async (step, weightStep, pointOf, last) => {
      const options = {
        tessellation: { patchIndices: true },
        stageInput: described(step, weightStep),
      };
      const rows = await rowsOf(weighted, options, {
        ...state,
        baseInstance: 2,
        buffers: { 1: marks, 2: Float32Array.of(0.5, 1.5, 2.5, 3.5), 3: indices },
        buffersByRole: { ...state.buffersByRole, patch_indices: Uint32Array.of(1, 3, 0) },
      });
      expect(rows).toEqual(expected([0, 3], pointOf, last));
    },
  );

  test.each([
    [{}, /'weight'.*descriptor-required/],
    [
      { stageInput: described("perPatch", "perPatchControlPoint") },
      /does not suit the attribute 'weight'/,
    ],
    [{ tessellation: { controlPoints: 3 } }, /declares 4 control points.*invalid-option/],
    [{ tessellation: { maxFactor: 12 } }, /power of two.*invalid-option/],
    [
      { tessellation: { partitionMode: "fractionalOdd", maxFactor: 7 } },
      /even maxFactor.*invalid-option/,
    ],
    [
      { stageInput: described("perPatchControlPoint"), target: "wgsl" },
      /tessellation.*not-in-webgpu/,
    ],
  ])("with %j the function is refused", (options, message) => {
    expect(() => translate(weighted, options)).toThrow(message);
  });
});

describe("the picture", () => {
  /** Control point 0 + u (1 - 0) + v (2 - 0), with the position as its colour. */
  const source = (shape) => {
    const type = `<${shape === "quad" ? 2 : 3} x float>`;
    const corner = (index) => `
      %point${index} = call ${point} @point(i32 ${index}, ptr %points)
      %corner${index} = extractvalue ${point} %point${index}, 0`;
    const step = (index) => `
      %side${index} = fsub <4 x float> %corner${index}, %corner0
      %part${index} = shufflevector ${type} %place, ${type} poison, <4 x i32> <${times(4, () => `i32 ${index - 1}`)}>
      %step${index} = fmul <4 x float> %side${index}, %part${index}`;
    return airModule({
      globals,
      functions: [
        {
          stage: "vertex",
          name: "vs",
          attributes: [patch(shape, 3)],
          args: [points, place(shape === "quad" ? 2 : 3)],
          outputs: [clipPosition, varyingOut("unread", "float4"), varyingOut("shade", "float4")],
          body: `${[0, 1, 2].map(corner).join("")}${[1, 2].map(step).join("")}
            %unread = fadd <4 x float> %corner0, %step1
            %position = fadd <4 x float> %unread, %step2
            %shade = fadd <4 x float> %position, zeroinitializer
            return`,
        },
        {
          stage: "fragment",
          name: "fs",
          args: [varyingIn("shade", "float4")],
          outputs: [color("shade", "float4", 0)],
          body: "return",
        },
      ],
    });
  };

  async function drawn({ vertex, fragment }, state) {
    const target = texture2d("rgba32Float", 4, 4);
    // u goes right and v goes up, from the lower left.
    const corners = Float32Array.of(-1, -1, 0, 1, 1, -1, 0, 1, -1, 0.125, 0, 1);
    await draw({
      vertex: { ...vertex, buffers: { 0: corners }, buffersByRole: factors(3, 2, 5, 4, 3, 3) },
      fragment,
      attributes: { 0: { format: "float4" } },
      layouts: { 0: { stride: 16 } },
      colors: [{ texture: target, clear: [0, 0, 0, 0] }],
      count: 1,
      ...state,
    });
    return target;
  }
  const apart = (shape, options) => ({
    vertex: translate(source(shape), options, "vs"),
    fragment: translate(source(shape), options, "fs"),
  });
  const covered = (target) => picture(target, (texel) => (texel[3] > 0 ? "#" : "."));
  const lowerHalf = texture2d("rgba32Float", 4, 4, (x, y) =>
    y < 2 ? [0, 0, 0, 0] : [x / 2 - 0.75, 0.75 - y / 2, 0, 1],
  );

  test("has its varyings, with the functions apart or linked", async () => {
    const library = translator.open(source("quad"));
    const linked = library.link({ vertex: "vs", fragment: "fs" });
    library.close();
    expect(linked.layout.varyings.map(({ name }) => name)).toEqual(["shade"]);
    expect(linked.vertex.reflection.tessellation).toEqual({ patch: "quad", controlPoints: 3 });
    for (const modules of [apart("quad"), linked])
      expectClose((await drawn(modules)).data, lowerHalf.data, { absolute: 2e-3 });
  });

  test.each([
    ["quad", ["....", "....", "####", "####"]],
    ["triangle", ["....", "....", "#...", "###."]],
  ])("of a %s has the winding that is asked for", async (shape, whole) => {
    for (const winding of ["clockwise", "counterClockwise"]) {
      const modules = apart(shape, { tessellation: { winding } });
      expect(covered(await drawn(modules, { frontFacing: winding, cull: "back" }))).toEqual(whole);
      expect(covered(await drawn(modules, { frontFacing: winding, cull: "front" }))).toEqual(
        Array(4).fill("...."),
      );
    }
  });
});
