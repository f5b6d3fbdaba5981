// What threads may count on to happen in order.

import { expect, test } from "@jest/globals";
import { barrier, device, kernel, load, localId, store, threadId } from "../support/air.js";
import { dispatch } from "../support/harness.js";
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
