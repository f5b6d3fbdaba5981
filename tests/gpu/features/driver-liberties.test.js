// What Vulkan lets a driver do, and lavapipe does not do. These tests do it to the module themselves.
import { describe, expect, test } from "@jest/globals";
import { barrier, constant, device, kernel, load, store } from "../support/air.js";
import { dispatch } from "../support/harness.js";
import { having } from "../support/spirv.js";
import { translate } from "../support/translate.js";
import { pack, unpack, zeros } from "../support/types.js";
import { apply, applying, call } from "./apply.js";

const [OpCopyObject, OpFConvert, OpFDiv, OpFMul, OpFSub] = [83, 115, 136, 133, 131];
const [OpDecorate, OpVariable, OpIsNan, OpBitwiseOr] = [71, 59, 156, 197];
const [NonWritable, Binding, NoContraction] = [24, 33, 42];

const decorated = (code, decoration) =>
  having(code, OpDecorate)
    .filter(([, , it]) => it === decoration)
    .map(([, id]) => id);

/** Takes a conversion of a conversion for the value that went in. */
function dropRoundTrips(code) {
  const conversions = having(code, OpFConvert);
  const sources = new Map(conversions.map(([, , id, operand]) => [id, operand]));
  const outer = conversions.filter(([, , , operand]) => sources.has(operand));
  for (const words of outer)
    words.set([(4 << 16) | OpCopyObject, words[1], words[2], sources.get(words[3])]);
  return outer.length;
}

async function run(translation, input, output, values) {
  const results = zeros(output, values.length);
  await dispatch(translation, { buffers: [results, pack(input, values)], threads: values.length });
  return unpack(output, results);
}

const narrowed = "%half = fptrunc float %a to half";

describe("a driver that drops a conversion to half and back", () => {
  const values = [0.1, 2049, 2051, 65519, 65520, -1e-7, 1e-9, 8.5664];

  test("still gives the rounded value", async () => {
    const code = `${narrowed}\n%result = fpext half %half to float`;
    const translation = translate(applying(code, ["float"], "float"));
    expect(dropRoundTrips(translation.code)).toBe(1);
    const expected = values.map((value) => Math.f16round(Math.fround(value)));
    expect(await run(translation, "float", "float", values)).toEqual(expected);
  });

  test("still rounds in the direction that is asked for", async () => {
    const code = call("air.convert.f.f16.f.f32.rtz", ["float"], "half");
    const translation = translate(applying(code, ["float"], "half"));
    expect(dropRoundTrips(translation.code)).toBe(1);
    expect(await run(translation, "float", "half", [2051, 1e6, -2047.9])).toEqual([
      2050, 65504, -2047,
    ]);
  });

  // Rounding on the bits takes the one integer comparison in these kernels.
  const roundsFirst = (code, output) =>
    translate(applying(code, ["float"], output), { target: "spvasm" }).code.includes("OpULessThan");

  // Each thread takes the first half of its own word.
  const through = (memory, space, between = "") => `%place = shl i32 %id, 1
    ${store("%half", "half", memory, "%place", space)}
    ${between}
    ${load("%stored", "half", memory, "%place", space)}
    %result = fpext half %stored to float`;

  test.each([
    [
      "a vector",
      `%pair = insertelement <2 x half> zeroinitializer, half %half, i32 1
      %result = fpext <2 x half> %pair to <2 x float>`,
      "float2",
      [
        [0, 2048],
        [0, -2052],
      ],
    ],
    [
      "a choice",
      `%low = fcmp olt float %a, 5.0
      %either = select i1 %low, half %half, half 0xH3C00
      %result = fpext half %either to float`,
      "float",
      [1, -2052],
    ],
    [
      "a loop",
      `br label %before
      before: br label %loop
      loop: %last = phi half [ 0xH3C00, %before ], [ %half, %loop ]
      %turn = phi i32 [ 0, %before ], [ %next, %loop ]
      %next = add i32 %turn, 1
      %done = icmp eq i32 %turn, %id
      br i1 %done, label %after, label %loop
      after: %result = fpext half %last to float`,
      "float",
      [1, -2052],
    ],
    ["a local", `%array = alloca [4 x half]\n${through("%array", 0)}`, "float", [2048, -2052]],
    ["a buffer", through("%in0", 1), "float", [2048, -2052]],
  ])("finds a rounded value behind %s too", async (_, code, output, expected) => {
    expect(roundsFirst(`${narrowed}\n${code}`, output)).toBe(true);
    expect(await apply(`${narrowed}\n${code}`, ["float"], output, [[2049], [-2051]])).toEqual(
      expected,
    );
  });

  test("costs nothing where the half is stored", () => {
    expect(roundsFirst("%result = fptrunc float %a to half", "half")).toBe(false);
  });

  test("costs nothing where a barrier stands between the store and the load", () => {
    expect(roundsFirst(`${narrowed}\n${through("%in0", 1, barrier(1))}`, "float")).toBe(false);
  });
});

