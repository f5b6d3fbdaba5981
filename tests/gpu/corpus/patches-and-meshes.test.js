/** The corpus's tessellation and its small meshes, against a plain rasterizer. */
import { expect, test } from "@jest/globals";
import { expectClose } from "../support/compare.js";
import { describeCorpus, openCorpus } from "../support/corpus.js";
import { dispatch, draw } from "../support/harness.js";
import { times } from "../support/random.js";
import { texture2d } from "../support/texture.js";
import { pack } from "../support/types.js";
import { modelView, multiply, perspective, rasterize, transform } from "./rasterize.js";

const size = 32;
const cleared = [-1, -1, -1, -1];

/** `triangles` has clip positions, and the picture has `color` wherever they are. */
async function expectTriangles(state, triangles, color) {
  const target = texture2d("rgba32Float", size, size);
  await draw({ colors: [{ texture: target, clear: cleared }], ...state });
  const corners = triangles.map((triangle) => triangle.map((clip) => ({ clip, values: [0] })));
  const known = rasterize(corners, size, size)
    .map((values, index) => ({ values, index }))
    .filter(({ values }) => values !== undefined);
  const inside = known.filter(({ values }) => values).length;
  expect(Math.min(inside, known.length - inside)).toBeGreaterThan(size);
  expectClose(
    known.flatMap(({ index }) => [...target.data.subarray(4 * index, 4 * index + 4)]),
    known.flatMap(({ values }) => (values ? color : cleared)),
    { absolute: 1e-3 },
  );
}

const clip = (points, scale = 1) => points.map(([x, y]) => [scale * x, scale * y, 0, 1]);
const controlPoints = {
  attributes: { 0: { format: "float4" } },
  layouts: { 0: { stride: 16 } },
  count: 1,
};

describeCorpus("terrain/TessellationFunctions.metallib", (translate) => {
  test("a quad is cut into 4 by 4, by the factors of its kernel", async () => {
    const factors = new Uint8Array(12);
    await dispatch(translate("tessellation_kernel"), { buffers: { 0: factors } });
    const target = texture2d("rgba32Float", size, size);
    const corners = clip([
      [-0.75, 0.75],
      [0.75, 0.75],
      [0.75, -0.75],
      [-0.75, -0.75],
    ]);
    await draw({
      ...controlPoints,
      vertex: {
        ...translate("tessellation_vertex", {
          tessellation: { partitionMode: "fractionalEven", maxFactor: 64 },
        }),
        buffers: { 0: Float32Array.from(corners.flat()) },
        buffersByRole: { tessellation_factors: factors },
      },
      fragment: translate("tessellation_fragment"),
      colors: [{ texture: target, clear: cleared }],
    });
    // The colour is flat, so it is (u, v, 1 - v, 1) at some corner of the pixel's cell of 6 by 6.
    const wrong = times(size * size, (index) => {
      const texel = [...target.data.subarray(4 * index, 4 * index + 4)];
      const cell = [index % size, Math.floor(index / size)].map((pixel) =>
        Math.floor((pixel - 4) / 6),
      );
      if (cell.some((number) => number < 0 || number > 3))
        return texel.some((value) => value !== -1);
      const isCorner = cell.every((number, axis) => [number, number + 1].includes(4 * texel[axis]));
      return !isCorner || texel[2] !== 1 - texel[1] || texel[3] !== 1;
    });
    expect(wrong.indexOf(true)).toBe(-1);
  });
});

