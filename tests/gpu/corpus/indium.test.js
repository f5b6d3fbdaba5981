import { expect, test } from "@jest/globals";
import { describeCorpus } from "../support/corpus.js";
import { dispatch, draw } from "../support/harness.js";
import { seeded } from "../support/random.js";
import { savePng, texelAt, texture2d } from "../support/texture.js";
import {
  background,
  cubeIndices,
  cubeTriangles,
  cubeVertices,
  expectPicture,
  expectTexturedCube,
  floats,
  height,
  paint,
  projection,
  view,
  width,
} from "./indium-scene.js";

async function renderTo(state) {
  const texture = texture2d("rgba8Unorm", width, height);
  await draw({ colors: [{ texture, clear: background }], ...state });
  return texture;
}

describeCorpus("indium/basic-compute.metallib", (translate) => {
  test("add_arrays", async () => {
    const random = seeded(1);
    const [a, b, sums] = [random.floats(1000), random.floats(1000), new Float32Array(1000)];
    const grid = { threadgroupSize: 100, threads: 1000 };
    await dispatch(translate("add_arrays"), { buffers: [a, b, sums], ...grid });
    expect(sums).toEqual(a.map((value, index) => value + b[index]));
  });
});

describeCorpus("indium/triangle.metallib", (translate) => {
  // In pixels from the centre with y up: bottom right, bottom left, top. That is clockwise.
  const corners = [
    { at: [120, -100], color: [1, 0, 0, 1] },
    { at: [-140, -80], color: [0, 1, 0, 1] },
    { at: [10, 105], color: [0, 0, 1, 1] },
  ];
  const render = (cull) =>
    renderTo({
      vertex: {
        ...translate("vertexShader"),
        buffers: [
          floats(corners.map(({ at, color }) => [at, 0, 0, color])),
          Uint32Array.of(width, height),
        ],
      },
      fragment: translate("fragmentShader"),
      count: 3,
      cull,
    });

  test("the triangle points up and faces the front", async () => {
    const target = await render("back");
    savePng("indium-triangle.png", target);
    expect(texelAt(target, 170, 20)[2]).toBeGreaterThan(240);
    const triangle = corners.map(({ at: [x, y], color }) => ({
      clip: [(2 * x) / width, (2 * y) / height, 0, 1],
      values: color,
    }));
    expectPicture(target, [triangle], (color) => color);
    expectPicture(await render("front"), [], null);
  });
});

const renderCube = (vertex, fragment) =>
  renderTo({
    vertex,
    fragment,
    indices: cubeIndices,
    depth: { texture: texture2d("depth32Float", width, height), clear: 1 },
    ...{ depthCompare: "less", cull: "back", frontFacing: "counterClockwise" },
  });

describeCorpus("indium/cube.metallib", (translate) => {
  test("the coloured cube shows its outside", async () => {
    const colorOf = ({ position }) => position.map((value) => (1 + value) / 2);
    const vertices = floats(cubeVertices.map((vertex) => [vertex.position, colorOf(vertex)]));
    const target = await renderCube(
      { ...translate("vertex_project"), buffers: [vertices, floats(projection)] },
      translate("fragment_flatcolor"),
    );
    savePng("indium-cube.png", target);
    expectPicture(target, cubeTriangles(colorOf), (color) => color);
  });
});

describeCorpus("indium/texturing.metallib", (translate) => {
  test("the textured cube is lit, and its letters are upright", async () => {
    const uniforms = floats(projection, view, view.slice(0, 3));
    const vertices = floats(cubeVertices.map(({ position, normal, uv }) => [position, normal, uv]));
    const target = await renderCube(
      { ...translate("vertex_project"), buffers: [vertices, uniforms] },
      {
        ...translate("fragment_texture"),
        buffers: [uniforms],
        textures: [texture2d("rgba8Unorm", 8, 8, paint)],
        samplers: { 0: {} },
      },
    );
    savePng("indium-textured-cube.png", target);
    expectTexturedCube(target);
  });
});
