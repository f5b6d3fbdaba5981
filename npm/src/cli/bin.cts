#!/usr/bin/env node
// Has other threads read and compile the core, and meanwhile loads the rest. It is CommonJS, as
// starting Node's loader of ES modules would take a part of a short run.

import type * as Main from "./main.js";

const fs = process.getBuiltinModule("node:fs");

const flags = [
  // Compiles the functions that wasm/hints/ has marked, at once and in parallel.
  "--experimental-wasm-compilation-hints",
  // A run calls only a third of the code.
  "--wasm-lazy-validation",
  // Counting calls for the optimiser costs more than its inlining gains. The first alone crashes V8.
  "--no-wasm-inlining --no-wasm-inlining-call-indirect --no-wasm-deopt",
  // V8 optimises any function that has run briefly, and Node waits for that before it exits.
  "--wasm-tiering-budget=200000000",
];

/** In one request, since `readFile` would need this thread between its steps. */
function read(path: string): Promise<Buffer<ArrayBuffer>> {
  return new Promise((resolve, reject) => {
    const bytes = Buffer.alloc(fs.statSync(path).size);
    fs.read(fs.openSync(path, "r"), bytes, (error) => {
      if (error) reject(error);
      else resolve(bytes);
    });
  });
}

/** Gives the hints for bitcode another name, so that V8 takes those for text. */
function compile(bytes: Buffer<ArrayBuffer>): Promise<WebAssembly.Module> {
  if (process.argv.some((argument) => argument.endsWith(".ll")))
    bytes.write("_", bytes.indexOf("metadata.code.compilation_priority"));
  return WebAssembly.compile(bytes);
}

/** Compiled whole, so that Node's cache holds all its functions and not only the top level. */
function loadMain(): typeof Main {
  const path = process.getBuiltinModule("node:path");
  // Node's own choice is the temporary folder, where another user could plant code.
  const cache = path.join(process.env.HOME ?? "", ".cache/metal2vulkan/node");
  v8.setFlagsFromString("--no-lazy");
  if (path.isAbsolute(cache)) process.getBuiltinModule("node:module").enableCompileCache(cache);
  const loaded = module.require("./main.cjs") as typeof Main;
  v8.setFlagsFromString("--lazy");
  return loaded;
}

const reading = read(`${__dirname}/../core.wasm`);
// These come first, as Node's cache of its own modules holds only for the default flags.
for (const name of ["tty", "vm"]) process.getBuiltinModule(name);
const v8 = process.getBuiltinModule("node:v8");
v8.setFlagsFromString(flags.join(" "));
const core = reading.then(compile);

// Node does not count hinted compilation as work to stay alive for.
const alive = setInterval(() => undefined, 1000);
// `main` reports a failure.
void Promise.allSettled([core]).then(() => {
  clearInterval(alive);
});

void Promise.allSettled([reading]).then(async () => {
  process.exit(await loadMain().main(process.argv.slice(2), core));
});
