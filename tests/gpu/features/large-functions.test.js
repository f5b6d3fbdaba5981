// Functions past the sizes at which the translator changes its method.

import { expect, test } from "@jest/globals";
import { device, kernel, load, store, threadId } from "../support/air.js";
import { dispatch } from "../support/harness.js";
import { times } from "../support/random.js";
import { translate } from "../support/translate.js";

const lines = (count, line) => times(count, line).join("\n");
const pointer = "ptr addrspace(1)";

/** A kernel that stores the body's `%result` for each thread. */
const computing = (body, { args = [], globals } = {}) =>
  kernel({
    args: [device("out"), threadId, ...args],
    body: `entry:\n${body}\n${store("%result", "i32", "%out", "%id")}\nret void`,
    globals,
  });

async function resultsOf(source, threads, buffers = []) {
  const out = new Uint32Array(threads);
  await dispatch(translate(source), { buffers: [out, ...buffers], threads });
  return [...out];
}

test("a chain of 150 else-ifs, which all join, nests no deeper than WGSL allows", async () => {
  const link = (i) => `at${i}: %is${i} = icmp ule i32 %id, ${i}
    br i1 %is${i}, label %then${i}, label %at${i + 1}
    then${i}: %v${i} = mul i32 %id, ${i + 3}
    br label %done`;
  const source = computing(`br label %at0\n${lines(150, link)}\nat150: br label %done
    done: %result = phi i32 [7, %at150], ${times(150, (i) => `[%v${i}, %then${i}]`)}`);
  expect(await resultsOf(source, 152)).toEqual(times(152, (id) => (id < 150 ? id * (id + 3) : 7)));
  expect(translate(source, { target: "wgsl" }).code).toContain("* 152");
});

test("a pointer is followed through 30 phis, against the order of the text", async () => {
  const phi = (i) => `%p${i} = phi ${pointer} [%near, %entry], [%p${i + 1}, %loop]`;
  const source = computing(
    `br label %loop
    loop: %turn = phi i32 [0, %entry], [%next, %loop]
    ${lines(30, phi)}
    %p30 = getelementptr i32, ${pointer} %far, i32 %turn
    %next = add i32 %turn, 1
    %more = icmp ule i32 %next, %id
    br i1 %more, label %loop, label %done
    done: %result = load i32, ${pointer} %p0`,
    { args: [device("near"), device("far")] },
  );
  const buffers = [Uint32Array.of(5), Uint32Array.of(10, 11, 12)];
  expect(await resultsOf(source, 33, buffers)).toEqual([...times(30, () => 5), 10, 11, 12]);
});

test("loops with two entries, in a row and inside each other", async () => {
  // Each block steps a hash, whose sign chooses the way on.
  const ways = { start: ["a0", "b0"], a3: ["b3", "b2"], b3: ["a3", "a4"], a4: ["b4", "end"] };
  Object.assign(ways, { a0: ["b0", "a1"], b0: ["a0", "b1"], a1: ["b1", "a2"], b1: ["a1", "b2"] });
  Object.assign(ways, { a2: ["a3", "b3"], b2: ["a2", "b4"], b4: ["a4", "end"] });
  const names = Object.keys(ways);
  const block = (name, index) => `${name}: %old.${name} = load i32, ptr %hash
    %times.${name} = mul i32 %old.${name}, 1664525
    %new.${name} = add i32 %times.${name}, ${index + 1}
    store i32 %new.${name}, ptr %hash
    %low.${name} = icmp sge i32 %new.${name}, 0
    br i1 %low.${name}, label %${ways[name][0]}, label %${ways[name][1]}`;
  const source = computing(`%hash = alloca i32\n%seed = mul i32 %id, 2654435761
    store i32 %seed, ptr %hash\nbr label %start
    ${names.map(block).join("\n")}\nend: %result = load i32, ptr %hash`);
  const walk = (id) => {
    let hash = Math.imul(id, 2654435761);
    for (let at = "start"; at !== "end"; at = ways[at][hash < 0 ? 1 : 0])
      hash = (Math.imul(hash, 1664525) + names.indexOf(at) + 1) | 0;
    return hash >>> 0;
  };
  expect(await resultsOf(source, 128)).toEqual(times(128, walk));
});

test("a global of a million members that an initialiser writes keeps its other values", async () => {
  const source = computing(load("%result", "i32", "@table", "%id", 2), {
    globals: `@table = internal addrspace(2) global { [3 x i32], [1000000 x {}] }
        { [3 x i32] [i32 1, i32 2, i32 3], [1000000 x {}] zeroinitializer }
      define internal void @init() section "air.static_init" {
        store i32 77, ptr addrspace(2) @table
        ret void
      }`,
  });
  expect(await resultsOf(source, 3)).toEqual([77, 2, 3]);
});
