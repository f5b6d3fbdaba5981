/** Matrices, as arrays of columns, and a plain rasterizer that follows Metal's conventions. */
import { dot } from "./mathematics.js";

export const normalize = (vector) => vector.map((value) => value / Math.hypot(...vector));
export const transform = (matrix, vector) =>
  matrix[0].map((_, row) =>
    dot(
      matrix.map((column) => column[row]),
      vector,
    ),
  );
export const multiply = (a, b) => b.map((column) => transform(a, column));

/** Turns about y, then tips the top towards the viewer, who looks down -z from `distance`. */
export function modelView(turn, tip, distance) {
  const [c, s, ct, st] = [Math.cos(turn), Math.sin(turn), Math.cos(tip), Math.sin(tip)];
  return multiply(
    [
      [1, 0, 0, 0],
      [0, ct, st, 0],
      [0, -st, ct, 0],
      [0, 0, -distance, 1],
    ],
    [
      [c, 0, -s, 0],
      [0, 1, 0, 0],
      [s, 0, c, 0],
      [0, 0, 0, 1],
    ],
  );
}

/** Depth runs from 0 at `near` to 1 at `far`. */
export function perspective(focal, aspect, near, far) {
  const depth = far / (near - far);
  return [
    [focal / aspect, 0, 0, 0],
    [0, focal, 0, 0],
    [0, 0, depth, -1],
    [0, 0, near * depth, 0],
  ];
}

const cross = (a, b, p) => (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0]);

/**
 * For each pixel, row 0 first, the interpolated `values` of the nearest triangle, null where there
 * is none, and undefined on an edge, where rounding decides. A vertex is `{clip, values}`.
 */
export function rasterize(triangles, width, height, edgeMargin = 0.02) {
  const projected = triangles.map((corners) => ({
    corners,
    points: corners.map(({ clip: [x, y, , w] }) => [
      ((1 + x / w) / 2) * width,
      ((1 - y / w) / 2) * height,
    ]),
  }));
  return Array.from({ length: width * height }, (_, index) => {
    const centre = [(index % width) + 0.5, Math.floor(index / width) + 0.5];
    let nearest = { depth: Infinity, values: null };
    for (const { corners, points } of projected) {
      const area = cross(...points);
      const edges = [1, 2, 0].map((from) => [points[from], points[(from + 1) % 3]]);
      const weights = edges.map(([a, b]) => cross(a, b, centre) / area);
      const inset = Math.min(
        ...edges.map(
          ([a, b], corner) =>
            (weights[corner] * Math.abs(area)) / Math.hypot(b[0] - a[0], b[1] - a[1]),
        ),
      );
      if (Math.abs(inset) < edgeMargin) return undefined;
      const depth = dot(
        weights,
        corners.map(({ clip }) => clip[2] / clip[3]),
      );
      if (inset < 0 || depth >= nearest.depth) continue;
      const scaled = weights.map((weight, corner) => weight / corners[corner].clip[3]);
      const total = dot(scaled, [1, 1, 1]);
      const values = transform(
        corners.map((corner) => corner.values),
        scaled,
      ).map((value) => value / total);
      nearest = { depth, values };
    }
    return nearest.values;
  });
}
