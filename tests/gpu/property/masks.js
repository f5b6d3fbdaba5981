/** Random nests of branches and loops in which only some threads reach a barrier or a SIMD-group sum. */
import * as air from "../support/air.js";
import { times } from "../support/random.js";

const groupSize = 64;
const groups = 3;

/** The first three start equal across a threadgroup, and stay so until a divergent store. */
const variables = ["u", "v", "w", "a", "b"];
const agreed = variables.slice(0, 3);

// A statement writes itself as AIR, and runs in lockstep on the threads that reach it. `run` gives
// those that go on to the next one, and adds those that break to `left`.

const sequence = (statements) => ({
  write: (out) => statements.forEach((statement) => statement.write(out)),
  run: (threads, state) => statements.reduce((rest, { run }) => run(rest, state), threads),
});

function update(target, write, compute) {
  return {
    write: (out) => out.set(target, write(out)),
    run(threads, state) {
      const values = compute(threads, state);
      threads.forEach((thread, index) => (thread[target] = values[index] | 0));
      return threads;
    },
  };
}

const arithmetic = (target, source, addend) =>
  update(
    target,
    (out) => {
      const scaled = out.value(`mul i32 ${out.get(target)}, 5`);
      const mixed = out.value(`xor i32 ${scaled}, ${out.get(source)}`);
      return out.value(`add i32 ${mixed}, ${addend}`);
    },
    (threads) => threads.map((it) => (Math.imul(it[target], 5) ^ it[source]) + addend),
  );

const exchange = (target, source, distance) =>
  update(
    target,
    (out) => {
      out.line(`${air.store(out.get(source), "i32", "%shared", "%local", 3)}\n${air.barrier()}`);
      const [partner, seen] = [out.value(`xor i32 %local, ${distance}`), out.name()];
      out.line(`${air.load(seen, "i32", "%shared", partner, 3)}\n${air.barrier()}`);
      return out.value(`add i32 ${seen}, ${out.get(target)}`);
    },
    (threads, { shared }) => {
      for (const it of threads) shared[it.local] = it[source];
      return threads.map((it) => shared[it.local ^ distance] + it[target]);
    },
  );

const simdSum = (target, source) =>
  update(
    target,
    (out) => out.value(`call i32 @air.simd_sum.u.i32(i32 ${out.get(source)})`),
    (threads) => {
      const sums = [0, 0];
      for (const it of threads) sums[it.local >> 5] += it[source];
      return threads.map((it) => sums[it.local >> 5]);
    },
  );

/** Bits of a variable, or a bound on the thread's position that whole threadgroups fail. */
function randomCondition(random) {
  if (random.chance(0.3)) {
    const [bound, isUpper] = [random.int(1, groups * groupSize), random.chance(0.6)];
    return {
      write: (out) => out.value(`icmp ${isUpper ? "ult" : "uge"} i32 %id, ${bound}`),
      holds: (it) => it.id < bound === isUpper,
    };
  }
  const [source, bits] = [random.pick(variables), 3 << random.int(8, 20)];
  return {
    write: (out) => out.value(`icmp ne i32 ${out.value(`and i32 ${out.get(source)}, ${bits}`)}, 0`),
    holds: (it) => (it[source] & bits) !== 0,
  };
}

const branch = (condition, then, otherwise) => ({
  write(out) {
    const [yes, no, join] = times(3, out.name);
    out.line(`br i1 ${condition.write(out)}, label ${yes}, label ${no}`);
    out.block(yes, then, join);
    out.block(no, otherwise, join);
    out.label(join);
  },
  run(threads, state) {
    const { true: taken = [], false: rest = [] } = Object.groupBy(threads, condition.holds);
    return [...then.run(taken, state), ...otherwise.run(rest, state)];
  },
});

const leaveUnless = (condition, returns) => ({
  write(out) {
    const next = out.name();
    const exit = returns ? "%end" : out.exits.at(-1);
    out.line(`br i1 ${condition.write(out)}, label ${next}, label ${exit}`);
    out.label(next);
  },
  run(threads, { left }) {
    if (!returns) left.push(...threads.filter((it) => !condition.holds(it)));
    return threads.filter(condition.holds);
  },
});

