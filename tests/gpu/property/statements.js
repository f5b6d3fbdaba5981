/**
 * The statements and terminators of the control-flow programs. Each can `write` itself as LLVM text
 * and `run` itself on one thread's variables. A pool names the variables that may be combined:
 * `{words, trace, flag, fuel}`.
 */
import { barrier } from "../support/air.js";

export const recordSlots = 8;
export const groupSize = 64;

const operations = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  xor: (a, b) => a ^ b,
  mul: Math.imul,
};

export const assign = (variable, number) => ({
  write: (out) => (out.values[variable] = `${number}`),
  run: (values) => (values[variable] = number),
});

/** Folds `number` into the trace, so that the trace tells which way the thread came. */
export const mark = ({ trace }, number) => ({
  write(out) {
    const scaled = out.value(`mul i32 ${out.values[trace]}, 31`);
    out.values[trace] = out.value(`add i32 ${scaled}, ${number}`);
  },
  run: (values) => (values[trace] = (Math.imul(values[trace], 31) + number) | 0),
});

export function arithmetic(random, pool, sources = [...pool.words, pool.trace]) {
  const [to, a, b] = [random.pick(pool.words), random.pick(sources), random.pick(sources)];
  const operation = random.pick(Object.keys(operations));
  const salt = random.word() | 1;
  return {
    write(out) {
      const salted = out.value(`xor i32 ${out.values[b]}, ${salt}`);
      out.values[to] = out.value(`${operation} i32 ${out.values[a]}, ${salted}`);
    },
    run: (values) => (values[to] = operations[operation](values[a], values[b] ^ salt) | 0),
  };
}

/** No instruction: in a loop it makes phis that read each other. */
export function swap(random, pool) {
  const [a, b] = [random.pick(pool.words), random.pick(pool.words)];
  const exchange = (values) => ([values[a], values[b]] = [values[b], values[a]]);
  return { write: (out) => exchange(out.values), run: exchange };
}

/** Four well-mixed bits of a word and the trace. */
function nibble(random, { words, trace }) {
  const word = random.pick(words);
  const factor = random.word() | 1;
  return {
    write(out) {
      const sum = out.value(`add i32 ${out.values[word]}, ${out.values[trace]}`);
      return out.value(`lshr i32 ${out.value(`mul i32 ${sum}, ${factor}`)}, 28`);
    },
    run: (values) => Math.imul(values[word] + values[trace], factor) >>> 28,
  };
}

function comparison(random, pool) {
  const [bits, bound] = [nibble(random, pool), random.int(3, 13)];
  return {
    write: (out) => out.value(`icmp ult i32 ${bits.write(out)}, ${bound}`),
    run: (values) => bits.run(values) < bound,
  };
}

export function setFlag(random, pool) {
  const condition = comparison(random, pool);
  return {
    write: (out) => (out.values[pool.flag] = condition.write(out)),
    run: (values) => (values[pool.flag] = condition.run(values)),
  };
}

/** An effect on memory that shows when it is repeated, dropped or moved. */
export function record(slot, variable) {
  return {
    write(out) {
      const address = out.value(`getelementptr inbounds i32, ptr addrspace(1) %log, i64 ${slot}`);
      const old = out.value(`load i32, ptr addrspace(1) ${address}`);
      const sum = out.value(`add i32 ${out.value(`mul i32 ${old}, 33`)}, ${out.values[variable]}`);
      out.line(`store i32 ${sum}, ptr addrspace(1) ${address}`);
    },
    run: (values, { log }) => (log[slot] = Math.imul(log[slot], 33) + values[variable]),
  };
}

export function call(random, pool, helper) {
  const [to, a, b] = [0, 1, 2].map(() => random.pick(pool.words));
  return {
    write(out) {
      const list = `i32 ${out.values[a]}, i32 ${out.values[b]}, ptr addrspace(1) %log`;
      out.values[to] = out.value(`call i32 @${helper.name}(${list})`);
    },
    run: (values, thread) => (values[to] = helper.run(values[a], values[b], thread)),
  };
}

const sharedCell = (out, index) =>
  `ptr addrspace(3) ${out.value(`getelementptr inbounds i32, ptr addrspace(3) %shared, i32 ${index}`)}`;

