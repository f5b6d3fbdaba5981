import { expect, test } from "@jest/globals";
import { builtin, device, kernel, store, threadId } from "../support/air.js";
import { expectClose } from "../support/compare.js";
import { dispatch } from "../support/harness.js";
import { translate } from "../support/translate.js";
import { mslType, pack, unpack, zeros } from "../support/types.js";

const copying = (type) =>
  kernel({
    args: [
      device("out", type),
      builtin("given", type, "stage_in", "air.location_index", 3, 1),
      threadId,
    ],
    body: `${store("%given", mslType(type).llvm, "%out", "%id")}\nret void`,
  });

/** What two threads read from buffer 1. */
async function fetched(type, attribute, layout, data, { indices, stageInOrigin, ...input } = {}) {
  const stageInput = {
    attributes: { 3: { bufferIndex: 1, ...attribute } },
    layouts: { 1: layout },
    ...input,
  };
  const out = zeros(type, 2);
  await dispatch(translate(copying(type), { stageInput }), {
    buffers: [out, data, ...(indices ? [indices] : [])],
    threads: 2,
    stageInOrigin,
  });
  return unpack(type, out).flat();
}

test.each([
  ["float3", "float4", 12, Float32Array.of(1, 2, 3, 4, 5, 6), [1, 2, 3, 1, 4, 5, 6, 1]],
  ["half2", "float2", 4, pack("half", [1.5, -2, 0.25, 8]), [1.5, -2, 0.25, 8]],
  ["short", "int2", 2, Int16Array.of(-7, 300), [-7, 0, 300, 0]],
  ["uchar2", "half2", 2, Uint8Array.of(1, 200, 3, 4), [1, 200, 3, 4]],
  ["char2Normalized", "float2", 2, Int8Array.of(-128, 127, 0, -127), [-1, 1, 0, -1]],
  [
    "uchar4Normalized_bgra",
    "float4",
    4,
    Uint32Array.of(0xff, 0x33ff0000),
    [0, 0, 1, 0, 1, 0, 0, 0.2],
  ],
  [
    "int1010102Normalized",
    "float4",
    4,
    Uint32Array.of(0x400001ff, 0x80400),
    [1, 0, 0, 1, 0, -1, 0, 0],
  ],
  ["floatRG11B10", "float4", 4, Uint32Array.of(0x3c0, 0x80000000), [1, 0, 0, 1, 0, 0, 2, 1]],
  ["floatRGB9E5", "float2", 4, Uint32Array.of(0xc0000403, 0xb8000001), [3, 2, 0.5, 0]],
])("a kernel reads %s as %s", async (format, type, stride, data, expected) => {
  expectClose(await fetched(type, { format }, { stride }, data), expected, { absolute: 1e-6 });
});

test.each([
  ["threadPositionInGridX", { stageInOrigin: [1, 0, 0] }, [13, 15]],
  ["threadPositionInGridY", { stageInOrigin: [0, 2, 0] }, [15, 15]],
  ["constant", {}, [11, 11]],
  [
    "threadPositionInGridXIndexed",
    { indexBufferIndex: 2, indices: Uint16Array.of(2, 0) },
    [15, 11],
  ],
  [
    "threadPositionInGridXIndexed",
    { indexBufferIndex: 2, indexType: "uint32", indices: Uint32Array.of(1, 2) },
    [13, 15],
  ],
])("an attribute steps by %s (%#)", async (stepFunction, state, expected) => {
  const data = Uint32Array.of(10, 11, 12, 13, 14, 15);
  expect(
    await fetched("uint", { format: "uint", offset: 4 }, { stride: 8, stepFunction }, data, state),
  ).toEqual(expected);
});

test("a layout is never guessed", async () => {
  expect(() => translate(copying("float"))).toThrow(/descriptor-required/);
  const data = new Uint32Array(4);
  await expect(
    fetched("float", { format: "float", offset: 2 }, { stride: 4 }, data),
  ).rejects.toThrow(/multiples of 4/);
  await expect(fetched("int", { format: "float" }, { stride: 4 }, data)).rejects.toThrow(
    /cannot have the format/,
  );
});