test.each([
  ["fdiv", "%result = fdiv bfloat 0xR4080, %a"],
  ["divide", "%result = call bfloat @air.divide.bf16(bfloat 0xR4080, bfloat %a)"],
])("a precise bfloat %s keeps a huge divisor from the device's division", async (_, code) => {
  const translation = translate(applying(code, ["bfloat"], "bfloat"));
  // Vulkan defines division only for divisors up to 2^126, so a plain one would not do.
  expect(
    having(translation.code, OpFDiv).length + having(translation.code, OpFMul).length,
  ).toBeGreaterThan(1);
  expect(await run(translation, "bfloat", "bfloat", [2 ** 127, -8, 0])).toEqual([
    2 ** -125,
    -0.5,
    Infinity,
  ]);
});

test("fract takes a product as it was rounded, on a driver that fuses what it may", async () => {
  const translation = translate(
    applying(
      `%product = fmul fast float %a, 10.0
      %result = call fast float @air.fast_fract.f32(float %product)`,
      ["float"],
      "float",
    ),
  );
  const [[, , difference]] = having(translation.code, OpFSub);
  expect(decorated(translation.code, NoContraction)).toContain(difference);
  // Ten times the float nearest to 0.7 is just under 7, and rounds to 7.
  expect(await run(translation, "float", "float", [0.7, 0.25])).toEqual([0, 0.5]);
});

