import { expect, test } from "@jest/globals";
import { bitcode } from "../../package/support/shaders.js";
import { device, kernel, load, store, threadId } from "../support/air.js";
import { deviceInfo, dispatch } from "../support/harness.js";
import { times } from "../support/random.js";
import { translate, translator } from "../support/translate.js";

const threads = 32;
const full = '!"llvm.loop.unroll.full"';

/** Each thread sums two rows of three words. The loops are in a function that is inlined. */
const summing = ({ outer, inner, endOfRow = "" }) =>
  kernel({
    args: [device("out"), device("in"), threadId],
    globals: `define internal i32 @sum(ptr addrspace(1) %in, i32 %id) {
      entry: br label %rows
      rows: %row = phi i32 [ 0, %entry ], [ %nextRow, %latch ]
      %before = phi i32 [ 0, %entry ], [ %sum, %latch ]
      %start = add i32 %id, %row
      br label %columns
      columns: %column = phi i32 [ 0, %rows ], [ %next, %columns ]
      %partial = phi i32 [ %before, %rows ], [ %sum, %columns ]
      %index = add i32 %start, %column
      ${load("%word", "i32", "%in", "%index")}
      %sum = add i32 %partial, %word
      %next = add i32 %column, 1
      %again = icmp ult i32 %next, 3
      br i1 %again, label %columns, label %end, !llvm.loop !100
      end: ${endOfRow}
      br label %latch
      latch: %nextRow = add i32 %row, 10
      %goesOn = icmp ult i32 %nextRow, 20
      br i1 %goesOn, label %rows, label %done, !llvm.loop !101
      done: ret i32 %sum
    }
    !100 = distinct !{!100, !{!"llvm.loop.mustprogress"}, !{${inner ?? ""}}}
    !101 = distinct !{!101, !{${outer ?? ""}}}`,
    body: `%result = call i32 @sum(ptr addrspace(1) %in, i32 %id)
      ${store("%result", "i32", "%out", "%id")}
      ret void`,
  });

const { subgroupSize } = await deviceInfo();
const native = { subgroupSize, simdWidth: Math.min(subgroupSize, 32) };

const controlsOf = (source, options = native) =>
  translate(source, { ...options, target: "spvasm" }).code.match(/(?<=OpLoopMerge \S+ \S+ )\w+/g);

test.each([
  [{ inner: full }, ["None", "Unroll"]],
  [{ outer: full }, ["Unroll", "None"]],
  [
    { outer: '!"llvm.loop.unroll.enable"', inner: '!"llvm.loop.unroll.count", i32 3' },
    ["None", "None"],
  ],
  [{ outer: "null", inner: "i32 1" }, ["None", "None"]],
])("with the hints %j the loops are marked %j, and sum alike", async (hints, controls) => {
  const source = summing(hints);
  expect(controlsOf(source)).toEqual(controls);
  const out = new Uint32Array(threads);
  const words = Uint32Array.from(times(2 * threads, (index) => index));
  await dispatch(translate(source, native), { buffers: [out, words], threads });
  expect([...out]).toEqual(times(threads, (id) => 6 * id + 36));
});

test("the text of bitcode keeps the hint", () => {
  using library = translator.open(bitcode(summing({ inner: full })));
  expect(controlsOf(library.disassemble("test"))).toEqual(["None", "Unroll"]);
});

test("a branch in one loop that asks keeps all of them rolled", () => {
  const endOfRow = `%isFirst = icmp eq i32 %id, 0
    br i1 %isFirst, label %report, label %after
    report: ${store("%sum", "i32", "%in", "%row")}
    br label %after
    after:`;
  expect(controlsOf(summing({ inner: full, endOfRow }))).toEqual(["None", "Unroll"]);
  expect(controlsOf(summing({ inner: full, outer: full, endOfRow }))).toEqual(["None", "None"]);
});

test("a device that may be a CPU is not asked to unroll", () => {
  for (const options of [{}, { subgroupSize: 16 }])
    expect(controlsOf(summing({ inner: full }), options)).toEqual(["None", "None"]);
});
