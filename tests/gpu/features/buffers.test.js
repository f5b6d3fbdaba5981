import { describe, expect, test } from "@jest/globals";
import { constant, device, kernel, load, store, threadId } from "../support/air.js";
import { dispatch } from "../support/harness.js";
import { times } from "../support/random.js";
import { translate } from "../support/translate.js";
import { mslType } from "../support/types.js";

const counting = (ArrayType, count) => ArrayType.from(times(count, (index) => index + 1));

const copy = (typeName) =>
  kernel({
    args: [device("out", typeName), constant("in", typeName), threadId],
    body: `${load("%value", mslType(typeName).llvm, "%in", "%id", 2)}
      ${store("%value", mslType(typeName).llvm, "%out", "%id")}
      ret void`,
  });

describe.each([{}, { wordAccess: true }])("with %j", (options) => {
  test.each([
    ["uchar3", Uint8Array],
    ["half3", Uint16Array],
    ["float3", Float32Array],
  ])("storing a %s leaves its fourth lane alone", async (typeName, ArrayType) => {
    const out = new ArrayType(8).fill(99);
    const buffers = [out, counting(ArrayType, 8)];
    await dispatch(translate(copy(typeName), options), { buffers, threads: 2 });
    expect([...out]).toEqual([1, 2, 3, 99, 5, 6, 7, 99]);
  });

  test("a packed vector lies at any multiple of its lane", async () => {
    const source = kernel({
      args: [device("out", "packed_float3"), constant("in", "packed_float3"), threadId],
      body: `%from = getelementptr inbounds [3 x float], ptr addrspace(2) %in, i32 %id
        %to = getelementptr inbounds [3 x float], ptr addrspace(1) %out, i32 %id
        %value = load <3 x float>, ptr addrspace(2) %from, align 4
        %turned = shufflevector <3 x float> %value, <3 x float> undef, <3 x i32> <i32 2, i32 1, i32 0>
        store <3 x float> %turned, ptr addrspace(1) %to, align 4
        ret void`,
    });
    const out = new Float32Array(10);
    const buffers = [out, counting(Float32Array, 9)];
    await dispatch(translate(source, options), { buffers, threadgroupSize: 3 });
    expect([...out]).toEqual([3, 2, 1, 6, 5, 4, 9, 8, 7, 0]);
  });
});

test("with wordAccess a float4 that claims to be aligned may lie at any word", async () => {
  const source = kernel({
    args: [device("out", "float4"), device("in", "float4"), constant("offset")],
    body: `${load("%bytes", "i32", "%offset", 0, 2)}
      %at = getelementptr inbounds i8, ptr addrspace(1) %in, i32 %bytes
      %value = load <4 x float>, ptr addrspace(1) %at, align 16
      ${store("%value", "<4 x float>", "%out", 0)}
      ret void`,
  });
  const out = new Float32Array(4);
  const buffers = [out, counting(Float32Array, 8), Uint32Array.of(12)];
  await dispatch(translate(source, { wordAccess: true }), { buffers });
  expect([...out]).toEqual([4, 5, 6, 7]);
});

test("unaligned buffers are bound at any word", async () => {
  const [out, input] = [new Float32Array(72), counting(Float32Array, 8)];
  const buffers = [out.subarray(67), input.subarray(1)];
  await dispatch(translate(copy("float4"), { unalignedBuffers: [0, 1] }), { buffers });
  expect([...out]).toEqual([...Array(67).fill(0), 2, 3, 4, 5, 0]);
});

test("a store through one slot is seen through another that holds the same buffer", async () => {
  const source = kernel({
    args: [device("a"), device("b")],
    body: `${store(1, "i32", "%a", 0)}
      ${store(2, "i32", "%b", 0)}
      ${load("%seen", "i32", "%a", 0)}
      ${store("%seen", "i32", "%a", 1)}
      ret void`,
  });
  const data = new Uint32Array(2);
  await dispatch(translate(source), { buffers: [data, data] });
  expect([...data]).toEqual([2, 2]);
});

describe("comparing buffer pointers", () => {
  const source = kernel({
    args: [device("out"), device("a"), device("b")],
    body: `%further = getelementptr i32, ptr addrspace(1) %a, i64 64
      ${["%a, %b", "%further, %b", "%b, null"]
        .map(
          (operands, index) => `%same${index} = icmp eq ptr addrspace(1) ${operands}
            %word${index} = zext i1 %same${index} to i32
            ${store(`%word${index}`, "i32", "%out", index)}`,
        )
        .join("\n")}
      ret void`,
  });
  const data = new Uint32Array(128);

  test.each([
    ["one buffer twice", [data, data], [1, 0, 0]],
    ["one buffer at two offsets", [data, data.subarray(64)], [0, 1, 0]],
    ["two buffers", [data, new Uint32Array(1)], [0, 0, 0]],
    ["an unbound slot", [data], [0, 0, 1]],
  ])("tells %s", async (_, buffers, expected) => {
    const out = new Uint32Array(3).fill(9);
    await dispatch(translate(source), { buffers: [out, ...buffers] });
    expect([...out]).toEqual(expected);
  });
});

test("a pointer read from a buffer is followed", async () => {
  const source = kernel({
    args: [constant("table", "ulong"), threadId],
    body: `${load("%target", "ptr addrspace(1)", "%table", "%id", 2)}
      ${load("%value", "i32", "%target", 0)}
      ${store("%value", "i32", "%target", 1)}
      ret void`,
  });
  const [table, first, second] = [
    new BigUint64Array(2),
    Uint32Array.of(5, 0),
    Uint32Array.of(0, 6, 0),
  ];
  const pointers = [
    { at: table, to: first },
    { at: table.subarray(1), to: second.subarray(1) },
  ];
  await dispatch(translate(source), { buffers: [table], pointers, threads: 2 });
  expect([...first, ...second]).toEqual([5, 5, 0, 6, 6]);
});

test.each([
  ["i8", 1027, 251],
  ["i16", 515, 65521],
])("a large table of %s is kept in words, up to its last element", async (type, count, modulus) => {
  const values = times(count, (index) => (index * 7919) % modulus);
  const elements = values.map((value) => `${type} ${value}`).join(", ");
  const source = kernel({
    args: [device("out"), threadId],
    globals: `@table = internal addrspace(2) constant [${count} x ${type}] [${elements}]`,
    body: `${load("%narrow", type, "@table", "%id", 2)}
      %value = zext ${type} %narrow to i32
      ${store("%value", "i32", "%out", "%id")}
      ret void`,
  });
  const translation = translate(source, { exactGrid: true });
  expect(translate(source, { target: "spvasm" }).code).toMatch(/OpTypeArray %uint %uint_25[78]$/m);
  const out = new Uint32Array(count);
  await dispatch(translation, { buffers: [out], threads: count, threadgroupSize: 64 });
  expect([...out]).toEqual(values);
});
