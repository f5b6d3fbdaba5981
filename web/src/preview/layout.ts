// A buffer's element as a flat list of scalars, vectors and matrices.

import type { TypeLayout } from "metal2vulkan";
import { pack } from "metal2vulkan/webgpu";

const scalars = {
  bool: [1, (view, at) => view.getUint8(at)],
  char: [1, (view, at) => view.getInt8(at)],
  uchar: [1, (view, at) => view.getUint8(at)],
  short: [2, (view, at) => view.getInt16(at, true)],
  ushort: [2, (view, at) => view.getUint16(at, true)],
  int: [4, (view, at) => view.getInt32(at, true)],
  uint: [4, (view, at) => view.getUint32(at, true)],
  long: [8, (view, at) => view.getBigInt64(at, true)],
  ulong: [8, (view, at) => view.getBigUint64(at, true)],
  half: [2, (view, at) => view.getFloat16(at, true)],
  bfloat: [
    2,
    (view, at) => new Float32Array(Uint32Array.of(view.getUint16(at, true) << 16).buffer)[0] ?? 0,
  ],
  float: [4, (view, at) => view.getFloat32(at, true)],
} satisfies Record<string, [bytes: number, read: (view: DataView, at: number) => number | bigint]>;

export interface Shape {
  scalar: keyof typeof scalars;
  columns: number;
  rows: number;
}

export interface Leaf {
  /** Such as `lights[1].color`. */
  path: string;
  /** The last member's name. */
  name: string;
  offset: number;
  layout: TypeLayout;
  shape: Shape;
}

const maxLeaves = 4096;
const integerOfSize = new Map<number, Shape["scalar"]>([
  [1, "uchar"],
  [2, "ushort"],
  [4, "uint"],
  [8, "ulong"],
]);

export const isReal = ({ scalar }: Shape) => scalar === "half" || scalar.endsWith("float");
export const laneCount = ({ columns, rows }: Shape) => columns * rows;

export function shapeOf(type: string): Shape | undefined {
  const [, scalar = "", first = "1", second] =
    /^(?:\w+::)*(?:packed_)?([a-z]+)([2-4])?(?:x([2-4]))?$/.exec(type) ?? [];
  if (!Object.hasOwn(scalars, scalar)) return undefined;
  return {
    scalar: scalar as Shape["scalar"],
    columns: second ? Number(first) : 1,
    rows: Number(second ?? first),
  };
}

/** Enumerations and other names for an integer go by their size. A handle has no shape. */
function shapeIn({ type, size }: TypeLayout): Shape | undefined {
  const shape = shapeOf(type);
  if (shape) return laneCount(shape) * scalars[shape.scalar][0] <= size ? shape : undefined;
  const scalar = /texture|depth|sampler/.test(type) ? undefined : integerOfSize.get(size);
  return scalar && { scalar, columns: 1, rows: 1 };
}

export function leavesOf(root: TypeLayout, rootName: string): Leaf[] {
  const leaves: Leaf[] = [];
  let budget = 4 * maxLeaves;
  const visit = (layout: TypeLayout, offset: number, path: string, name: string): void => {
    const shape = layout.members?.length ? undefined : shapeIn(layout);
    if (shape && offset + layout.size <= root.size)
      leaves.push({ path, name, offset, layout: { type: layout.type, size: layout.size }, shape });
    for (const member of layout.members ?? []) {
      // The standard library's wrappers, such as `atomic` and `array`, add nothing to a path.
      const isWrapped = member.name.startsWith("__");
      const own = isWrapped ? path : `${path}.${member.name}`;
      for (let index = 0; index < (member.arrayLength ?? 1); index++) {
        if (--budget < 0 || leaves.length >= maxLeaves) return;
        const at = offset + member.offset + index * member.size;
        visit(
          member,
          at,
          member.arrayLength ? `${own}[${index}]` : own,
          isWrapped ? name : member.name,
        );
      }
    }
  };
  visit(root, 0, rootName, rootName);
  return leaves;
}

/** `count` elements of `stride` bytes, in whole words. */
export function fill(
  leaves: readonly Leaf[],
  stride: number,
  count: number,
  lanesOf: (leaf: Leaf, element: number) => readonly number[],
): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(Math.max(Math.ceil((stride * count) / 16) * 16, 16));
  for (let element = 0; element < count; element++) {
    for (const leaf of leaves) {
      const given = lanesOf(leaf, element);
      const lanes = Array.from({ length: laneCount(leaf.shape) }, (_, lane) => given[lane] ?? 0);
      const value = isReal(leaf.shape) ? lanes : lanes.map(Math.trunc);
      bytes.set(pack(leaf.layout, value), element * stride + leaf.offset);
    }
  }
  return bytes;
}

/** The lanes of a leaf in the element that starts at `start`. */
export function read(view: DataView, start: number, { shape, offset, layout }: Leaf) {
  const [bytes, readLane] = scalars[shape.scalar];
  return Array.from({ length: laneCount(shape) }, (_, lane) => {
    const column = Math.floor(lane / shape.rows) * (layout.size / shape.columns);
    return readLane(view, start + offset + column + (lane % shape.rows) * bytes);
  });
}
