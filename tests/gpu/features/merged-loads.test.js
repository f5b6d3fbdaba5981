import { describe, expect, test } from "@jest/globals";
import { constant, device, kernel, load, store, threadId } from "../support/air.js";
import { dispatch } from "../support/harness.js";
import { times } from "../support/random.js";
import { translate } from "../support/translate.js";

const threads = 8;
const counting = () => Uint32Array.from(times(256, (index) => index + 1));
const args = [device("out"), device("in"), constant("stride"), threadId];
const widestView = ({ reflection }) => reflection.bindings.find((it) => it.name === "in").alignment;

async function run(translation, stride = 0, input = counting(), out = new Uint32Array(threads)) {
  await dispatch(translation, { buffers: [out, input, Uint32Array.of(stride)], threads });
  return [...out.subarray(0, threads)];
}

/** Depends on the order of the words. */
const mixed = (words) => words.reduce((sum, word) => (Math.imul(sum, 31) + word) >>> 0, 0);

/** Each thread mixes the `width` words at the start of each of its two rows, in a loop of its own. */
const mixingRows = (width, start = "mul i32 %row, %length") =>
  kernel({
    args,
    body: `entry: ${load("%length", "i32", "%stride", 0, 2)}
      br label %rows
      rows: %row = phi i32 [ %id, %entry ], [ %nextRow, %end ]
      %before = phi i32 [ 0, %entry ], [ %sum, %end ]
      %start = ${start}
      %words = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %start
      br label %columns
      columns: %column = phi i32 [ 0, %rows ], [ %next, %columns ]
      %partial = phi i32 [ %before, %rows ], [ %sum, %columns ]
      ${load("%word", "i32", "%words", "%column")}
      %scaled = mul i32 %partial, 31
      %sum = add i32 %scaled, %word
      %next = add i32 %column, 1
      %more = icmp ult i32 %next, ${width}
      br i1 %more, label %columns, label %end
      end: %nextRow = add i32 %row, ${threads}
      %again = icmp ult i32 %nextRow, ${2 * threads}
      br i1 %again, label %rows, label %done
      done: %result = add i32 %sum, %column
      ${store("%result", "i32", "%out", "%id")}
      ret void`,
  });

const mixedRows = (width, stride) =>
  times(threads, (id) => {
    const words = [id, id + threads].flatMap((row) => times(width, (at) => row * stride + at + 1));
    return (mixed(words) + width - 1) >>> 0;
  });

describe("a short loop over a row", () => {
  test.each([
    ["every row", 12],
    ["every other row", 10],
    ["every fourth row", 9],
  ])("loads vectors, and is right where the stride aligns %s", async (_, stride) => {
    const translation = translate(mixingRows(9));
    expect(widestView(translation)).toBe(16);
    expect(await run(translation, stride)).toEqual(mixedRows(9, stride));
  });

  test.each([
    ["three words", mixingRows(3), {}, mixedRows(3, 5)],
    [
      "a stride that is known to misalign it",
      mixingRows(4, "mul i32 %row, 5"),
      {},
      mixedRows(4, 5),
    ],
    ["wordAccess", mixingRows(4), { wordAccess: true }, mixedRows(4, 5)],
  ])("loads single words with %s", async (_, source, options, expected) => {
    const translation = translate(source, options);
    expect(widestView(translation)).toBe(4);
    expect(await run(translation, 5)).toEqual(expected);
  });
});

describe("straight code that loads an aligned struct's four words", () => {
  const member = (index) => load(`%word${index}`, "i32", "%own", index);
  const reading = (between) =>
    kernel({
      args,
      body: `%own = getelementptr inbounds [4 x i32], ptr addrspace(1) %in, i32 %id
        %place = getelementptr inbounds [4 x i32], ptr addrspace(1) %out, i32 %id
        ${member(3)}
        %at = getelementptr inbounds i32, ptr addrspace(1) %own, i32 1
        %pair = load <2 x float>, ptr addrspace(1) %at, align 4
        ${between}
        ${member(0)}
        %bits = bitcast <2 x float> %pair to <2 x i32>
        %word1 = extractelement <2 x i32> %bits, i32 0
        %word2 = extractelement <2 x i32> %bits, i32 1
        %a = insertelement <4 x i32> poison, i32 %word3, i32 0
        %b = insertelement <4 x i32> %a, i32 %word2, i32 1
        %c = insertelement <4 x i32> %b, i32 %word1, i32 2
        %reversed = insertelement <4 x i32> %c, i32 %word0, i32 3
        store <4 x i32> %reversed, ptr addrspace(1) %place
        ret void`,
    });

  test("loads one vector, whatever their types and order", async () => {
    const translation = translate(reading(""));
    expect(widestView(translation)).toBe(16);
    expect(await run(translation, 0, counting(), new Uint32Array(32))).toEqual([
      4, 3, 2, 1, 8, 7, 6, 5,
    ]);
  });

  test("sees a store between them, through another slot of the same buffer", async () => {
    const both = counting();
    const translation = translate(reading(store("99", "i32", "%place", 0)));
    expect(await run(translation, 0, both, both)).toEqual([4, 3, 2, 99, 8, 7, 6, 99]);
  });
});