describeCorpus("terrain/Terrain.metallib", (translate) => {
  test("the indexed patches of a height field lie where its texture puts them", async () => {
    const [columns, rows] = [16, 9];
    const [factors, indices] = [
      new Uint8Array(12 * columns * rows),
      new Uint32Array(columns * rows),
    ];
    await dispatch(translate("tessellation_kernel"), {
      buffers: { 0: factors, 1: indices },
      threadgroupSize: [columns, rows],
    });
    // Every other patch, on a roof whose ridge runs along the patches' edges.
    const chosen = indices.filter((id) => (id + Math.floor(id / columns)) % 2 === 0);
    const heights = [0, 1, 1, 0];
    const heightAt = (u) => Math.min(Math.max(4 * Math.min(u, 1 - u) - 0.5, 0), 1);
    const matrix = multiply(perspective(1.5, 1, 0.5, 9), modelView(0.5, -0.6, 1.8));
    const corner = (column, row) => {
      const [u, v] = [column / columns, row / rows];
      return transform(matrix, [2 * u - 1, 1.125 * (v - 0.5), (heightAt(u) - 0.5) / 2, 1]);
    };
    const triangles = [...chosen].flatMap((id) => {
      const [a, b, c, d] = [0, 1, 2, 3].map((n) =>
        corner((id % columns) + (n % 2), Math.floor(id / columns) + (n >> 1)),
      );
      return [
        [a, b, c],
        [c, b, d],
      ];
    });
    const tessellation = { partitionMode: "fractionalEven", maxFactor: 64, patchIndices: true };
    const vertex = {
      ...translate("tessellation_vertex", { tessellation }),
      buffers: { 0: Float32Array.from(matrix.flat()) },
      textures: { 0: texture2d("r32Float", 4, 1, (x) => [heights[x]]) },
      buffersByRole: { tessellation_factors: factors, patch_indices: chosen },
    };
    await expectTriangles(
      { vertex, fragment: translate("tessellation_fragment"), count: chosen.length },
      triangles,
      [1, 1, 1, 1],
    );
  });
});

describeCorpus("metal-rs/mesh-shader.metallib", (translate) => {
  test("its mesh is a green triangle that points up", () =>
    expectTriangles(
      { vertex: translate("mesh_function"), fragment: translate("fragment_function") },
      [
        clip([
          [-1, -1],
          [0, 1],
          [1, -1],
        ]),
      ],
      [0.1, 1, 0.1, 1],
    ));
});

describeCorpus("reims", () => {
  const translate = (file, name) => openCorpus(`reims/icb_${file}.metallib`).translate(name);
  const brown = [0.4, 0.267, 0.133, 1];

  test("a triangular patch covers its control points", () => {
    const corners = clip([
      [-0.9, -0.7],
      [0.8, -0.2],
      [-0.1, 0.9],
    ]);
    const vertex = {
      ...translate("tess_vtx", "tess_vertex"),
      buffers: { 0: Float32Array.from(corners.flat()) },
      buffersByRole: { tessellation_factors: pack("half", [2, 3, 5, 4]) },
    };
    return expectTriangles(
      { ...controlPoints, vertex, fragment: translate("tess_frag", "tess_fragment") },
      [corners],
      brown,
    );
  });

  test.each([
    [undefined, "mesh", 1],
    [undefined, "mesh_buf", 0.5],
    ["object_buf", "object_buf", 0.5],
    ["object_mesh", "object_mesh", 1],
    ["object_tg", "object_tg", 1],
    ["object_stage", "mesh_with_payload", 1],
  ])(
    "the object function of %s and the mesh function of %s draw a triangle of scale %d",
    (object, mesh, scale) => {
      const state = {
        buffers: { 0: Float32Array.of(0.5) },
        threadgroupSize: 4,
        threadgroupMemory: { 0: 16 },
      };
      // In a viewport of half the target's size, so that a scale of 1 shows too.
      const square = clip([
        [-1, -1],
        [1, -1],
        [-1, 1],
        [1, 1],
      ]).map(([x, y]) => [Math.max(x, -scale), Math.max(y, -scale)]);
      const [a, b, c, d] = square;
      const cut = [
        [1, 2 * scale - 1],
        [2 * scale - 1, 1],
      ];
      const triangles =
        scale === 1
          ? [
              [a, b, c],
              [c, b, d],
            ]
          : [
              [a, b, cut[0]],
              [a, cut[0], cut[1]],
              [a, cut[1], c],
            ];
      return expectTriangles(
        {
          object: object && { ...translate(object, "object_main"), ...state },
          vertex: { ...translate(mesh, "mesh_main"), ...state },
          fragment: translate("mesh_frag", "mesh_fragment"),
          viewports: [[size / 4, size / 4, size / 2, size / 2]],
        },
        triangles.map((triangle) => clip(triangle, 0.5)),
        brown,
      );
    },
  );
});
