const native = (name) => ({
  get: (view, offset) => view[`get${name}`](offset, true),
  set: (view, offset, value) => view[`set${name}`](offset, value, true),
});

const scalars = {
  bool: { llvm: "i1", bytes: 1, kind: "u", ...native("Uint8") },
  char: { llvm: "i8", bytes: 1, kind: "s", ...native("Int8") },
  uchar: { llvm: "i8", bytes: 1, kind: "u", ...native("Uint8") },
  short: { llvm: "i16", bytes: 2, kind: "s", ...native("Int16") },
  ushort: { llvm: "i16", bytes: 2, kind: "u", ...native("Uint16") },
  int: { llvm: "i32", bytes: 4, kind: "s", ...native("Int32") },
  uint: { llvm: "i32", bytes: 4, kind: "u", ...native("Uint32") },
  long: { llvm: "i64", bytes: 8, kind: "s", ...native("BigInt64") },
  ulong: { llvm: "i64", bytes: 8, kind: "u", ...native("BigUint64") },
  float: { llvm: "float", bytes: 4, kind: "f", ...native("Float32") },
  bfloat: {
    llvm: "bfloat",
    bytes: 2,
    kind: "f",
    get: (view, offset) =>
      new Float32Array(Uint16Array.of(0, view.getUint16(offset, true)).buffer)[0],
    // Drops the low half of a float, which is enough for making inputs.
    set: (view, offset, value) =>
      view.setUint16(offset, new Uint16Array(Float32Array.of(value).buffer)[1], true),
  },
  half: { llvm: "half", bytes: 2, kind: "f", ...native("Float16") },
};

/** What tests need to know of an MSL scalar or vector type, such as `half` or `packed_float3`. */
export function mslType(name) {
  const [, packed, scalarName, digit] = /^(packed_)?([a-z]+)([234])?$/.exec(name);
  const scalar = scalars[scalarName];
  const lanes = Number(digit ?? 1);
  const size = scalar.bytes * (lanes === 3 && !packed ? 4 : lanes);
  const bits = scalarName === "bool" ? 1 : 8 * scalar.bytes;
  return {
    name,
    scalar,
    lanes,
    bits,
    size,
    align: packed ? scalar.bytes : size,
    llvm: lanes === 1 ? scalar.llvm : `<${lanes} x ${scalar.llvm}>`,
    /** As in the names of intrinsics. */
    suffix: `${lanes === 1 ? "" : `v${lanes}`}${scalar.kind === "f" ? "f" : "i"}${bits}`,
  };
}

function write(view, offset, { scalar }, value) {
  [value].flat().forEach((lane, index) => {
    const converted = scalar.llvm === "i64" ? BigInt(lane) : Number(lane);
    scalar.set(view, offset + index * scalar.bytes, converted);
  });
}

/** An array of `typeName` in Metal's layout. A vector is given as an array of lanes. */
export function pack(typeName, values) {
  const type = mslType(typeName);
  const view = new DataView(new ArrayBuffer(values.length * type.size));
  values.forEach((value, index) => write(view, index * type.size, type, value));
  return view;
}

export const zeros = (typeName, count) => pack(typeName, Array(count).fill(0));

export function unpack(typeName, bytes) {
  const { scalar, lanes, size } = mslType(typeName);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  return Array.from({ length: view.byteLength / size }, (_, index) => {
    const lane = (_, number) => scalar.get(view, index * size + number * scalar.bytes);
    return lanes === 1 ? lane(null, 0) : Array.from({ length: lanes }, lane);
  });
}

/** The values as `typeName` holds them. */
export const roundTo = (typeName, values) => unpack(typeName, pack(typeName, values));

/**
 * The struct that `[[buffer(index)]]` points to, laid out by the reflection. A scalar or vector
 * member takes its value by name, an array takes an array, and members left out are zero. It is padded as a
 * uniform buffer must be.
 */
export function packStruct({ reflection }, index, values) {
  const { layout } = reflection.bindings.find(
    ({ kind, metalIndex }) => kind === "buffer" && metalIndex === index,
  );
  const view = new DataView(new ArrayBuffer(16 * Math.ceil(layout.size / 16)));
  for (const [name, value] of Object.entries(values)) {
    const member = layout.members.find((candidate) => candidate.name === name);
    if (!member) throw new Error(`${layout.type} has no member ${name}`);
    write(view, member.offset, mslType(member.type), value);
  }
  return view;
}
