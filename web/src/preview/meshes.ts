// The stock meshes, as lists of triangles that wind counter-clockwise seen from outside.

import type { Reflection } from "metal2vulkan";
import { isReal, type Shape } from "./layout";
import type { MeshName, Triple } from "./settings";

export type Meaning = "position" | "normal" | "tangent" | "uv" | "color" | "nothing";

interface Vertex {
  position: Triple;
  normal: Triple;
  uv: [number, number];
}

/** `u` runs to the right and `v` down. */
function surface(columns: number, rows: number, at: (u: number, v: number) => [Triple, Triple]) {
  const corners = [
    [0, 0],
    [0, 1],
    [1, 0],
    [1, 0],
    [0, 1],
    [1, 1],
  ] as const;
  return Array.from({ length: columns * rows }, (_, cell) =>
    corners.map(([x, y]): Vertex => {
      const [u, v] = [((cell % columns) + x) / columns, (Math.floor(cell / columns) + y) / rows];
      const [position, normal] = at(u, v);
      return { position, normal, uv: [u, v] };
    }),
  ).flat();
}

function direction(longitude: number, latitude: number): Triple {
  const ring = Math.cos(latitude);
  return [ring * Math.sin(longitude), Math.sin(latitude), ring * Math.cos(longitude)];
}

const scaled = ([x, y, z]: Triple, by: number): Triple => [x * by, y * by, z * by];
const sum = (a: Triple, b: Triple): Triple => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];

/** Each turns the front of a cube into one of its faces. */
const faces: ((point: Triple) => Triple)[] = [
  ([x, y, z]) => [x, y, z],
  ([x, y, z]) => [z, y, -x],
  ([x, y, z]) => [-x, y, -z],
  ([x, y, z]) => [-z, y, x],
  ([x, y, z]) => [x, z, -y],
  ([x, y, z]) => [x, -z, y],
];

const front: Triple = [0, 0, 1];

const builders: Record<MeshName, () => Vertex[]> = {
  torus: () =>
    surface(48, 24, (u, v) => {
      const normal = direction(2 * Math.PI * u, Math.PI * (1 - 2 * v));
      return [sum(scaled(direction(2 * Math.PI * u, 0), 0.9), scaled(normal, 0.4)), normal];
    }),
  sphere: () =>
    surface(48, 24, (u, v) => {
      const normal = direction(2 * Math.PI * u, Math.PI * (0.5 - v));
      return [normal, normal];
    }),
  cube: () =>
    faces.flatMap((turn) =>
      surface(1, 1, (u, v) => [scaled(turn([2 * u - 1, 1 - 2 * v, 1]), 0.8), turn(front)]),
    ),
  quad: () => surface(1, 1, (u, v) => [[2 * u - 1, 1 - 2 * v, 0], front]),
  triangle: () => [
    { position: [0, 0.8, 0], normal: front, uv: [0.5, 0] },
    { position: [-0.8, -0.8, 0], normal: front, uv: [0, 1] },
    { position: [0.8, -0.8, 0], normal: front, uv: [1, 1] },
  ],
};

export class Mesh {
  /** Equal for equal meshes. */
  readonly key: string;
  readonly #vertices: Vertex[];

  constructor(
    readonly name: MeshName,
    readonly scale: number,
    readonly uvScale: number,
  ) {
    this.key = `${name} ${scale} ${uvScale}`;
    this.#vertices = builders[name]();
  }

  get vertexCount(): number {
    return this.#vertices.length;
  }

  lanes(meaning: Meaning, index: number): readonly number[] {
    const vertex = this.#vertices[index];
    if (!vertex) return [];
    const { position, normal, uv } = vertex;
    switch (meaning) {
      case "position":
        return [...scaled(position, this.scale), 1];
      case "normal":
        return normal;
      case "tangent":
        return Math.abs(normal[1]) > 0.999 ? [1, 0, 0, 1] : [normal[2], 0, -normal[0], 1];
      case "uv":
        return uv.map((lane) => lane * this.uvScale);
      case "color":
        return [...position.map((lane) => Math.min(Math.max(0.5 + 0.6 * lane, 0), 1)), 1];
      case "nothing":
        return [];
    }
  }
}

/** Whether a fragment function's samplers all take their coordinates in pixels. */
export function samplesInPixels({ bindings }: Reflection): boolean {
  const samplers = bindings.filter((it) => it.kind === "sampler");
  return samplers.length > 0 && samplers.every(({ state }) => state?.coordinates === "pixel");
}

const meaningByName: [RegExp, Meaning][] = [
  [/uv|tex|^st$/i, "uv"],
  [/norm/i, "normal"],
  [/tang/i, "tangent"],
  [/col/i, "color"],
  [/pos|vert/i, "position"],
];

/** What a vertex's member holds: by its name, else by its place and its lanes. */
export function meaningOf(name: string, shape: Shape | undefined, isFirst: boolean): Meaning {
  if (!shape || !isReal(shape) || shape.columns > 1 || shape.rows === 1) return "nothing";
  const named = meaningByName.find(([pattern]) =>
    pattern.test(name.replace(/vertex(?=.)/i, "")),
  )?.[1];
  if (named) return named;
  if (isFirst) return "position";
  return shape.rows === 2 ? "uv" : shape.rows === 3 ? "normal" : "color";
}
