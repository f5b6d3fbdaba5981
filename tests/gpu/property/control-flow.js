/** Random kernels over random control-flow graphs, with what each thread must leave in its log. */
import { builtin, device, kernel, load, localId, threadgroup, threadId } from "../support/air.js";
import { times } from "../support/random.js";
import { dominators, randomGraph } from "./graph.js";
import { writeSsa } from "./ssa.js";
import * as statements from "./statements.js";

const { groupSize, recordSlots } = statements;
const groups = 2;

/** Variables that differ between threads, and ones that are equal across a threadgroup. */
const varying = { words: ["a", "b", "c"], trace: "trace", flag: "flag", fuel: "fuel" };
const uniform = { words: ["u", "v"], trace: "path", flag: "agreed", fuel: "budget" };
const typeOf = (variable) => (variable === "flag" || variable === "agreed" ? "i1" : "i32");

const initialValues = (a, b, u = 0) => ({
  ...{ a, b, c: 3, trace: a, flag: false, fuel: 24 },
  ...{ u, v: 5, path: u, agreed: true, budget: 8 },
});

function varyingStatement(random, helpers) {
  if (helpers.length > 0 && random.chance(0.15))
    return statements.call(random, varying, random.pick(helpers));
  if (random.chance(0.2))
    return statements.record(random.int(4, recordSlots - 1), random.pick(varying.words));
  const { arithmetic, swap, setFlag } = statements;
  return random.pick([arithmetic, arithmetic, swap, setFlag])(random, varying);
}

/** Blocks whose branches differ between threads. */
function divergentGraph(random, count, { returns = true, helpers = [], length = 3 }) {
  const blocks = randomGraph(random, count, { reducible: random.chance(0.5), returns });
  for (const block of blocks) {
    const body = times(random.int(length - 3, length), () => varyingStatement(random, helpers));
    block.body = random.chance(0.12) ? [] : [statements.mark(varying, random.word() | 0), ...body];
    if (block.targets.length > 0) block.exit = statements.terminator(random, varying, block);
  }
  return blocks;
}

function exchange(random, elects) {
  const wait = () =>
    statements.wait(
      random.pick([0, 2, 3]),
      elects && random.chance(0.4) ? random.int(0, 31) : undefined,
    );
  const [sent, changed] = [random.pick(varying.words), random.pick(varying.words)];
  return [statements.publish(sent), wait(), statements.collect(random, changed), wait()];
}

/**
 * Blocks that a whole threadgroup passes through together, with barriers, and divergent regions
 * between them. A thread may return from such a region, or else a barrier may be left to one lane
 * of each SIMD-group; both together would leave a SIMD-group with no lane to arrive.
 */
function cooperativeGraph(random, helpers) {
  const returns = random.chance(0.5);
  const outer = randomGraph(random, random.int(3, 9), {
    reducible: random.chance(0.6),
    returns: true,
  });
  const blocks = outer.flatMap((block) => {
    const { arithmetic, swap, setFlag, mark, assign } = statements;
    block.body = [
      mark(uniform, random.word() | 0),
      random.pick([arithmetic, swap, setFlag])(random, uniform),
      arithmetic(random, varying, [...varying.words, ...uniform.words]),
      ...(random.chance(0.6) ? exchange(random, !returns) : []),
    ];
    const tail = { ...block, body: random.chance(0.4) ? exchange(random, !returns) : [] };
    if (tail.targets.length > 0) tail.exit = statements.terminator(random, uniform, tail);
    const region = random.chance(0.6)
      ? divergentGraph(random, random.int(2, 6), { returns, helpers })
      : [];
    block.body.push(assign("fuel", 5));
    for (const [from, to] of [
      [block, region[0] ?? tail],
      ...region.slice(-1).map((last) => [last, tail]),
    ]) {
      from.targets = [to];
      from.exit = statements.terminator(random, varying, from);
    }
    return [block, ...region, tail];
  });
  const start = { targets: [blocks[0]], body: [statements.publish("a")] };
  start.exit = statements.terminator(random, varying, start);
  return [start, ...blocks];
}

