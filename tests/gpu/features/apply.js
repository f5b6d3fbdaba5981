import { device, kernel, load, store, threadId } from "../support/air.js";
import { dispatch } from "../support/harness.js";
import { translate } from "../support/translate.js";
import { mslType, pack, unpack, zeros } from "../support/types.js";

const names = ["a", "b", "c", "d"];

/** A call of `name` with `%a`, `%b` and so on, followed by any further operands. */
export function call(name, inputs, output, ...rest) {
  const operands = inputs.map((type, index) => `${mslType(type).llvm} %${names[index]}`);
  return `%result = call ${mslType(output).llvm} @${name}(${[...operands, ...rest].join(", ")})`;
}

/** A kernel around `code`, which makes `%result` of `%a`, `%b` and so on. */
export const applying = (code, inputs, output) =>
  kernel({
    args: [
      device("out", output),
      ...inputs.map((type, index) => device(`in${index}`, type)),
      threadId,
    ],
    body: [
      ...inputs.map((type, index) =>
        load(`%${names[index]}`, mslType(type).llvm, `%in${index}`, "%id"),
      ),
      code,
      store("%result", mslType(output).llvm, "%out", "%id"),
      "ret void",
    ].join("\n"),
  });

/** Runs that kernel in one thread for each row. */
export async function apply(code, inputs, output, rows, options) {
  const source = applying(code, inputs, output);
  const results = zeros(output, rows.length);
  const columns = inputs.map((type, index) =>
    pack(
      type,
      rows.map((row) => row[index]),
    ),
  );
  await dispatch(translate(source, { ...options, exactGrid: true }), {
    buffers: [results, ...columns],
    threads: rows.length,
    threadgroupSize: 64,
  });
  return unpack(output, results);
}

/** Every way to take one value from each list. */
export const combinations = (...lists) =>
  lists.reduce((rows, list) => rows.flatMap((row) => list.map((value) => [...row, value])), [[]]);

/** The rows whose results differ, with the operands in front. */
export const mismatches = (rows, actual, expected, same = Object.is) =>
  rows
    .map((row, index) => ({ row, actual: actual[index], expected: expected[index] }))
    .filter((result) => !same(result.actual, result.expected))
    .slice(0, 6)
    .map(
      ({ row, actual, expected }) =>
        `(${row.map(show).join(", ")}) gave ${show(actual)}, not ${show(expected)}`,
    );

const show = (value) => (Object.is(value, -0) ? "-0" : `${value}`);