describe("two slots that hold one buffer", () => {
  const copying = (body) =>
    translate(kernel({ args: [device("out"), device("in"), constant("count")], body }));
  const readOnlyIn = ({ code, reflection }) =>
    having(code, OpDecorate)
      .filter(([, id, it]) => it === Binding && decorated(code, NonWritable).includes(id))
      .map(([, , , binding]) => reflection.bindings.find((it) => it.binding === binding).name)
      .sort();
  const count = load("%count.value", "i32", "%count", 0, 2);
  const step = (name, from, to) => `${load(`%${name}`, "i32", "%in", from)}
    %${name}.more = add i32 %${name}, %count.value
    ${store(`%${name}.more`, "i32", "%out", to)}`;

  test.each([
    ["after a store", `${count}\n${step("a", 0, 1)}\n${step("b", 1, 2)}`, ["count"], [6, 8, 10]],
    [
      "in a loop that stores",
      `entry: ${count}
      br label %loop
      loop: %from = phi i32 [ 0, %entry ], [ %to, %loop ]
      %to = add i32 %from, 1
      ${step("a", "%from", "%to")}
      %more = icmp ult i32 %to, %count.value
      br i1 %more, label %loop, label %end
      end:`,
      ["count"],
      [6, 8, 10],
    ],
    [
      "only in the other arm of a branch",
      `${count}
      %none = icmp eq i32 %count.value, 0
      br i1 %none, label %clear, label %copy
      clear: ${store("0", "i32", "%out", 0)}
      br label %end
      copy: ${step("a", 0, 1)}
      br label %end
      end:`,
      ["count", "in"],
      [6, 8, 0],
    ],
    [
      "before a store that does not need the value",
      `${count}
      ${load("%a", "i32", "%in", 0)}
      ${store("%count.value", "i32", "%out", 0)}
      ${store("%a", "i32", "%out", 1)}`,
      ["count"],
      [2, 6, 0],
    ],
    [
      "before stores of which the first needs it",
      `${count}\n${step("a", 0, 0)}\n${store("%a", "i32", "%out", 1)}`,
      ["count", "in"],
      [8, 6, 0],
    ],
    ...[
      ["first", "%a", "%count.value", ["count", "in"], [6, 2, 0]],
      ["second", "%count.value", "%a", ["count"], [2, 6, 0]],
    ].map(([which, first, second, names, words]) => [
      `under a branch, for the ${which} of two stores`,
      `entry: ${count}
      %some = icmp ne i32 %count.value, 0
      br i1 %some, label %read, label %write
      read: ${load("%read.value", "i32", "%in", 0)}
      br label %write
      write: %a = phi i32 [ 0, %entry ], [ %read.value, %read ]
      ${store(first, "i32", "%out", 0)}
      ${store(second, "i32", "%out", 1)}`,
      names,
      words,
    ]),
    [
      "into a local, for the second of two stores",
      `%array = alloca [4 x i32]
      ${count}
      ${load("%a", "i32", "%in", 0)}
      ${store("%a", "i32", "%array", 2, 0)}
      ${store("%count.value", "i32", "%out", 0)}
      ${load("%kept", "i32", "%array", "%count.value", 0)}
      ${store("%kept", "i32", "%out", 1)}`,
      ["count"],
      [2, 6, 0],
    ],
    ...[
      ["a barrier that orders buffers", barrier(1), ["count"]],
      ["a fence", "call void @air.atomic.fence(i32 1, i32 5, i32 1)", ["count"]],
      ["a barrier that orders only threadgroup memory", barrier(2), ["count", "in"]],
    ].map(([what, ordering, names]) => [
      `before ${what}`,
      `${load("%a", "i32", "%in", 0)}
      ${ordering}
      ${count}
      %sum = add i32 %a, %count.value
      ${store("%sum", "i32", "%out", 1)}`,
      names,
      [6, 8, 0],
    ]),
  ])("are right, and read-only where they may be, when read %s", async (_, body, names, words) => {
    const translation = copying(`${body}\nret void`);
    expect(readOnlyIn(translation)).toEqual(names);
    const both = Uint32Array.of(6, 0, 0);
    await dispatch(translation, { buffers: [both, both, Uint32Array.of(2)] });
    expect([...both]).toEqual(words);
  });

  test("share no type if one is read-only", () => {
    const { code } = copying(`${count}\n${step("a", 0, 1)}\nret void`);
    const typeOf = (id) => having(code, OpVariable).find((words) => words[2] === id)[1];
    const readOnly = decorated(code, NonWritable);
    const [written] = decorated(code, Binding).filter((id) => !readOnly.includes(id));
    expect(readOnly).toHaveLength(2);
    expect(readOnly.map(typeOf)).not.toContain(typeOf(written));
  });
});

test.each([
  ["a byte swap", "%result = call <2 x i16> @llvm.bswap.v2i16(<2 x i16> %a)"],
  [
    "a rotation",
    "%result = call <2 x i16> @llvm.fshr.v2i16(<2 x i16> %a, <2 x i16> %a, <2 x i16> splat (i16 8))",
  ],
  [
    "two shifts",
    `%low = lshr <2 x i16> %a, splat (i16 8)
    %high = shl <2 x i16> %a, splat (i16 8)
    %result = or <2 x i16> %low, %high`,
  ],
])("%s of 16 bits does not reach the driver as two shifts", async (_, code) => {
  const translation = translate(applying(code, ["ushort2"], "ushort2"));
  expect(having(translation.code, OpBitwiseOr)).toEqual([]);
  expect(await run(translation, "ushort2", "ushort2", [[0x1234, 0xf00d]])).toEqual([
    [0x3412, 0x0df0],
  ]);
});

test("a precise atan2 tests its operands for NaN, which a minimum would lose", async () => {
  const code = "%result = call float @air.atan2.f32(float 1.0, float %a)";
  const translation = translate(applying(code, ["float"], "float"));
  expect(having(translation.code, OpIsNan)).not.toHaveLength(0);
  expect(await run(translation, "float", "float", [NaN, Infinity])).toEqual([NaN, 0]);
});