/** Runs one thread, pausing at each barrier. */
function* execute(blocks, values, thread) {
  for (let block = blocks[0]; ; block = block.targets[block.exit.run(values)]) {
    for (const statement of block.body) {
      if (statement.waits) yield;
      statement.run(values, thread);
    }
    if (block.targets.length === 0) return values;
  }
}

function writeBody(blocks, initial, writeReturn) {
  const reachable = dominators(blocks);
  const live = blocks.filter((block) => reachable.has(block));
  const texts = Object.entries(initial).map(([variable, value]) => [variable, `${value}`]);
  return writeSsa(live, Object.fromEntries(texts), typeOf, (block, out, labelOf) => {
    for (const statement of block.body) statement.write(out);
    if (block.targets.length > 0) block.exit.write(out, labelOf);
    else writeReturn(out);
  });
}

/** Large enough that a translator has reason to keep it as a function. */
function randomHelper(random, name) {
  const blocks = divergentGraph(random, random.int(6, 10), { length: random.pick([3, 24]) });
  const body = writeBody(blocks, initialValues("%x", "%y"), (out) =>
    out.line(`ret i32 ${out.value(`xor i32 ${out.values.a}, ${out.values.trace}`)}`),
  );
  return {
    name,
    text: `define internal i32 @${name}(i32 %x, i32 %y, ptr addrspace(1) %log) {\nentry:\n${body}\n}`,
    run(x, y, thread) {
      const { a, trace } = execute(blocks, initialValues(x, y), thread).next().value;
      return a ^ trace;
    },
  };
}

function evaluate(blocks, seeds, groupSeeds) {
  const logs = new Int32Array(seeds.length * recordSlots);
  for (let group = 0; group < groups; group++) {
    const shared = new Int32Array(groupSize);
    let running = times(groupSize, (local) => {
      const id = group * groupSize + local;
      const log = logs.subarray(id * recordSlots, (id + 1) * recordSlots);
      return execute(blocks, initialValues(seeds[id], id, groupSeeds[id]), { log, shared, local });
    });
    while (running.length > 0) running = running.filter((thread) => !thread.next().done);
  }
  return logs;
}

function program(random, makeGraph) {
  const helpers = times(random.pick([0, 0, 1, 2]), (index) =>
    randomHelper(random, `helper${index}`),
  );
  const blocks = makeGraph(helpers);
  const results = ["trace", ...varying.words].map((name, slot) => statements.record(slot, name));
  for (const block of blocks) if (block.targets.length === 0) block.body.push(...results);

  // Read by thread, the threadgroup's seed is uniform although no analysis can prove it.
  const groupSeedIndex = random.pick(["%id", "%first"]);
  const source = kernel({
    args: [
      ...[device("logs"), device("seeds"), device("groupSeeds"), threadgroup("shared")],
      ...[threadId, localId, builtin("group", "uint", "threadgroup_position_in_grid")],
    ],
    globals: [statements.electFunction, ...helpers.map(({ text }) => text)].join("\n\n"),
    body: `entry:
  %first = mul i32 %group, ${groupSize}
  %log = getelementptr inbounds [${recordSlots} x i32], ptr addrspace(1) %logs, i32 %id
  ${load("%seed", "i32", "%seeds", "%id")}
  ${load("%groupSeed", "i32", "%groupSeeds", groupSeedIndex)}
${writeBody(blocks, initialValues("%seed", "%id", "%groupSeed"), (out) => out.line("ret void"))}`,
  });

  const seeds = Int32Array.from(times(groups * groupSize, random.word));
  const groupSeeds = Int32Array.from(
    times(groups, () => Array(groupSize).fill(random.word())).flat(),
  );
  const expected = evaluate(blocks, seeds, groupSeeds);
  return {
    source,
    blocks,
    expected,
    state: {
      buffers: [new Int32Array(expected.length), seeds, groupSeeds],
      threadgroupSize: groupSize,
      threadgroups: groups,
      threadgroupMemory: { 0: 4 * groupSize },
    },
  };
}

export const divergentProgram = (random) =>
  program(random, (helpers) => divergentGraph(random, random.int(3, 24), { helpers }));

export const cooperativeProgram = (random) =>
  program(random, (helpers) => cooperativeGraph(random, helpers));
