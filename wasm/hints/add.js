// add.js FOLDER: marks the functions in that folder's core.wasm that most translations call. V8 then
// compiles them in parallel, and not one by one at their first call. It reads only the first section,
// which is for bitcode; npm/src/cli/bin.cts hides that one for text. Other engines skip both.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const [folder] = process.argv.slice(2);
const core = join(folder, "core.wasm");
const examples = join(import.meta.dirname, "../../examples");

/** V8 compiles a function at its first call, and this flag has it say so. */
function functionsCalledFor(input) {
  const script = join(import.meta.dirname, "exercise.js");
  const args = ["--trace-wasm-compilation-times", script, folder];
  const trace = execFileSync(process.execPath, args, { input, encoding: "utf8" });
  return Array.from(trace.matchAll(/#(\d+) using Liftoff/g), ([, index]) => Number(index));
}

/** Those that more than one of the inputs calls. */
function commonFunctions(inputs) {
  const uses = inputs.flatMap(functionsCalledFor).sort((a, b) => a - b);
  if (uses.length === 0) throw new Error("V8's trace names no function; has its form changed?");
  return [...new Set(uses.filter((index, at) => index === uses[at + 1]))];
}

const leb128 = (n) => (n < 128 ? [n] : [(n & 127) | 128, ...leb128(n >> 7)]);
const withLength = (bytes) => [...leb128(bytes.length), ...bytes];

/** The section as V8 14 reads it: for each function, a byte offset of 0 and a priority. */
function hintSection(functions) {
  const name = Buffer.from("metadata.code.compilation_priority");
  const hints = functions.flatMap((index) => [...leb128(index), 0, ...withLength([0])]);
  return Buffer.from([
    0,
    ...withLength([...withLength(name), ...leb128(functions.length), ...hints]),
  ]);
}

/** Hints must stand after the declarations of the functions, and before their code. */
function startOfCode(module) {
  const codeSection = 10;
  let at = 8;
  while (module[at] !== codeSection) {
    let size = 0;
    let shift = 0;
    do size |= (module[++at] & 127) << (7 * shift++);
    while (module[at] > 127);
    at += 1 + size;
  }
  return at;
}

const texts = readdirSync(examples)
  .filter((name) => name.endsWith(".ll"))
  .map((name) => readFileSync(join(examples, name)));
const bitcodes = texts.map((input) => execFileSync("llvm-as", { input }));
const sections = [bitcodes, texts].map(commonFunctions).map(hintSection);
const module = readFileSync(core);
const at = startOfCode(module);
writeFileSync(core, Buffer.concat([module.subarray(0, at), ...sections, module.subarray(at)]));
