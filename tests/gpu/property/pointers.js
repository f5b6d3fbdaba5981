/** Random kernels that reach every address space through pointers of mixed widths. */
import {
  barrier,
  constant,
  device,
  kernel,
  localId,
  threadgroup,
  threadId,
} from "../support/air.js";
import { times } from "../support/random.js";
import { mslType } from "../support/types.js";
import { Builder } from "./builder.js";
import { accessSize, regionSize } from "./memory-access.js";
import { PointerStatements } from "./pointer-statements.js";

const groupSize = 8;
const threads = 2 * groupSize;
/** The regions that a thread leaves in `results`: its hash, then four that the host cannot see. */
const resultRegions = 5;

const scalars = ["uchar", "ushort", "uint", "ulong", "half", "float"];
const shapes = [
  "_",
  "_",
  "_",
  "_2",
  "_3",
  "_4",
  "packed__2",
  "packed__3",
  "packed__3",
  "packed__4",
];
const randomType = (random, names = scalars) =>
  mslType(random.pick(shapes).replace(/_(\d?)$/, `${random.pick(names)}$1`));

const wholeRoot = (name, pointee, space, root = name) => ({
  ...{ name, pointee, space, roots: [root] },
  ...{ low: 0, high: 0, align: 32 },
});

function randomHelper(random, name, palette, typedPointers) {
  const space = random.pick([0, 1, 2, 3]);
  const out = new Builder(typedPointers);
  const body = Object.assign(new PointerStatements(out, random, "%hash"), { palette });
  body.accesses(random.pick([3, 24]), { ...wholeRoot("%base", "i8", space), align: 4 });
  const parameters = `${out.pointerType("i8", space)} %base, i32 %hash`;
  return {
    name,
    space,
    text: `define internal i32 @${name}(${parameters}) {\n${out.lines.join("\n")}\n  ret i32 ${body.hash}\n}`,
    run(base, hash) {
      const values = { "%base": base, "%hash": hash };
      for (const step of out.steps) step(values);
      return values[body.hash];
    },
  };
}

/** The part of a shared object that belongs to the thread with the number `index`. */
function ownPart(body, whole, index, size) {
  const text = { source: `[${size} x i8]`, indices: `i32 ${index}` };
  return body.gep(whole, text, { low: 0, high: 0, step: size }, (v) => v[index] * size);
}

/**
 * Neighbouring threads store narrow values side by side, so that several of them share a word.
 * After a barrier each passes on a word that the others stored to threadgroup memory.
 */
function storeSideBySide(body, random, results) {
  const type = randomType(random, ["uchar", "uchar", "ushort", "half"]);
  const packed = { ...type, align: type.scalar.bytes };
  const [data, size] = [body.invent(packed), accessSize(packed)];
  const tile = wholeRoot("%tile", "i8", 3);
  body.store(ownPart(body, wholeRoot("%dense", "i8", 1), "%id", size), packed, data);
  body.store(ownPart(body, tile, "%local", size), packed, data);
  body.out.line(barrier());
  const afterBarrier = body.out.nested(() => {
    const words = (groupSize * size) / 4;
    const index = body.out.value(`urem i32 %local, ${words}`, (v) => v["%local"] % words);
    const word = body.load(ownPart(body, tile, index, 4), mslType("uint"));
    body.store(body.moveBytes(results, 4), mslType("uint"), word);
  });
  return afterBarrier.run;
}

function evaluate(buffers, table, beforeBarrier, afterBarrier) {
  const copies = new Map(Object.values(buffers).map((bytes) => [bytes, bytes.slice()]));
  const pointer = (memory) => ({ memory, offset: 0 });
  const fresh = (size) => pointer(new Uint8Array(size));
  const bound = Object.entries(buffers).map(([name, bytes]) => [
    `%${name}`,
    pointer(copies.get(bytes)),
  ]);
  for (let first = 0; first < threads; first += groupSize) {
    const shared = ["%scratch", "@shared", "%tile"].map((name) => [
      name,
      fresh(groupSize * regionSize),
    ]);
    const group = times(groupSize, (local) => ({
      ...Object.fromEntries([...bound, ...shared]),
      ...{ "%id": first + local, "%local": local, "@table": pointer(table) },
      ...{ "%left": fresh(regionSize), "%right": fresh(regionSize) },
    }));
    group.forEach(beforeBarrier);
    group.forEach(afterBarrier);
  }
  return Object.values(buffers).map((bytes) => copies.get(bytes));
}

function randomBuffers(random, aliased) {
  const a = random.bytes(threads * regionSize);
  return {
    a,
    b: aliased ? a : random.bytes(a.length),
    c: random.bytes(regionSize),
    d: random.bytes(regionSize),
    results: random.bytes(threads * resultRegions * regionSize),
    dense: random.bytes(threads * 8 + 4),
  };
}