export const publish = (variable) => ({
  write: (out) => out.line(`store i32 ${out.values[variable]}, ${sharedCell(out, "%local")}`),
  run: (values, { shared, local }) => (shared[local] = values[variable]),
});

/** Adds in what another thread has published. */
export function collect(random, variable) {
  const distance = random.int(1, groupSize - 1);
  return {
    write(out) {
      const other = out.value(`urem i32 ${out.value(`add i32 %local, ${distance}`)}, ${groupSize}`);
      const word = out.value(`load i32, ${sharedCell(out, other)}`);
      out.values[variable] = out.value(`add i32 ${out.values[variable]}, ${word}`);
    },
    run: (values, { shared, local }) =>
      (values[variable] = (values[variable] + shared[(local + distance) % groupSize]) | 0),
  };
}

/** With a `lane`, only that lane of each SIMD-group reaches the barrier, in the function `@elect`. */
export const wait = (flags, lane) => ({
  waits: true,
  write: (out) =>
    out.line(lane === undefined ? barrier(flags) : `call void @elect(i32 %local, i32 ${lane})`),
  run() {},
});

export const electFunction = `define internal void @elect(i32 %local, i32 %lane) convergent {
  %own = and i32 %local, 31
  %elected = icmp eq i32 %own, %lane
  br i1 %elected, label %wait, label %done
wait:
  ${barrier(0)}
  br label %done
done:
  ret void
}`;

/** Takes one unit of fuel and tells whether there was any. */
const burn = ({ fuel }) => ({
  write(out) {
    const before = out.values[fuel];
    out.values[fuel] = out.value(`sub i32 ${before}, 1`);
    return out.value(`icmp sgt i32 ${before}, 0`);
  },
  run: (values) => values[fuel]-- > 0,
});

function branch(random, pool, { targets, burnsFuel }) {
  const flag = { write: (out) => out.values[pool.flag], run: (values) => values[pool.flag] };
  const condition = random.chance(0.2) ? flag : comparison(random, pool);
  const negated = random.chance(0.5);
  return {
    write(out, labelOf) {
      let second = condition.write(out);
      if (burnsFuel) second = out.value(`and i1 ${second}, ${burn(pool).write(out)}`);
      const labels = targets.map((target) => `label %${labelOf(target)}`);
      if (negated) out.line(`br i1 ${out.value(`xor i1 ${second}, true`)}, ${labels.join(", ")}`);
      else out.line(`br i1 ${second}, ${labels.reverse().join(", ")}`);
    },
    run: (values) => ((!burnsFuel || burn(pool).run(values)) && condition.run(values) ? 1 : 0),
  };
}

/** The first target is the default, and the others are the cases from 1 up. */
function multiway(random, pool, { targets, burnsFuel }) {
  const bits = nibble(random, pool);
  const type = random.pick(["i32", "i32", "i8", "i16", "i64"]);
  const step = random.pick([1, -3, type === "i64" ? 2 ** 32 : 7]);
  return {
    write(out, labelOf) {
      let index = out.value(`urem i32 ${bits.write(out)}, ${targets.length}`);
      if (burnsFuel) index = out.value(`select i1 ${burn(pool).write(out)}, i32 ${index}, i32 0`);
      if (type !== "i32")
        index = out.value(`${type === "i64" ? "zext" : "trunc"} i32 ${index} to ${type}`);
      const selector = out.value(`mul ${type} ${index}, ${step}`);
      const [fallback, ...labels] = targets.map((target) => `label %${labelOf(target)}`);
      const cases = labels.map((label, number) => `${type} ${(number + 1) * step}, ${label}`);
      out.line(`switch ${type} ${selector}, ${fallback} [ ${cases.join(" ")} ]`);
    },
    run: (values) => (!burnsFuel || burn(pool).run(values) ? bits.run(values) % targets.length : 0),
  };
}

/** For a block with targets. Its `run` gives the index of the one taken. */
export function terminator(random, pool, block) {
  if (block.targets.length === 1)
    return {
      write: (out, labelOf) => out.line(`br label %${labelOf(block.targets[0])}`),
      run: () => 0,
    };
  const useSwitch = block.targets.length > 2 || random.chance(0.1);
  return (useSwitch ? multiway : branch)(random, pool, block);
}
