// The matrices of the stock camera: by columns, right-handed, with Metal's depth from 0 to 1.

import type { PreviewSettings } from "./settings";

type Matrix = readonly number[];

const distance = 4;
const [near, far] = [1, 8];
const focalLength = 2.4;
const radiansPerSecond = 0.5;

const identity: Matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const view = identity.with(14, -distance);
// prettier-ignore
const projection: Matrix = [
  focalLength, 0, 0, 0,
  0, focalLength, 0, 0,
  0, 0, far / (near - far), -1,
  0, 0, (near * far) / (near - far), 0,
];

function times(left: Matrix, right: Matrix): Matrix {
  return identity.map((_, at) => {
    const [row, start] = [at % 4, at - (at % 4)];
    return [0, 1, 2, 3].reduce(
      (sum, k) => sum + (left[4 * k + row] ?? 0) * (right[start + k] ?? 0),
      0,
    );
  });
}

function model({ orbit: [yaw, pitch], time }: PreviewSettings): Matrix {
  const turn = yaw + time * radiansPerSecond;
  const [cy, sy, cx, sx] = [Math.cos(turn), Math.sin(turn), Math.cos(pitch), Math.sin(pitch)];
  return times(
    [1, 0, 0, 0, 0, cx, sx, 0, 0, -sx, cx, 0, 0, 0, 0, 1],
    [cy, 0, -sy, 0, 0, 1, 0, 0, sy, 0, cy, 0, 0, 0, 0, 1],
  );
}

const matrices = new Map<string, (settings: PreviewSettings) => Matrix>([
  ["identity", () => identity],
  ["model", model],
  ["view", () => view],
  ["projection", () => projection],
  ["model-view", (settings) => times(view, model(settings))],
  ["view-projection", () => times(projection, view)],
  ["model-view-projection", (settings) => times(times(projection, view), model(settings))],
]);

export const matrixSources = [...matrices.keys()];

/** The upper left of a matrix. */
export function matrixFrom(
  source: string,
  settings: PreviewSettings,
  columns: number,
  rows: number,
) {
  const matrix = matrices.get(source)?.(settings) ?? identity;
  return matrix.filter((_, at) => at % 4 < rows && at < 4 * columns);
}
