import { availableParallelism } from "node:os";
import { readAndCompile } from "../wasm-file.js";
import { compileCore } from "../wasm-source.js";
import { startNodeWorker } from "../worker/node-port.js";
import type { Platform } from "../worker/translator.js";

/** Starts a worker and compiles the module, for a pool whose settings are not known yet. */
export function prestart(): Platform {
  const started = [startNodeWorker()];
  const module = compileCore(undefined, readAndCompile);
  // The pool reports a failure, if it is ever made.
  module.catch(() => undefined);
  return {
    compileAt: () => module,
    startWorker: () => started.pop() ?? startNodeWorker(),
    cores: availableParallelism(),
  };
}