export function pointerProgram(random) {
  const [typedPointers, aliased] = [random.chance(0.5), random.chance(0.25)];
  const palette = times(random.pick([1, 2, 3, 6]), () => randomType(random));
  const helpers = times(random.pick([0, 0, 1]), () =>
    randomHelper(random, "helper", palette, typedPointers),
  );
  const out = new Builder(typedPointers);
  const body = Object.assign(new PointerStatements(out, random, "%id"), { palette, helpers });
  const table = random.bytes(regionSize);

  // What a root is declared as says nothing of how it is used, apart from its alignment.
  const declared = () => mslType(random.pick([...scalars, "float4", "half2", "packed_float3"]));
  const [a, b, c, d, scratch] = times(5, declared);
  const arrayOf = (bytes) => {
    const { llvm, size } = mslType(random.pick([...scalars, "float4", "half4"]));
    return `[${bytes / size} x ${llvm}]`;
  };
  const [sharedType, leftType, rightType] = [groupSize, 1, 1].map((n) => arrayOf(n * regionSize));
  const tableType = `[${regionSize / 4} x i32]`;
  const own = (root, index) => ownPart(body, root, index, regionSize);
  const constants = [
    wholeRoot("%c", c.llvm, 2),
    wholeRoot("%d", d.llvm, 2),
    wholeRoot("@table", tableType, 2),
  ];
  const hidden = [
    own(wholeRoot("%scratch", scratch.llvm, 3), "%local"),
    own(wholeRoot("@shared", sharedType, 3), "%local"),
    wholeRoot("%left", leftType, 0),
    wholeRoot("%right", rightType, 0),
  ];
  const devices = [
    ["%a", a],
    ["%b", b],
  ].map(([name, type]) => own(wholeRoot(name, type.llvm, 1, aliased ? "aliased" : name), "%id"));
  const results = ownPart(body, wholeRoot("%results", "i8", 1), "%id", resultRegions * regionSize);

  // Copying by one of the program's own types leaves some roots with a single width of access.
  const unit = palette.find(({ lanes }) => lanes !== 3) ?? mslType("uint");
  const transfer = (to, from) =>
    accessSize(unit) < 4 || random.chance(0.3)
      ? body.copy(to, from, regionSize)
      : body.copyRegion(to, from, unit);
  const used = hidden.filter((_, index) => index % 2 === 0 || random.chance(0.7));
  for (const root of used) transfer(root, random.pick([...constants, ...devices]));
  body.pointers.push(...constants, ...used, ...devices);
  body.statements(random.int(8, 30));
  used.forEach((root, index) => transfer(body.moveBytes(results, (index + 1) * regionSize), root));
  body.store(results, mslType("uint"), body.invent(mslType("uint")));
  const afterBarrier = storeSideBySide(body, random, results);

  const argument = (kind, space) => (name, type) =>
    kind(name, type.name, out.pointerType(type.llvm, space));
  const [inDevice, inConstant, inThreadgroup] = [device, constant, threadgroup].map((kind, index) =>
    argument(kind, index + 1),
  );
  const byte = mslType("uchar");
  const words = [...new Int32Array(table.buffer)].map((word) => `i32 ${word}`).join(", ");
  const source = kernel({
    typedPointers,
    args: [
      ...[inDevice("a", a), inDevice("b", b), inConstant("c", c), inConstant("d", d)],
      ...[inDevice("results", byte), inDevice("dense", byte)],
      ...[inThreadgroup("scratch", scratch), inThreadgroup("tile", byte), threadId, localId],
    ],
    globals: [
      `@table = internal addrspace(2) constant ${tableType} [${words}], align 32`,
      `@shared = internal addrspace(3) global ${sharedType} undef, align 32`,
      ...helpers.map(({ text }) => text),
    ].join("\n"),
    body: [
      out.lines[0],
      `  %left = alloca ${leftType}, align 32`,
      `  %right = alloca ${rightType}, align 32`,
      ...body.locals.map((line) => `  ${line}`),
      ...out.lines.slice(1),
      "  ret void",
    ].join("\n"),
  });

  const buffers = randomBuffers(random, aliased);
  const beforeBarrier = (values) => out.steps.forEach((step) => step(values));
  return {
    source,
    options: { wordAccess: random.chance(0.2) },
    expected: evaluate(buffers, table, beforeBarrier, afterBarrier),
    state: {
      buffers: Object.values(buffers),
      threadgroupSize: groupSize,
      threads,
      threadgroupMemory: { 0: groupSize * regionSize, 1: groupSize * 8 },
    },
  };
}
