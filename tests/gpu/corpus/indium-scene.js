/** The scenes of indium's examples, and the pictures that they should give. */
import { expect } from "@jest/globals";
import { expectClose } from "../support/compare.js";
import { times } from "../support/random.js";
import { dot } from "./mathematics.js";
import { modelView, multiply, normalize, perspective, rasterize, transform } from "./rasterize.js";

export const [width, height] = [320, 240];
export const background = [0.125, 0.125, 0.25, 1];
export const floats = (...values) => Float32Array.from(values.flat(Infinity));

/** Compares every pixel that is not on an edge, to within 2 of 255. */
export function expectPicture(target, triangles, shade, edgeMargin) {
  const colors = rasterize(triangles, width, height, edgeMargin).map((values) =>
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
export const cubeVertices = faces.flatMap((axes) =>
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
export const cubeIndices = Uint16Array.from(
  times(6, (face) => [0, 1, 2, 2, 3, 0].map((corner) => 4 * face + corner)).flat(),
);
export const view = modelView(-0.5, 0.45, 5);
export const projection = multiply(perspective(2.4, width / height, 1, 10), view);

/** The expected picture is by depth alone, so wrong culling shows as the cube's inside. */
export const cubeTriangles = (valuesOf) =>
  times(12, (triangle) =>
    times(3, (corner) => {
      const vertex = cubeVertices[cubeIndices[3 * triangle + corner]];
      return { clip: transform(projection, vertex.position), values: valuesOf(vertex) };
    }),
  );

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
export const paint = (x, y) =>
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

export function expectTexturedCube(target, edgeMargin) {
  const triangles = cubeTriangles(({ position, normal, uv }) => [
    ...transform(view, position)
      .slice(0, 3)
      .map((value) => -value),
    ...transform(view, normal).slice(0, 3),
    ...uv,
  ]);
  expectPicture(target, triangles, shade, edgeMargin);
}
