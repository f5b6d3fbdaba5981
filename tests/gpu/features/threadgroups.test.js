import { describe, expect, test } from "@jest/globals";
import {
  barrier,
  builtin,
  device,
  kernel,
  load,
  localId,
  store,
  threadgroup,
  threadId,
} from "../support/air.js";
import { dispatch } from "../support/harness.js";
import { times } from "../support/random.js";
import { translate } from "../support/translate.js";

const size = 64;

/** Runs two threadgroups of `body`, which has `%shared` and leaves a word a thread in `%out`. */
async function run(body, { globals, options, threads = 2 * size } = {}) {
  const source = kernel({
    args: [
      device("out"),
      threadgroup("shared"),
      threadId,
      localId,
      builtin("size", "uint", "threads_per_threadgroup"),
    ],
    globals,
    body: `entry:\n%last = sub i32 %size, 1\n%mirror = sub i32 %last, %local\n${body}`,
  });
  const out = new Uint32Array(2 * size);
  const state = { threadgroupSize: size, threads, threadgroupMemory: { 0: 4 * size } };
  await dispatch(translate(source, options), { buffers: [out], ...state });
  return [...out];
}

const publish = (value) => store(value, "i32", "%shared", "%local", 3);
const finish = (index) => `${load("%seen", "i32", "%shared", index, 3)}
  ${store("%seen", "i32", "%out", "%id")}
  ret void`;
const reversal = `${publish("%id")}\n${barrier()}\n${finish("%mirror")}`;
const mirrored = (id) => id ^ (size - 1);

describe("threadgroup memory", () => {
  test.each([
    ["specialized", {}],
    ["given", { threadgroupSize: [size], threadgroupMemory: { 0: 4 * size } }],
  ])("is shared within a threadgroup when its length is %s", async (_, options) => {
    expect(await run(reversal, { options })).toEqual(times(2 * size, mirrored));
  });

  test("arguments and variables do not overlap", async () => {
    const source = kernel({
      args: [
        device("out", "float"),
        threadgroup("halves", "half"),
        threadgroup("vectors", "float4"),
        localId,
      ],
      globals: "@variable = internal addrspace(3) global [5 x float] undef, align 4",
      body: `%own = uitofp i32 %local to float
        %narrow = fptrunc float %own to half
        %tens = fmul float %own, 10.0
        %hundreds = fmul float %own, 100.0
        %vector = insertelement <4 x float> zeroinitializer, float %tens, i32 3
        ${store("%narrow", "half", "%halves", "%local", 3)}
        ${store("%vector", "<4 x float>", "%vectors", "%local", 3)}
        ${store("%hundreds", "float", "@variable", "%local", 3)}
        ${barrier()}
        %other = sub i32 4, %local
        ${load("%a", "half", "%halves", "%other", 3)}
        ${load("%b", "<4 x float>", "%vectors", "%other", 3)}
        ${load("%c", "float", "@variable", "%other", 3)}
        %wide = fpext half %a to float
        %lane = extractelement <4 x float> %b, i32 3
        %partial = fadd float %wide, %lane
        %sum = fadd float %partial, %c
        ${store("%sum", "float", "%out", "%local")}
        ret void`,
    });
    const out = new Float32Array(5);
    const state = { threadgroupSize: 5, threadgroupMemory: { 0: 16, 1: 80 } };
    await dispatch(translate(source), { buffers: [out], ...state });
    expect([...out]).toEqual([444, 333, 222, 111, 0]);
  });
});

