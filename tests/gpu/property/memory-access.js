/**
 * Address arithmetic, loads and stores that stay in bounds and aligned.
 *
 * Each thread has a region of each root. What is known of a pointer is `{name, space, pointee,
 * roots, low, high, align}`: it points into one of `roots`, at an offset from `low` to `high` that
 * is a multiple of `align`.
 */
import { times } from "../support/random.js";

export const regionSize = 128;

export const alignmentOf = (offset, most) =>
  offset === 0 ? most : Math.min(offset & -offset, most);
export const accessSize = (type) => type.lanes * type.scalar.bytes;
export const bytesAt = ({ memory, offset }, length) => memory.subarray(offset, offset + length);

/** The step of LLVM's `getelementptr`, for which three lanes always take the room of four. */
const strideOf = (type) => (type.lanes === 3 ? 4 : type.lanes) * type.scalar.bytes;

export class MemoryAccess {
  /** An i32 that depends on everything that the thread has read. */
  hash;

  constructor(builder, random, hash) {
    this.out = builder;
    this.random = random;
    this.hash = hash;
  }

  /** Some unpredictable bits of the hash, from 0 to `mask`. */
  draw(mask) {
    const [{ out, hash }, factor] = [this, this.random.word() | 1];
    const high = out.value(`lshr i32 ${out.value(`mul i32 ${hash}, ${factor}`)}, 24`);
    return out.value(`and i32 ${high}, ${mask}`, (v) => (Math.imul(v[hash], factor) >>> 24) & mask);
  }

  coin() {
    const bit = this.draw(1);
    return this.out.value(`icmp ne i32 ${bit}, 0`, (v) => v[bit] !== 0);
  }

  absorb(word) {
    const { out, hash } = this;
    const scaled = out.value(`mul i32 ${hash}, 16777619`);
    this.hash = out.value(
      `add i32 ${scaled}, ${word}`,
      (v) => (Math.imul(v[hash], 16777619) + v[word]) | 0,
    );
  }

  /** One `getelementptr` that moves by `distance(values)` bytes, which is within `low` to `high`. */
  gep(pointer, { source, indices, pointee = source, inbounds = true }, range, distance) {
    const base = this.out.operand(pointer, source);
    const name = this.out.value(
      `getelementptr ${inbounds ? "inbounds " : ""}${source}, ${base}, ${indices}`,
      (v) => ({ ...v[pointer.name], offset: v[pointer.name].offset + distance(v) }),
    );
    return {
      ...pointer,
      name,
      pointee,
      low: pointer.low + range.low,
      high: pointer.high + range.high,
      align: alignmentOf(range.step, pointer.align),
    };
  }

  moveBytes(pointer, bytes, inbounds = true) {
    const text = { source: "i8", indices: `i64 ${bytes}`, inbounds };
    return this.gep(pointer, text, { low: bytes, high: bytes, step: bytes % 256 }, () => bytes);
  }

