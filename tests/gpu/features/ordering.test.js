// What threads may count on to happen in order.

import { expect, test } from "@jest/globals";
import {
  barrier,
  builtin,
  device,
  kernel,
  load,
  localId,
  store,
  threadId,
} from "../support/air.js";
import { dispatch } from "../support/harness.js";
import { times } from "../support/random.js";
import { translate } from "../support/translate.js";

const globals = "@tile = internal addrspace(3) global [64 x i32] undef, align 4";

test("under an exact grid, a load still follows a store to the same buffer at another slot", async () => {
  const source = kernel({
    args: [device("written"), device("read"), device("out"), threadId],
    body: `%five = add i32 %id, 5
      store i32 %five, ptr addrspace(1) %written
      %value = load i32, ptr addrspace(1) %read
      ${barrier()}
      ${store("%value", "i32", "%out", "%id")}
      ret void`,
  });
  const [both, out] = [new Uint32Array(1), new Uint32Array(1)];
  await dispatch(translate(source, { exactGrid: true }), {
    buffers: [both, both, out],
    threads: 1,
    threadgroupSize: 4,
  });
  expect(out[0]).toBe(5);
});

test("a producer and a consumer in two loops are refused, and not run one after the other", () => {
  const loop = (name, before, between) => `${name}:
    %${name}.turn = phi i32 [0, %start], [%${name}.next, %${name}]
    %${name}.next = add i32 %${name}.turn, 1
    ${before}
    ${barrier()}
    ${between}
    ${barrier()}
    %${name}.more = icmp ult i32 %${name}.next, 4
    br i1 %${name}.more, label %${name}, label %done`;
  const consume = `${load("%value", "i32", "@tile", "%lane", 3)}
    ${store("%value", "i32", "%out", "%consumer.turn")}`;
  const source = kernel({
    globals,
    args: [device("out"), localId],
    body: `start:
      %lane = and i32 %local, 31
      %produces = icmp ult i32 %local, 32
      br i1 %produces, label %producer, label %consumer
      ${loop("producer", store("%producer.next", "i32", "@tile", "%lane", 3), "")}
      ${loop("consumer", "", consume)}
    done:
      ret void`,
  });
  expect(() => translate(source)).toThrow(/meet at barriers.*unsupported-instruction/);
});

/** What one SIMD-group leaves in the tile. */
async function tileAfter(body) {
  const source = kernel({
    globals,
    args: [device("out"), localId],
    body: `start:
      ${body}
      ${barrier()}
      ${load("%result", "i32", "@tile", "%local", 3)}
      ${store("%result", "i32", "%out", "%local")}
      ret void`,
  });
  const out = new Uint32Array(32);
  await dispatch(translate(source), { buffers: [out], threadgroups: 1, threadgroupSize: 32 });
  return [...out];
}

test("lanes that clear a tile and then scatter into it do so in lockstep", async () => {
  const tile = await tileAfter(`${store(0, "i32", "@tile", "%local", 3)}
    %other = xor i32 %local, 16
    ${store("%local", "i32", "@tile", "%other", 3)}`);
  expect(tile).toEqual(times(32, (lane) => lane ^ 16));
});

test.each([
  ["add", (lane, turn) => (lane + turn) % 32],
  ["xor", (lane, turn) => lane ^ turn],
])("lanes that take turns at each place, by %s, do so in lockstep", async (op, placeOf) => {
  const expected = Array(32).fill(0);
  for (let turn = 0; turn < 20; turn++)
    for (let lane = 0; lane < 32; lane++)
      expected[placeOf(lane, turn)] = (expected[placeOf(lane, turn)] * 3 + lane) >>> 0;
  const tile = await tileAfter(`${store(0, "i32", "@tile", "%local", 3)}
    ${barrier()}
    br label %loop
  loop:
    %turn = phi i32 [0, %start], [%next, %loop]
    %moved = ${op} i32 %local, %turn
    %place = and i32 %moved, 31
    ${load("%old", "i32", "@tile", "%place", 3)}
    %scaled = mul i32 %old, 3
    %new = add i32 %scaled, %local
    ${store("%new", "i32", "@tile", "%place", 3)}
    %next = add i32 %turn, 1
    %more = icmp ult i32 %next, 20
    br i1 %more, label %loop, label %done
  done:`);
  expect(tile).toEqual(expected);
});