describe("a barrier", () => {
  test("orders threadgroup memory whatever its flags", async () => {
    const body = `${publish("%id")}\n${barrier(0)}\n${finish("%mirror")}`;
    expect(await run(body)).toEqual(times(2 * size, mirrored));
  });

  test("orders device memory", async () => {
    const body = `%other = xor i32 %id, ${size - 1}
      ${store("%id", "i32", "%out", "%id")}
      ${barrier(1)}
      ${load("%seen", "i32", "%out", "%other")}
      ${barrier(1)}
      ${store("%seen", "i32", "%out", "%id")}
      ret void`;
    expect(await run(body)).toEqual(times(2 * size, mirrored));
  });

  test("holds a SIMD-group when one of its lanes reaches it", async () => {
    const body = `${publish("%id")}
      %lane = and i32 %local, 31
      %elected = icmp eq i32 %lane, 0
      br i1 %elected, label %wait, label %after
    wait:
      ${barrier(0)}
      br label %after
    after:
      ${finish("%mirror")}`;
    expect(await run(body)).toEqual(times(2 * size, mirrored));
  });

  test("counts threads that have returned as arrived", async () => {
    const body = `${publish("%id")}
      %leaves = icmp ult i32 %local, 37
      br i1 %leaves, label %leave, label %stay
    leave:
      ret void
    stay:
      ${barrier()}
      ${finish("%mirror")}`;
    expect(await run(body)).toEqual(times(2 * size, (id) => (id % size < 37 ? 0 : mirrored(id))));
  });

  test("works in a loop that threads leave in different rounds", async () => {
    const body = `%rounds = lshr i32 %local, 3
      br label %loop
    loop:
      %round = phi i32 [ 0, %entry ], [ %next, %loop ]
      %value = phi i32 [ %local, %entry ], [ %sum, %loop ]
      ${publish("%value")}
      ${barrier()}
      ${load("%other", "i32", "%shared", "%mirror", 3)}
      ${barrier()}
      %sum = add i32 %value, %other
      %next = add i32 %round, 1
      %again = icmp ult i32 %round, %rounds
      br i1 %again, label %loop, label %done
    done:
      ${store("%sum", "i32", "%out", "%id")}
      ret void`;
    const values = times(size, (local) => local);
    const shared = [];
    for (let round = 0; round < 8; round++) {
      const running = times(size, (local) => local).filter((local) => local >> 3 >= round);
      for (const local of running) shared[local] = values[local];
      for (const local of running) values[local] += shared[mirrored(local)];
    }
    expect(await run(body)).toEqual([...values, ...values]);
  });

  test.each([0, 5, size, size + 24])(
    "works in a uniform loop that only 40 threads from %i enter",
    async (first) => {
      const body = `%rank = sub i32 %id, ${first}
      %enters = icmp ult i32 %rank, 40
      br i1 %enters, label %loop, label %done
    loop:
      %round = phi i32 [ 0, %entry ], [ %next, %loop ]
      %value = phi i32 [ %rank, %entry ], [ %sum, %loop ]
      ${publish("%value")}
      ${barrier()}
      %partner = sub i32 ${39 + 2 * (first % size)}, %local
      ${load("%other", "i32", "%shared", "%partner", 3)}
      ${barrier()}
      %sum = add i32 %value, %other
      %next = add i32 %round, 16
      %again = icmp ult i32 %next, %size
      br i1 %again, label %loop, label %done
    done:
      %reached = phi i32 [ 7, %entry ], [ %next, %loop ]
      %total = phi i32 [ 0, %entry ], [ %sum, %loop ]
      %result = add i32 %reached, %total
      ${store("%result", "i32", "%out", "%id")}
      ret void`;
      const expected = times(2 * size, (id) =>
        id >= first && id < first + 40 ? size + 39 * 8 : 7,
      );
      expect(await run(body)).toEqual(expected);
    },
  );

  test.each([
    ["a bounds check", "true", "icmp ult i32 %id, %n", { exactGrid: true }, 1],
    ["a uniform branch", "true", "icmp ne i32 %n, 0", { exactGrid: true }, 1],
    ["a uniform branch of one thread", "%isFirst", "icmp ne i32 %n, 0", {}, size],
  ])(
    "is reached behind %s on a word that is then cleared through another slot",
    async (_, reads, condition, options, threads) => {
      const source = kernel({
        args: [device("out"), device("count"), threadgroup("shared"), threadId, localId],
        body: `entry: %isFirst = icmp eq i32 %id, 0
        br i1 ${reads}, label %read, label %done
      read: ${load("%n", "i32", "%count", 0)}
        ${store(0, "i32", "%out", 0)}
        %enters = ${condition}
        br i1 %enters, label %loop, label %done
      loop: %round = phi i32 [ 0, %read ], [ %next, %loop ]
        %value = phi i32 [ 1, %read ], [ %sum, %loop ]
        ${publish("%value")}
        ${barrier()}
        ${load("%seen", "i32", "%shared", 0, 3)}
        ${barrier()}
        %sum = add i32 %value, %seen
        %next = add i32 %round, 1
        %again = icmp ult i32 %next, 4
        br i1 %again, label %loop, label %report
      report: ${store("%sum", "i32", "%out", 1)}
        br label %done
      done: ret void`,
      });
      const words = Uint32Array.of(1, 0);
      const state = { threads, threadgroupSize: size, threadgroupMemory: { 0: 4 * size } };
      await dispatch(translate(source, options), { buffers: [words, words], ...state });
      expect([...words]).toEqual([0, 16]);
    },
  );

  test("works inside a function that is called twice", async () => {
    const globals = `define internal i32 @swap(ptr addrspace(3) %shared, i32 %local, i32 %other, i32 %value) convergent {
      ${publish("%value")}
      ${barrier()}
      ${load("%seen", "i32", "%shared", "%other", 3)}
      ${barrier()}
      ret i32 %seen
    }`;
    const body = `%far = xor i32 %local, 32
      %once = call i32 @swap(ptr addrspace(3) %shared, i32 %local, i32 %mirror, i32 %id)
      %twice = call i32 @swap(ptr addrspace(3) %shared, i32 %local, i32 %far, i32 %once)
      ${store("%twice", "i32", "%out", "%id")}
      ret void`;
    expect(await run(body, { globals })).toEqual(times(2 * size, (id) => id ^ 31));
  });

  test("works in the smaller threadgroup at the edge of an exact grid", async () => {
    const expected = times(2 * size, (id) =>
      id < size ? mirrored(id) : id < 101 ? size + 100 - id : 0,
    );
    expect(await run(reversal, { options: { exactGrid: true }, threads: 101 })).toEqual(expected);
  });
});
