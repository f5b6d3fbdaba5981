// Pointers and device addresses that pass through the shader's own memory in another type.

import { expect, test } from "@jest/globals";
import { barrier, device, kernel, load, store, threadId } from "../support/air.js";
import { dispatch } from "../support/harness.js";
import { translate } from "../support/translate.js";

const pointer = "ptr addrspace(1)";
const address = `%address = ptrtoint ${pointer} %in to i64`;
const fromBits = `%found = inttoptr i64 %bits to ${pointer}`;

/** The locals are indexed at run time, which keeps them in memory. */
const withLocals = (body) =>
  translate(
    kernel({
      globals: "@shared = internal addrspace(3) global i64 undef, align 8",
      args: [device("out", "ulong"), device("in", "ulong"), threadId],
      body: `%first = alloca [2 x i64], align 16
        %second = alloca [2 x i64], align 16
        %index = and i32 %id, 1
        ${body}
        ret void`,
    }),
  );

test.each([
  [
    "a computed address in a local",
    `${address}
    %next = add i64 %address, 8
    ${store("%next", "i64", "%first", "%id", 0)}
    ${load("%bits", "i64", "%first", "%index", 0)}
    ${fromBits}`,
    8n,
  ],
  [
    "an address in threadgroup memory",
    `${address}
    store i64 %address, ptr addrspace(3) @shared
    ${barrier()}
    %bits = load i64, ptr addrspace(3) @shared
    ${fromBits}`,
    7n,
  ],
  [
    "a pointer that is copied as words",
    `${store("%in", pointer, "%first", "%id", 0)}
    %words = load <4 x i32>, ptr %first
    store <4 x i32> %words, ptr %second
    ${load("%found", pointer, "%second", "%index", 0)}`,
    7n,
  ],
  [
    "a pointer that is read and moved as an integer",
    `${store("%in", pointer, "%first", "%id", 0)}
    ${load("%start", "i64", "%first", "%index", 0)}
    %bits = add i64 %start, 8
    ${fromBits}`,
    8n,
  ],
])("%s leads to its buffer", async (_, body, expected) => {
  const out = new BigUint64Array(1);
  const translation = withLocals(`${body}
    %value = load i64, ${pointer} %found
    store i64 %value, ${pointer} %out`);
  await dispatch(translation, { buffers: [out, BigUint64Array.of(7n, 8n)], threads: 1 });
  expect(out[0]).toBe(expected);
});

const copy = (space, target, source) =>
  `call void @llvm.memcpy.p${space}.p0.i64(${target}, ptr ${source}, i64 8, i1 false)`;

test.each([
  [
    "an integer",
    `${load("%bits", "i64", "%first", "%index", 0)}\nstore i64 %bits, ${pointer} %out`,
  ],
  ["a block copy", copy(1, `${pointer} %out`, "%first")],
  [
    "two block copies",
    `%slot = getelementptr i64, ptr %second, i32 %index
    ${copy(0, "ptr %slot", "%first")}
    ${copy(1, `${pointer} %out`, "%second")}`,
  ],
])("a pointer that leaves a local by %s is its device address", async (_, body) => {
  const out = new BigUint64Array(2);
  const translation = withLocals(`${store("%in", pointer, "%first", "%id", 0)}
    ${body}
    ${store("%in", pointer, "%out", 1)}`);
  await dispatch(translation, { buffers: [out, new BigUint64Array(1)], threads: 1 });
  expect(out[1]).not.toBe(0n);
  expect(out[0]).toBe(out[1]);
});

test("a pointer that stays in a local needs no device address", () => {
  const { reflection } = withLocals(`${store("%in", pointer, "%first", "%id", 0)}
    ${load("%found", pointer, "%first", "%index", 0)}
    store i32 1, ${pointer} %found`);
  expect(reflection.requires.features).toEqual([]);
});
