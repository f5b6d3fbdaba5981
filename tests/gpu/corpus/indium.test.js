import { expect, test } from "@jest/globals";
import { expectClose } from "../support/compare.js";
import { describeCorpus } from "../support/corpus.js";
import { dispatch, draw } from "../support/harness.js";
import { seeded, times } from "../support/random.js";
import { savePng, texelAt, texture2d } from "../support/texture.js";
import { dot } from "./mathematics.js";
import { modelView, multiply, normalize, perspective, rasterize, transform } from "./rasterize.js";

const [width, height] = [320, 240];
const background = [0.125, 0.125, 0.25, 1];
const floats = (...values) => Float32Array.from(values.flat(Infinity));

/** Compares every pixel that is not on an edge, to within 2 of 255. */
function expectPicture(target, triangles, shade) {
  const colors = rasterize(triangles, width, height).map((values) =>
    values === null ? background : values && shade(values),
  );
  const decided = times(4 * colors.length, (index) => index).filter((index) => colors[index >> 2]);
  expect(decided.length).toBeGreaterThan(0.98 * target.data.length);
  expectClose(
    decided.map((index) => target.data[index]),
    decided.map((index) => 255 * Math.min(colors[index >> 2][index & 3], 1)),
    { absolute: 2 },
  );
}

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

/** Each face's normal, right and up as seen from outside, so its corners run counter-clockwise. */
const faces = [
  [
    [0, 0, 1],
    [1, 0, 0],
    [0, 1, 0],
  ],
  [
    [0, 0, -1],
    [-1, 0, 0],
    [0, 1, 0],
  ],
  [
    [1, 0, 0],
    [0, 0, -1],
    [0, 1, 0],
  ],
  [
    [-1, 0, 0],
    [0, 0, 1],
    [0, 1, 0],
  ],
  [
    [0, 1, 0],
    [1, 0, 0],
    [0, 0, -1],
  ],
  [
    [0, -1, 0],
    [1, 0, 0],
    [0, 0, 1],
  ],
];
const cubeVertices = faces.flatMap((axes) =>
  [
    [-1, -1],
    [1, -1],
    [1, 1],
    [-1, 1],
  ].map(([right, up]) => ({
    position: [...transform(axes, [1, right, up]), 1],
    normal: [...axes[0], 0],
    uv: [(1 + right) / 2, (1 - up) / 2],
  })),
);
const cubeIndices = Uint16Array.from(
  times(6, (face) => [0, 1, 2, 2, 3, 0].map((corner) => 4 * face + corner)).flat(),
);
const view = modelView(-0.5, 0.45, 5);
const projection = multiply(perspective(2.4, width / height, 1, 10), view);

/** The expected picture is by depth alone, so wrong culling shows as the cube's inside. */
const cubeTriangles = (valuesOf) =>
  times(12, (triangle) =>
    times(3, (corner) => {
      const vertex = cubeVertices[cubeIndices[3 * triangle + corner]];
      return { clip: transform(projection, vertex.position), values: valuesOf(vertex) };
    }),
  );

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
  const letter = [
    "........",
    ".#####..",
    ".#......",
    ".####...",
    ".#......",
    ".#......",
    ".#......",
    "........",
  ];
  const paint = (x, y) =>
    letter[y][x] === "#" ? [255, 255, 255, 255] : [220, 60 + 20 * y, 20 * x, 255];
  const light = [0.13, 0.72, 0.68];

  /** Ambient, diffuse and Blinn's specular light. Nothing on the border between two texels. */
  function shade(values) {
    const [eye, normal] = [values.slice(0, 3), values.slice(3, 6)].map(normalize);
    const at = values.slice(6).map((coordinate) => 8 * coordinate);
    if (at.some((coordinate) => Math.abs(coordinate - Math.round(coordinate)) < 0.005))
      return undefined;
    const diffuse = Math.max(dot(normal, light), 0);
    const halfway = normalize(light.map((value, axis) => value + eye[axis]));
    const specular = diffuse > 0 ? 0.2 * Math.max(dot(normal, halfway), 0) ** 80 : 0;
    const texel = paint(...at.map(Math.floor)).slice(0, 3);
    return [...texel.map((channel) => (channel / 255) * (0.05 + diffuse) + specular), 1];
  }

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
    const triangles = cubeTriangles(({ position, normal, uv }) => [
      ...transform(view, position)
        .slice(0, 3)
        .map((value) => -value),
      ...transform(view, normal).slice(0, 3),
      ...uv,
    ]);
    expectPicture(target, triangles, shade);
  });
});
