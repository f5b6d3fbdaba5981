import type { MemberLayout, TypeLayout } from "../reflection.js";
import { shortFloatBits } from "./short-floats.js";

type Scalar = number | bigint | boolean;

/** A struct is an object, and a vector, a matrix (by columns) or an array is a list. */
export type Packable =
  Scalar | ArrayLike<Packable> | { readonly [member: string]: Packable | undefined };

type Write = (view: DataView, at: number, value: Scalar) => void;

const integer = (bytes: number): [number, Write] => [
  bytes,
  (view, at, value) => {
    for (let byte = 0; byte < bytes; byte++) {
      view.setUint8(at + byte, Number(BigInt.asUintN(8, BigInt(value) >> BigInt(8 * byte))));
    }
  },
];
const shortFloat = (fractionBits: 7 | 10): [number, Write] => [
  2,
  (view, at, value) => {
    view.setUint16(at, shortFloatBits(Number(value), fractionBits), true);
  },
];

const scalars: Record<string, [bytes: number, write: Write] | undefined> = {
  bool: [
    1,
    (view, at, value) => {
      view.setUint8(at, value ? 1 : 0);
    },
  ],
  float: [
    4,
    (view, at, value) => {
      view.setFloat32(at, Number(value), true);
    },
  ],
  half: shortFloat(10),
  bfloat: shortFloat(7),
  char: integer(1),
  short: integer(2),
  int: integer(4),
  long: integer(8),
};

const isList = (value: Packable): value is ArrayLike<Packable> =>
  Array.isArray(value) || ArrayBuffer.isView(value);

const flatten = (value: Packable): Packable[] =>
  isList(value) ? Array.from(value).flatMap(flatten) : [value];

/** Enumerations and other names for an integer go by their size. */
function shapeOf({ type, size }: TypeLayout, path: string) {
  const [, name = "", first = "1", second] =
    /^(?:\w+::)*(?:packed_)?u?([a-z]+)(\d)?(?:x(\d))?$/.exec(type) ?? [];
  const scalar = Object.hasOwn(scalars, name) ? scalars[name] : undefined;
  if (scalar) return { scalar, columns: second ? Number(first) : 1, rows: Number(second ?? first) };
  if ([1, 2, 4, 8].includes(size)) return { scalar: integer(size), columns: 1, rows: 1 };
  throw new TypeError(`${path} has the type ${type}, whose layout is not known`);
}

class Packer {
  constructor(readonly view: DataView) {}

  array(layout: TypeLayout, at: number, items: Packable[], path: string) {
    items.forEach((item, index) => {
      this.value(layout, at + index * layout.size, item, `${path}[${index}]`);
    });
  }

  value(layout: TypeLayout, at: number, value: Packable, path: string) {
    const [only, ...others] = layout.members ?? [];
    if (!only) this.#numbers(layout, at, value, path);
    else if (typeof value === "object" && !isList(value))
      this.#struct([only, ...others], at, value, path);
    // Such as an atomic, or a `metal::array`.
    else if (others.length === 0) this.#member(only, at, value, path);
    else throw new TypeError(`${path} must be an object, as it is a ${layout.type}`);
  }

  #struct(
    members: MemberLayout[],
    at: number,
    object: Record<string, Packable | undefined>,
    path: string,
  ) {
    for (const [name, value] of Object.entries(object)) {
      const member = members.find((candidate) => candidate.name === name);
      if (!member) throw new TypeError(`${path} has no member ${name}`);
      if (value !== undefined) this.#member(member, at, value, `${path}.${name}`);
    }
  }

  #member(member: MemberLayout, at: number, value: Packable, path: string) {
    if (member.arrayLength === undefined) {
      this.value(member, at + member.offset, value, path);
      return;
    }
    const items = elementsOf(member, value, path);
    if (items.length > member.arrayLength) {
      throw new RangeError(`${path} has ${member.arrayLength} elements, not ${items.length}`);
    }
    this.array(member, at + member.offset, items, path);
  }

  #numbers(layout: TypeLayout, at: number, value: Packable, path: string) {
    const {
      scalar: [bytes, write],
      columns,
      rows,
    } = shapeOf(layout, path);
    const lanes = flatten(value);
    if (
      lanes.length !== columns * rows ||
      lanes.some((lane) => !["number", "bigint", "boolean"].includes(typeof lane))
    ) {
      throw new TypeError(`${path} is a ${layout.type}, whose lanes are ${columns * rows} numbers`);
    }
    lanes.forEach((lane, index) => {
      const column = Math.floor(index / rows) * (layout.size / columns);
      write(this.view, at + column + (index % rows) * bytes, lane as Scalar);
    });
  }
}

/** How many numbers fill a type. A struct has no such count, unless it wraps one member. */
function laneCountOf(layout: TypeLayout, path: string): number | undefined {
  const [only, ...others] = layout.members ?? [];
  if (!only) {
    const { columns, rows } = shapeOf(layout, path);
    return columns * rows;
  }
  const count = others.length === 0 ? laneCountOf(only, path) : undefined;
  return count && count * (only.arrayLength ?? 1);
}

/** Vectors, matrices and `metal::array`s may be nested, or follow one another in one flat list. */
function elementsOf(layout: TypeLayout, value: Packable, path: string): Packable[] {
  if (!isList(value)) return [value];
  const items = Array.from(value);
  const lanes = flatten(value);
  if (layout.members && lanes.some((lane) => typeof lane === "object")) return items;
  const count = laneCountOf(layout, path);
  // Nested arrays may each be short of their length.
  if (!count || (layout.members && lanes.length !== count && items.some(isList))) return items;
  return Array.from({ length: Math.ceil(lanes.length / count) }, (_, index) =>
    lanes.slice(index * count, (index + 1) * count),
  );
}

/** Lays out one element of a buffer, or a list of them, as Metal does. What is left out is zero. */
export function pack(layout: TypeLayout, value: Packable): Uint8Array<ArrayBuffer> {
  const items = elementsOf(layout, value, layout.type);
  const bytes = new Uint8Array(items.length * layout.size);
  const packer = new Packer(new DataView(bytes.buffer));
  if (isList(value)) packer.array(layout, 0, items, layout.type);
  else packer.value(layout, 0, value, layout.type);
  return bytes;
}
