import { availableParallelism } from "node:os";
import { readAndCompile } from "../wasm-file.js";
import { compileCore } from "../wasm-source.js";
import type { Port } from "../worker/protocol.js";
import type { Platform } from "../worker/translator.js";

/** Starts to compile the module, for a pool whose settings are not known yet. */
export function platformWith(firstWorker: Port, startWorker: () => Port): Platform {
  const started = [firstWorker];
  const module = compileCore(undefined, readAndCompile);
  // The pool reports a failure, if it is ever made.
  module.catch(() => undefined);
  return {
    compileAt: () => module,
    startWorker: () => started.pop() ?? startWorker(),
    cores: availableParallelism(),
  };
}