test.each([
  [
    "swap its pairs",
    `%other = xor i32 %x, 1
    %lower = icmp ult i32 %x, %other
    br i1 %lower, label %swap, label %done
  swap:
    ${load("%low", "i32", "@tile", "%x", 3)}
    ${load("%high", "i32", "@tile", "%other", 3)}
    ${store("%high", "i32", "@tile", "%x", 3)}
    ${store("%low", "i32", "@tile", "%other", 3)}
    br label %done
  done:`,
    [1, 0, 3, 2],
  ],
  [
    "add to it",
    `${load("%old", "i32", "@tile", "%x", 3)}
    %new = add i32 %old, 10
    ${store("%new", "i32", "@tile", "%x", 3)}`,
    [10, 11, 12, 13],
  ],
])("the rows of one SIMD-group, which share a row of the tile, %s once", async (_, body, row) => {
  const source = kernel({
    globals,
    args: [device("out"), builtin("at", "uint2", "thread_position_in_threadgroup")],
    body: `start:
      %x = extractelement <2 x i32> %at, i32 0
      %y = extractelement <2 x i32> %at, i32 1
      ${store("%x", "i32", "@tile", "%x", 3)}
      ${barrier()}
      ${body}
      ${barrier()}
      ${load("%result", "i32", "@tile", "%x", 3)}
      %first = mul i32 %y, 4
      %place = add i32 %first, %x
      ${store("%result", "i32", "%out", "%place")}
      ret void`,
  });
  const out = new Uint32Array(32);
  await dispatch(translate(source), { buffers: [out], threadgroups: 1, threadgroupSize: [4, 8] });
  expect([...out]).toEqual(times(8, () => row).flat());
});

test("a shuffle keeps every bit of a half", async () => {
  const source = kernel({
    args: [device("values", "half"), localId],
    body: `${load("%own", "half", "%values", "%local")}
      %other = call half @air.simd_shuffle_xor.f16(half %own, i16 1)
      ${store("%other", "half", "%values", "%local")}
      ret void`,
  });
  const values = Uint16Array.of(0x7c01, 1, 0xfd55, 0x8000);
  await dispatch(translate(source), { buffers: [values], threadgroups: 1, threadgroupSize: 4 });
  expect([...values]).toEqual([1, 0x7c01, 0x8000, 0xfd55]);
});

/** Lanes meet their partners at five gaps, and the lower one of each pair mixes both elements. */
function butterfly({ partner = "xor i32 %local, %gap", between = "" }) {
  return `${store("%local", "i32", "@tile", "%local", 3)}
    ${barrier()}
    br label %loop
  loop:
    %gap = phi i32 [16, %start], [%half, %next]
    %skew = and i32 %local, 8
    %own.gap = or i32 %gap, %skew
    %other = ${partner}
    %lower = icmp ult i32 %local, %other
    br i1 %lower, label %mix, label %next
  mix:
    ${load("%low", "i32", "@tile", "%local", 3)}
    ${load("%high", "i32", "@tile", "%other", 3)}
    %scaled = mul i32 %low, 3
    %sum = add i32 %scaled, %high
    ${store("%sum", "i32", "@tile", "%local", 3)}
    ${store("%low", "i32", "@tile", "%other", 3)}
    br label %next
  next:
    ${between}
    %half = lshr i32 %gap, 1
    %more = icmp ne i32 %half, 0
    br i1 %more, label %loop, label %done
  done:`;
}

const barriersIn = (body) =>
  translate(kernel({ globals, args: [localId], body: `start:\n${body}\nret void` }), {
    target: "spvasm",
  }).code.match(/OpControlBarrier/g).length;

test.each([
  ["with a barrier between the gaps", barrier()],
  ["in lockstep", ""],
])("the pairs of a butterfly mix %s, and wait only once for each gap", async (_, between) => {
  const expected = times(32, (lane) => lane);
  for (let gap = 16; gap > 0; gap >>= 1)
    for (const low of times(32, (lane) => lane).filter((lane) => !(lane & gap)))
      [expected[low], expected[low ^ gap]] = [
        3 * expected[low] + expected[low ^ gap],
        expected[low],
      ];
  expect(await tileAfter(butterfly({ between }))).toEqual(expected);
  expect(barriersIn(butterfly({ between }))).toBe(2);
});

test("lanes whose gaps differ make no pairs, and wait between their loads and stores", () => {
  const partner = "xor i32 %local, %own.gap";
  expect(barriersIn(butterfly({ partner, between: barrier() }))).toBeGreaterThan(2);
});

test.each([
  ["or", "%own = or i32 %local, 16"],
  ["sub", "%bit = and i32 %local, 16\n%low = sub i32 %local, %bit\n%own = add i32 %low, 16"],
])("two lanes that come to one pair, by %s, mix it once", async (_, own) => {
  const tile = await tileAfter(`${store("%local", "i32", "@tile", "%local", 3)}
    ${barrier()}
    ${own}
    %other = xor i32 %own, 16
    %upper = icmp ult i32 %other, %own
    br i1 %upper, label %mix, label %done
  mix:
    ${load("%first", "i32", "@tile", "%other", 3)}
    ${load("%second", "i32", "@tile", "%own", 3)}
    %sum = add i32 %first, %second
    ${store("%sum", "i32", "@tile", "%other", 3)}
    ${store("%first", "i32", "@tile", "%own", 3)}
    br label %done
  done:`);
  expect(tile).toEqual(times(32, (place) => (place < 16 ? 2 * place + 16 : place - 16)));
});