/** Takes from one to four turns, as `source` says when the loop begins. */
const loop = (source, body) => ({
  write(out) {
    const [before, head, latch, after, turn, next] = times(6, out.name);
    const last = out.value(`and i32 ${out.get(source)}, 3`);
    out.line(`br label ${before}`);
    out.block(before, sequence([]), head);
    out.label(head);
    out.line(`${turn} = phi i32 [ 0, ${before} ], [ ${next}, ${latch} ]`);
    out.exits.push(after);
    body.write(out);
    out.exits.pop();
    out.line(`br label ${latch}`);
    out.label(latch);
    out.line(`${next} = add i32 ${turn}, 1`);
    out.line(`br i1 ${out.value(`icmp ult i32 ${turn}, ${last}`)}, label ${head}, label ${after}`);
    out.label(after);
  },
  run(threads, state) {
    const last = new Map(threads.map((it) => [it, it[source] & 3]));
    const left = [];
    for (let turn = 0, running = threads; running.length > 0; turn++) {
      running = body.run(running, { ...state, left });
      left.push(...running.filter((it) => turn === last.get(it)));
      running = running.filter((it) => turn < last.get(it));
    }
    return left;
  },
});

/** Barriers in both arms of a branch would meet, so only the first arm has any. */
function randomBody(random, depth, { inLoop = false, waits = true } = {}) {
  const inner = (changes) => randomBody(random, depth - 1, { inLoop, waits, ...changes });
  const [any, varying] = [() => random.pick(variables), () => random.pick(["a", "b"])];
  function statement() {
    if (depth > 0 && random.chance(0.65)) {
      if (random.chance(0.5)) {
        const source = random.chance(0.8) ? random.pick(["turns", "turns", ...agreed]) : varying();
        return loop(source, inner({ inLoop: true }));
      }
      const otherwise = random.chance(0.3) ? inner({ waits: false }) : sequence([]);
      return branch(randomCondition(random), inner(), otherwise);
    }
    if (random.chance(0.08))
      return leaveUnless(randomCondition(random), !inLoop || random.chance(0.3));
    if (waits && random.chance(0.4)) return exchange(varying(), any(), random.int(1, 63));
    if (random.chance(0.15)) return simdSum(varying(), any());
    const target = any();
    return arithmetic(
      target,
      agreed.includes(target) ? random.pick(agreed) : any(),
      random.int(1, 1e6),
    );
  }
  return sequence(times(random.int(1, 3), statement));
}

function writeBody(body) {
  const lines = [];
  let names = 0;
  const out = {
    exits: [],
    name: () => `%t${names++}`,
    line: (text) => lines.push(text),
    label: (name) => lines.push(`${name.slice(1)}:`),
    value(text) {
      const name = out.name();
      lines.push(`${name} = ${text}`);
      return name;
    },
    get: (variable) => out.value(`load i32, ptr %${variable}`),
    set: (variable, value) => lines.push(`store i32 ${value}, ptr %${variable}`),
    block(label, statement, next) {
      out.label(label);
      statement.write(out);
      lines.push(`br label ${next}`);
    },
  };
  for (const variable of [...variables, "turns"]) out.line(`%${variable} = alloca i32`);
  for (const [index, variable] of [...variables, "turns"].entries()) {
    const owner = ["a", "b"].includes(variable) ? "%id" : "%group";
    const seed = out.name();
    out.line(air.load(seed, "i32", "%seeds", out.value(`add i32 ${owner}, ${index}`)));
    out.set(variable, seed);
  }
  out.line(`${air.store(0, "i32", "%shared", "%local", 3)}\n${air.barrier()}\nbr label %start`);
  out.block("%start", body, "%end");
  out.label("%end");
  const first = out.value(`mul i32 %id, ${logged.length}`);
  for (const [index, variable] of logged.entries())
    out.line(air.store(out.get(variable), "i32", "%logs", out.value(`add i32 ${first}, ${index}`)));
  return `${lines.join("\n")}\nret void`;
}

/** `w` is left out, so that it may live in one branch alone. */
const logged = variables.filter((variable) => variable !== "w");

export function maskedProgram(random) {
  const body = sequence(times(2, () => randomBody(random, 3)));
  const seeds = Int32Array.from(times(groups * groupSize + variables.length, random.word));
  const expected = times(groups, (group) => {
    const threads = times(groupSize, (local) => {
      const id = group * groupSize + local;
      const [u, v, w, , , turns] = seeds.subarray(group);
      return { id, local, u, v, w, turns, a: seeds[id + 3], b: seeds[id + 4] };
    });
    body.run(threads, { shared: new Int32Array(groupSize) });
    return threads.flatMap((it) => logged.map((variable) => it[variable]));
  }).flat();
  return {
    source: air.kernel({
      args: [
        ...[air.device("logs"), air.device("seeds"), air.threadgroup("shared")],
        ...[
          air.threadId,
          air.localId,
          air.builtin("group", "uint", "threadgroup_position_in_grid"),
        ],
      ],
      body: writeBody(body),
    }),
    expected: Int32Array.from(expected),
    state: {
      buffers: [new Int32Array(expected.length), seeds],
      threadgroupSize: groupSize,
      threadgroups: groups,
      threadgroupMemory: { 0: 4 * groupSize },
    },
  };
}