  /** An index from `first` to `first + mask`, as an operand of a random width. */
  #index(first, mask) {
    const { out, random } = this;
    const type = random.pick(["i64", "i64", "i32", "i16"]);
    if (mask === 0) return { text: `${type} ${first}`, get: () => first };
    const bits = this.draw(mask);
    const get = (v) => v[bits] + first;
    if (type === "i64" && random.chance(0.5))
      return {
        text: `i64 ${out.value(`add i64 ${out.value(`zext i32 ${bits} to i64`)}, ${first}`)}`,
        get,
      };
    const sum = out.value(`add i32 ${bits}, ${first}`);
    const cast = type === "i64" ? "sext" : "trunc";
    return {
      text: `${type} ${type === "i32" ? sum : out.value(`${cast} i32 ${sum} to ${type}`)}`,
      get,
    };
  }

  /** Indexes from `pointer` by `type`, or through an array or struct of it, in either direction. */
  index(pointer, type) {
    const { llvm, scalar, lanes } = type;
    const stride = strideOf(type);
    const shape = this.random.pick([
      { source: llvm, prefix: "", suffix: "", stride, field: 0 },
      { source: `[4 x ${llvm}]`, prefix: "i64 0, ", suffix: "", stride, field: 0 },
      {
        source: `{ i8, ${llvm} }`,
        prefix: "",
        suffix: ", i32 1",
        stride: 2 * stride,
        field: stride,
      },
      {
        source: `<{ [${lanes} x ${scalar.llvm}], ${llvm} }>`,
        ...{ prefix: "", suffix: ", i32 1" },
        ...{ stride: accessSize(type) + stride, field: accessSize(type) },
      },
    ]);
    const lowest = Math.ceil(-pointer.low / shape.stride);
    const highest = Math.floor((regionSize - 1 - pointer.high - shape.field) / shape.stride);
    if (highest < lowest) return pointer;
    const masks = [0, 1, 3, 7].filter(
      (mask) =>
        mask <= highest - lowest &&
        (mask === 0 || mask * shape.stride + pointer.high - pointer.low <= 64),
    );
    const mask = this.random.pick(masks);
    const first = this.random.int(lowest, highest - mask) + 0;
    const { text, get } = this.#index(first, mask);
    const low = first * shape.stride + shape.field;
    return this.gep(
      pointer,
      { source: shape.source, indices: `${shape.prefix}${text}${shape.suffix}`, pointee: llvm },
      { low, high: low + mask * shape.stride, step: low | (mask === 0 ? 0 : shape.stride) },
      (v) => get(v) * shape.stride + shape.field,
    );
  }

  /** Goes more than 2^32 bytes away and comes back, as 64-bit arithmetic allows. */
  detour(pointer) {
    const far = this.random.pick([2 ** 32, -(2 ** 33), 2 ** 31]) + 16 * this.random.int(0, 3);
    return this.moveBytes(this.moveBytes(pointer, far, false), -far, false);
  }

  /** `pointer` moved back so that `length` bytes fit, or undefined if that cannot be ensured. */
  fit(pointer, length, align) {
    const back = Math.ceil((pointer.high + length - regionSize) / align) * align;
    if (pointer.align < align || back > pointer.low) return undefined;
    return back > 0 ? this.moveBytes(pointer, -back) : pointer;
  }

  load(pointer, type) {
    const address = this.out.operand(pointer, type.llvm);
    return this.out.value(`load ${type.llvm}, ${address}, align ${type.align}`, (v) =>
      bytesAt(v[pointer.name], accessSize(type)).slice(),
    );
  }

  store(pointer, type, data) {
    const address = this.out.operand(pointer, type.llvm);
    this.out.line(`store ${type.llvm} ${data}, ${address}, align ${type.align}`, (v) =>
      bytesAt(v[pointer.name], accessSize(type)).set(v[data]),
    );
  }

  /** Folds every bit of loaded data into the hash. */
  digest(type, data) {
    const { out } = this;
    const { bits, scalar } = type;
    for (let lane = 0; lane < type.lanes; lane++) {
      let value =
        type.lanes === 1 ? data : out.value(`extractelement ${type.llvm} ${data}, i32 ${lane}`);
      if (scalar.kind === "f") value = out.value(`bitcast ${scalar.llvm} ${value} to i${bits}`);
      const wordAt = (start) => (v) =>
        v[data]
          .subarray(
            lane * scalar.bytes + start,
            lane * scalar.bytes + Math.min(start + 4, scalar.bytes),
          )
          .reduceRight((word, byte) => (word << 8) | byte, 0);
      const cast = { 32: "bitcast", 64: "trunc" }[bits] ?? "zext";
      this.absorb(out.value(`${cast} i${bits} ${value} to i32`, wordAt(0)));
      if (bits === 64)
        this.absorb(out.value(`trunc i64 ${out.value(`lshr i64 ${value}, 32`)} to i32`, wordAt(4)));
    }
  }

  /** Data of `type` made from the hash. */
  invent(type) {
    const { out, hash } = this;
    const { bits, scalar } = type;
    const factors = times(type.lanes, () =>
      BigInt.asIntN(bits, this.random.bigint(0n, 2n ** 64n) | 1n),
    );
    const cast = { 32: "bitcast", 64: "sext" }[bits] ?? "trunc";
    const sized = out.value(`${cast} i32 ${hash} to i${bits}`);
    const data = factors.reduce((vector, factor, lane) => {
      let value = out.value(`mul i${bits} ${sized}, ${factor}`);
      if (scalar.kind === "f") value = out.value(`bitcast i${bits} ${value} to ${scalar.llvm}`);
      if (type.lanes === 1) return value;
      return out.value(
        `insertelement ${type.llvm} ${vector}, ${scalar.llvm} ${value}, i32 ${lane}`,
      );
    }, "undef");
    const laneBytes = (product) =>
      times(scalar.bytes, (byte) => Number((product >> BigInt(8 * byte)) & 255n));
    out.steps.push(
      (v) =>
        (v[data] = Uint8Array.from(
          factors.flatMap((factor) => laneBytes(BigInt(v[hash]) * factor)),
        )),
    );
    return data;
  }

  /** `length` is a number or the name of an i32. */
  #length(length) {
    if (typeof length === "number") return [length, () => length];
    return [this.out.value(`zext i32 ${length} to i64`), (v) => v[length]];
  }

  #bytePointer(pointer) {
    return `${this.out.pointerType("i8", pointer.space)} align ${pointer.align} ${this.out.cast(pointer, "i8")}`;
  }

  copy(to, from, length) {
    const { out } = this;
    const [text, get] = this.#length(length);
    const list = `${this.#bytePointer(to)}, ${this.#bytePointer(from)}, i64 ${text}, i1 false`;
    out.line(`call void @llvm.memcpy.${out.suffix(to)}.${out.suffix(from)}.i64(${list})`, (v) =>
      bytesAt(v[to.name], get(v)).set(bytesAt(v[from.name], get(v))),
    );
  }

  fill(to, length) {
    const { out, hash } = this;
    const [text, get] = this.#length(length);
    const fixed = this.random.pick([0, -86, undefined]);
    const byte = fixed ?? out.value(`trunc i32 ${hash} to i8`);
    const list = `${this.#bytePointer(to)}, i8 ${byte}, i64 ${text}, i1 false`;
    out.line(`call void @llvm.memset.${out.suffix(to)}.i64(${list})`, (v) =>
      bytesAt(v[to.name], get(v)).fill(fixed ?? v[hash]),
    );
  }
}
