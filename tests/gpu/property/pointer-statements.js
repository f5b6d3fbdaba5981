/** The random statements of the pointer programs. */
import { times } from "../support/random.js";
import { accessSize, alignmentOf, MemoryAccess, regionSize } from "./memory-access.js";

const constantSpace = 2;

/** What is known of a pointer that is one of `pointers`. */
const merged = (name, pointee, pointers) => ({
  name,
  pointee,
  space: pointers[0].space,
  roots: [...new Set(pointers.flatMap(({ roots }) => roots))],
  low: Math.min(...pointers.map(({ low }) => low)),
  high: Math.max(...pointers.map(({ high }) => high)),
  align: Math.min(...pointers.map(({ align }) => align)),
});

const mayOverlap = (a, b, length) =>
  a.roots.some((root) => b.roots.includes(root)) &&
  a.low < b.high + length &&
  b.low < a.high + length;

export class PointerStatements extends MemoryAccess {
  /** The pointers and the loaded data that dominate the current block. */
  pointers = [];
  data = [];
  /** The types that this program accesses memory by. */
  palette = [];
  /** Functions `{name, space, run}` that take a pointer to 32 bytes and the hash. */
  helpers = [];
  /** Allocas, which belong in the entry block. */
  locals = [];

  #pointer(test = () => true) {
    const candidates = this.pointers.filter(test);
    return this.random.pick(this.random.chance(0.6) ? candidates.slice(-4) : candidates);
  }

  #sameSpace(count) {
    const { space } = this.#pointer();
    return times(count, () => this.#pointer((pointer) => pointer.space === space));
  }

  /** A pointer at which `length` bytes may be accessed. A root's own pointer always serves. */
  #place(length, align, test) {
    for (;;) {
      const pointer = this.fit(this.#pointer(test), length, align);
      if (pointer) return pointer;
    }
  }

  #writable(length, align) {
    return this.#place(length, align, ({ space }) => space !== constantSpace);
  }

  #read(
    type = this.random.pick(this.palette),
    pointer = this.#place(accessSize(type), type.align),
  ) {
    const name = this.load(pointer, type);
    this.data.push({ type, name });
    this.digest(type, name);
  }

  #write() {
    const type = this.random.pick(this.palette);
    const loaded = this.data.findLast((data) => data.type === type);
    const data = loaded && this.random.chance(0.5) ? loaded.name : this.invent(type);
    this.store(this.#writable(accessSize(type), type.align), type, data);
  }

  /** Keeps a new pointer for later statements, and reads through it at once where a type fits. */
  #adopt(pointer) {
    this.pointers.push(pointer);
    const type = this.random.pick(this.palette);
    const place = this.fit(pointer, accessSize(type), type.align);
    if (place) this.#read(type, place);
  }

  #derive() {
    const pointer = this.#pointer();
    const start = this.random.chance(0.1) ? this.detour(pointer) : pointer;
    this.#adopt(this.index(start, this.random.pick(this.palette)));
  }

  #select() {
    const [[a, b], condition] = [this.#sameSpace(2), this.coin()];
    const operands = [a, b].map((pointer) => this.out.operand(pointer, a.pointee));
    const name = this.out.value(`select i1 ${condition}, ${operands.join(", ")}`, (v) =>
      v[condition] ? v[a.name] : v[b.name],
    );
    this.#adopt(merged(name, a.pointee, [a, b]));
  }

  /** Builds a block that does not dominate what follows, so what it defines is forgotten. */
  #scoped(label, build) {
    const [pointers, data] = [[...this.pointers], [...this.data]];
    this.out.startBlock(label);
    const result = this.out.nested(build);
    Object.assign(this, { pointers, data });
    return result;
  }

  #branch(depth) {
    const { out, hash } = this;
    const [{ space, pointee }, condition] = [this.#pointer(), this.coin()];
    const [first, second, join] = ["then", "else", "join"].map((stem) => out.name(stem));
    out.line(`br i1 ${condition}, label %${first}, label %${second}`);
    const arms = [first, second].map((label) =>
      this.#scoped(label, () => {
        this.hash = hash;
        this.statements(this.random.int(0, 3), depth + 1);
        const pointer = this.#pointer((candidate) => candidate.space === space);
        const cast = out.cast(pointer, pointee);
        out.line(`br label %${join}`);
        return { pointer, cast, hash: this.hash };
      }),
    );
    const taken = (v) => arms[v[condition] ? 0 : 1];
    const incoming = (key) => arms.map((arm) => `[ ${arm.result[key]}, %${arm.label} ]`).join(", ");
    out.steps.push((v) => taken(v).run(v));
    out.startBlock(join);
    this.hash = out.value(`phi i32 ${incoming("hash")}`, (v) => v[taken(v).result.hash]);
    const name = out.value(
      `phi ${out.pointerType(pointee, space)} ${incoming("cast")}`,
      (v) => v[taken(v).result.pointer.name],
    );
    this.#adopt(
      merged(
        name,
        pointee,
        arms.map(({ result }) => result.pointer),
      ),
    );
  }

  /** A loop in which one pointer walks up to another, and two more swap places in each round. */
  #loop(depth) {
    const { out, random } = this;
    const type = random.pick(this.palette);
    const [rounds, stride] = [random.int(1, 3), type.size];
    const start = this.#place((rounds + 1) * stride, type.align);
    const end = this.moveBytes(start, rounds * stride);
    const endText = out.cast(end, "i8");
    const pair = this.#sameSpace(2);
    const [walker, left, right, hash] = times(4, () => `%${out.name()}`);
    const entering = [start, ...pair].map((pointer) => out.cast(pointer, "i8"));
    const [before, hashBefore] = [out.label, this.hash];
    const [header, exit] = [out.name("loop"), out.name("exit")];
    const walking = {
      ...merged(walker, "i8", [start]),
      high: start.high + (rounds - 1) * stride,
      align: alignmentOf(stride, start.align),
    };

    out.line(`br label %${header}`);
    out.startBlock(header);
    const phiLine = out.lines.length;
    const body = out.nested(() => {
      this.hash = hash;
      this.pointers.push(merged(left, "i8", pair), merged(right, "i8", pair), walking);
      this.#read(type, walking);
      this.statements(random.int(1, 3), depth + 1);
      const next = this.moveBytes(walking, stride);
      const test = `icmp ${random.pick(["ne", "ult"])} ${out.operand(next, "i8")}, ${endText}`;
      out.line(`br i1 ${out.value(test)}, label %${header}, label %${exit}`);
      return next.name;
    });
    const hashAfter = this.hash;
    const phis = [
      [walker, out.pointerType("i8", start.space), entering[0], start.name, body.result],
      [left, out.pointerType("i8", pair[0].space), entering[1], pair[0].name, right],
      [right, out.pointerType("i8", pair[0].space), entering[2], pair[1].name, left],
      [hash, "i32", hashBefore, hashBefore, hashAfter],
    ].map(([name, llvm, text, first, again]) => ({ name, llvm, text, first, again }));
    const lines = phis.map(
      ({ name, llvm, text, again }) =>
        `  ${name} = phi ${llvm} [ ${text}, %${before} ], [ ${again}, %${body.label} ]`,
    );
    out.lines.splice(phiLine, 0, ...lines);
    out.steps.push((v) => {
      for (let round = 0; round < rounds; round++) {
        const entries = phis.map(({ name, first, again }) => [
          name,
          v[round === 0 ? first : again],
        ]);
        body.run(Object.assign(v, Object.fromEntries(entries)));
      }
    });
    out.startBlock(exit);
  }

  /** Puts pointers into a local array, overwrites one and takes one out, at run-time indices. */
  #table() {
    const { out } = this;
    const pointers = this.#sameSpace(5);
    const { pointee, space } = pointers[0];
    const [table, element] = [`%${out.name("table")}`, out.pointerType(pointee, space)];
    const array = `[4 x ${element}]`;
    this.locals.push(`${table} = alloca ${array}, align 8`);
    const cell = (index) => {
      const base = `${out.pointerType(array, 0)} ${table}`;
      const name = out.value(`getelementptr inbounds ${array}, ${base}, i32 0, i32 ${index}`);
      return `${out.pointerType(element, 0)} ${name}`;
    };
    pointers.forEach((pointer, number) => {
      const index = number < 4 ? number : this.draw(3);
      out.line(`store ${out.operand(pointer, pointee)}, ${cell(index)}, align 8`, (v) => {
        (v[table] ??= [])[v[index] ?? index] = v[pointer.name];
      });
    });
    const index = this.draw(3);
    const name = out.value(`load ${element}, ${cell(index)}, align 8`, (v) => v[table][v[index]]);
    this.#adopt(merged(name, pointee, pointers));
  }

  #compare() {
    const { out, random } = this;
    const [a, b] = this.#sameSpace(2);
    const distance = (v) => v[a.name].offset - v[b.name].offset;
    const equal = (v) => v[a.name].memory === v[b.name].memory && distance(v) === 0;
    const tests = { eq: equal, ne: (v) => !equal(v) };
    // Two slots that share a buffer count as one root, but only their equality is kept.
    const ordered = merged("", "", [a, b]).roots.length === 1 && a.roots[0] !== "aliased";
    if (ordered)
      Object.assign(tests, { ult: (v) => distance(v) < 0, uge: (v) => distance(v) >= 0 });
    if (ordered && random.chance(0.3)) {
      const [x, y] = [a, b].map((p) => out.value(`ptrtoint ${out.operand(p, p.pointee)} to i64`));
      return this.absorb(
        out.value(`trunc i64 ${out.value(`sub i64 ${x}, ${y}`)} to i32`, distance),
      );
    }
    const test = random.pick(Object.keys(tests));
    const result = out.value(
      `icmp ${test} ${out.operand(a, a.pointee)}, ${out.cast(b, a.pointee)}`,
    );
    this.absorb(out.value(`zext i1 ${result} to i32`, (v) => Number(tests[test](v))));
  }

  #block() {
    const { random } = this;
    const most = random.pick([random.int(1, 40), 4 * random.int(1, 8), 16]);
    const dynamic = most >= 15 && random.chance(0.3);
    const [to, from] = [this.#writable(most, 1), this.#place(most, 1)];
    const length = dynamic ? this.draw(15) : most;
    if (random.chance(0.3) || mayOverlap(to, from, most)) this.fill(to, length);
    else this.copy(to, from, length);
  }

  #call() {
    const { out, hash } = this;
    const helper = this.random.pick(this.helpers);
    const pointer = this.#place(32, 4, ({ space }) => space === helper.space);
    this.hash = out.value(
      `call i32 @${helper.name}(${out.operand(pointer, "i8")}, i32 ${hash})`,
      (v) => helper.run(v[pointer.name], v[hash]),
    );
  }

  /** Loads and stores only, in the 32 bytes from the one pointer that a helper is given. */
  accesses(count, base) {
    const types = this.palette.filter((type) => type.align <= 4 && accessSize(type) <= 32);
    for (let number = 0; number < count && types.length > 0; number++) {
      const type = this.random.pick(types);
      const slots = Math.floor((32 - accessSize(type)) / type.align);
      const pointer = this.moveBytes(base, this.random.int(0, slots) * type.align);
      if (base.space === constantSpace || this.random.chance(0.6)) this.#read(type, pointer);
      else this.store(pointer, type, this.invent(type));
    }
  }

  /** Copies a region by `type`, leaving out what does not fill an element at the end. */
  copyRegion(to, from, type) {
    for (let offset = 0; offset + accessSize(type) <= regionSize; offset += accessSize(type))
      this.store(this.moveBytes(to, offset), type, this.load(this.moveBytes(from, offset), type));
  }

  statements(count, depth = 0) {
    const choices = [
      ...times(3, () => () => this.#derive()),
      ...times(4, () => () => this.#write()),
      ...[() => this.#read(), () => this.#select(), () => this.#table(), () => this.#compare()],
      ...(this.palette.length > 1 ? [() => this.#block()] : []),
      ...(depth < 2 ? [() => this.#branch(depth), () => this.#loop(depth)] : []),
      ...this.helpers.flatMap(() => [() => this.#call(), () => this.#call()]),
    ];
    times(count, () => this.random.pick(choices)());
  }
}
